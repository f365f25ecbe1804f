package perlink

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A train is a transfer that goes in one piece. It queues at its sender's interface, then at each of its links,
// and then at its receiver's interface. It is the event of each of those stages that does not follow at once.
type train struct {
	network  *network
	done     sim.Event
	report   *transport.Report
	delay    sim.Time
	size     sim.Bytes
	from, to int32
	out, in  int32 // ports, or -1 at a router
	next     stage
	cars     int32    // that are still among the links
	through  sim.Time // when its last byte has passed them, but for the latency
}

type stage uint8

const (
	leaving stage = iota
	crossing
	entering
	arriving
)

func (n *network) startTrain(request *transport.Transfer) {
	t := n.trains.Get()
	*t = train{}
	t.network, t.done, t.report, t.delay, t.size = n, request.Done, request.Report, request.Delay, request.Size
	t.from, t.to, t.out, t.in = int32(request.From.Node), int32(request.To.Node), -1, -1
	if n.model.trains++; t.report != nil {
		t.report.Moves = n.Engine.Now()
	}
	if !request.From.AtRouter {
		t.out = int32(n.Out(request.From))
	}
	if !request.To.AtRouter {
		t.in = int32(n.In(request.To))
	}
	if wait := t.awaitGrant(); wait > 0 {
		n.Engine.After(wait, t)
	} else {
		t.Fire()
	}
}

// awaitGrant returns how long congestion control holds the train back, so that trains set out for an interface no faster than it takes them in.
func (t *train) awaitGrant() sim.Time {
	n, now := t.network, t.network.Engine.Now()
	if !n.CongestionControl || t.in < 0 {
		return 0
	}
	granted := max(n.grantedUntil[t.in], now)
	n.grantedUntil[t.in] = granted.Add(n.model.resource(n.Ejection + flow.Link(t.in)).timeFor(float64(t.size)))
	// A buffer's worth may wait at the last router, where it is in nobody's way.
	return granted - now - n.InjectionBandwidth.TimeFor(n.TrainSize())
}

func (t *train) Warm() {
	n := t.network
	if t.next < entering {
		n.WarmRecent(int(t.from))
		return
	} else if t.next == entering && t.in >= 0 {
		n.warmInterface(n.Ejection, flow.Link(t.in))
	}
	prefetch.Behind(&t.done)
}

func (t *train) WarmDeeper(int) bool {
	if t.next >= entering {
		prefetch.Through(t.done)
	} else {
		t.network.WarmWay(int(t.from), int(t.to), 1)
	}
	return false
}

func (t *train) Fire() {
	n := t.network
	switch t.next {
	case leaving:
		if t.next = crossing; t.out >= 0 {
			if wait := t.passInterface(n.Injection, injection, t.out); wait > 0 {
				n.Engine.After(wait, t)
				return
			}
		}
		fallthrough
	case crossing:
		t.next = entering
		t.cross()
		return
	case entering:
		if t.next = arriving; t.in >= 0 {
			if wait := t.passInterface(n.Ejection, ejection, t.in); wait > 0 {
				n.noteIncast(wait.Seconds() * float64(n.InjectionBandwidth))
				n.Engine.After(wait, t)
				return
			}
		}
	}
	done := t.done
	n.model.trains--
	n.trains.Put(t)
	done.Fire()
}

// wait is how long a train that comes to a resource at some time, at most the present, waits for it.
func (n *network) wait(r *resource, k kind, at sim.Time) sim.Time {
	if r.sharing == nil || n.model.catchUp(r) == nil {
		return r.backlog(at)
	}
	return max(r.trainsUntil-at, 0).Add(n.standingQueue(r, k)).Add(n.Engine.Now() - at)
}

// book gives a resource a train that holds it for some time, and returns its wait.
func (t *train) book(r *resource, k kind, at, held sim.Time) sim.Time {
	n := t.network
	wait := n.wait(r, k, at)
	if r.idleAt = after(max(r.idleAt, at), held); r.sharing == nil {
		r.trainsUntil = r.idleAt // a turn that began in the past may have been behind a long transfer
	} else {
		r.trainsUntil, r.sharing.since = after(max(r.trainsUntil, at), held), r.sharing.since.Add(held)
	}
	if t.report != nil && wait+held > t.report.Kept {
		t.report.Kept, t.report.Bottleneck = wait+held, r.id
	}
	return wait
}

// takeTurn is book for a resource without long transfers, where nobody asks what held the train up.
func (r *resource) takeTurn(at, held sim.Time) (wait sim.Time) {
	begins := max(r.idleAt, at)
	r.idleAt = after(begins, held)
	r.trainsUntil = r.idleAt
	return begins - at
}

// after is [sim.Time.Add] for a turn that may have begun before the run.
func after(began, held sim.Time) sim.Time {
	if began < 0 {
		return began + held
	}
	return began.Add(held)
}

// passInterface returns the train's wait at one end.
func (t *train) passInterface(first flow.Link, side kind, port int32) sim.Time {
	n := t.network
	wait := t.hold(n.model.resource(first+flow.Link(port)), side, side, n.MessageGap)
	if n.DuplexBandwidth != sim.Unlimited {
		wait = max(wait, t.hold(n.model.resource(n.Duplex+flow.Link(port)), duplex, side, 0))
	}
	return wait
}

// hold books a part of an interface for the train's bytes, and for at least a gap.
func (t *train) hold(r *resource, k, side kind, gap sim.Time) (wait sim.Time) {
	bytes := float64(t.size)
	held, at := r.timeFor(bytes), t.network.Engine.Now()
	if r.isLimited() {
		if inGap := float64(gap) / r.perByte; inGap > bytes {
			bytes = inGap
		}
		r.carried += bytes
	}
	held = max(held, gap)
	if held == 0 {
		return 0
	} else if side == ejection {
		// The last byte has just come, so the train's turn began earlier: for a first one, perhaps before the run.
		if at -= held; r.idleAt == 0 {
			r.idleAt, r.trainsUntil = min(at, 0), min(at, 0)
		}
	}
	if r.sharing == nil && t.report == nil {
		return r.takeTurn(at, held)
	}
	return t.book(r, k, at, held)
}

// trainTimes are those of a size on an idle machine.
type trainTimes struct {
	size sim.Bytes
	// leaving is how long its sender takes for it, and alone how long both ends do.
	leaving, alone sim.Time
}

func (n *network) timesOf(size sim.Bytes) *trainTimes {
	if size != n.lastTrain.size {
		n.workOutTimes(size)
	}
	return &n.lastTrain
}

func (n *network) workOutTimes(size sim.Bytes) {
	n.lastTrain = trainTimes{size, n.InjectionBandwidth.Min(n.TransferBandwidth).TimeFor(size), n.InterfaceRate().TimeFor(size)}
	if size > n.PacketSize && n.InjectionBandwidth != sim.Unlimited {
		n.lastTrain.alone = max(n.lastTrain.alone, n.MessageGap)
	}
}

// cross sends the train into the links.
func (t *train) cross() {
	n, bytes := t.network, float64(t.size)
	now, times := n.Engine.Now(), n.timesOf(t.size)
	t.through, t.cars = now.Add(times.alone), 1
	if n.Paths == nil && t.report == nil {
		links := n.Fixed(int(t.from), int(t.to))
		t.delay = t.delay.Add(n.HopLatency.Times(len(links)))
		t.follow(links, bytes, n.HopLatency)
		t.carPassed()
		return
	}
	var legs []leg
	var hops int
	if t.size <= n.PacketSize {
		legs, hops = n.routePacket(int(t.from), int(t.to))
	} else {
		legs, hops = n.route(need{from: int(t.from), to: int(t.to), bytes: bytes, picoseconds: float64(times.leaving), quanta: transport.MaxQuanta, isTrain: true})
	}
	t.delay = t.delay.Add(n.HopLatency.Times(hops))
	alone := times.alone
	patience := n.HopLatency
	if len(legs) > 1 && n.areIdle(legs) {
		patience = sim.Never // its cars queue only behind each other, and their packets would mingle
	}
	for _, leg := range legs {
		t.follow(leg.links, bytes*leg.share, patience)
		for i := 0; t.report != nil && i < len(leg.links); i++ {
			alone = max(alone, n.model.resource(n.Base+leg.links[i]).timeFor(bytes*leg.share))
		}
	}
	if patience == sim.Never {
		alone = t.through - now
	}
	if t.report != nil {
		t.report.Moves, t.report.Alone = t.report.Moves.Add(t.delay), alone
	}
	t.carPassed()
}
