package perlink

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A transfer is longer than a train, or crosses something beside the network. As an event it checks whether it has been served.
type transfer struct {
	network *network
	// uses are all that it crosses but its links, which are chosen as it goes, and lie in the order of their paths.
	uses, links []use
	wake        sim.Time // when its one valid check fires
	awaited     *sharing
	slot        int // among the waiters there
	index       int // among the model's moving transfers
	done        sim.Event
	report      *transport.Report

	size     float64
	began    sim.Time
	cap      sim.Rate
	from, to int32
	// paidHops are those of the latency before it began, and hops those that it owes in all.
	paidHops, hops int32
	reroutings     int32

	// room holds the uses, and then the links if they fit, so that all lies together in memory.
	room [9]use
}

func (t *transfer) MovedTo(slot int) { t.slot = slot }

func (n *network) startTransfer(request *transport.Transfer) {
	t := n.transfers.Get()
	// Field by field, since most of the room need not be touched.
	t.network, t.uses, t.wake, t.awaited, t.done, t.report = n, t.room[:0], sim.Never, nil, request.Done, request.Report
	t.size, t.cap, t.from, t.to = float64(request.Size), sim.Unlimited, int32(request.From.Node), int32(request.To.Node)
	t.paidHops, t.hops, t.reroutings = 0, 0, 0
	for _, u := range request.Beside {
		t.use(beside, u.Link, u.Share)
	}
	if t.from != t.to {
		t.cap, t.paidHops = n.TransferBandwidth, int32(n.Length(request.From.Node, request.To.Node))
	}
	// A short transfer holds an interface for a whole gap, as a packet does.
	held := max(1, n.MessageGap.Seconds()*float64(n.InjectionBandwidth)/max(t.size, 1))
	if !request.From.AtRouter && !request.IsLocal() {
		t.useInterface(injection, n.Injection, n.Out(request.From), held)
	}
	if !request.To.AtRouter && !request.IsLocal() {
		t.useInterface(ejection, n.Ejection, n.In(request.To), held)
	}
	if t.links = t.links[:0]; !t.linksOutgrewRoom() {
		t.links = t.uses[len(t.uses):]
	}
	n.Engine.After(request.Delay.Add(n.HopLatency.Times(int(t.paidHops))), (*beginning)(t))
}

// linksOutgrewRoom reports whether the links have an array of their own, which a recycled transfer keeps.
func (t *transfer) linksOutgrewRoom() bool {
	all := t.links[:cap(t.links)]
	return len(all) > 0 && &all[len(all)-1] != &t.room[len(t.room)-1]
}

func (t *transfer) useInterface(k kind, first flow.Link, port int, share float64) {
	if t.use(k, first+flow.Link(port), share); t.network.DuplexBandwidth != sim.Unlimited {
		t.use(duplex, t.network.Duplex+flow.Link(port), 1)
	}
}

func (t *transfer) use(k kind, id flow.Link, share float64) {
	if r := t.network.model.resource(id); r.isLimited() {
		t.uses = appendUse(t.uses, r, share, k)
		r.expected += share
	}
}

// beginning is a transfer as the event at the end of its latency.
type beginning transfer

func (b *beginning) Warm() { prefetch.Whole(b) }

func (b *beginning) WarmDeeper(depth int) bool {
	warmUses(b.uses, depth)
	if depth == 0 {
		b.network.WarmWay(int(b.from), int(b.to), 1)
	}
	return depth == 0
}

func (b *beginning) Fire() {
	t := (*transfer)(b)
	m := t.network.model
	m.active.Start(m.engine.Now())
	t.index, m.moving = len(m.moving), append(m.moving, t)
	if t.meetsCut() {
		t.abandon(t.size)
	} else if alone := t.load(); t.report != nil {
		t.report.Moves, t.report.Alone = m.engine.Now(), alone
	}
}

func (t *transfer) checkAt(at sim.Time) {
	t.wake = at
	t.network.Engine.At(at, t)
}

func (t *transfer) Warm() {
	prefetch.Elements(t.uses)
	prefetch.Elements(t.links)
	prefetch.Behind(&t.done)
}

func (t *transfer) WarmDeeper(depth int) bool {
	warmUses(t.uses, depth)
	if warmUses(t.links, depth); depth == 0 && len(t.links) == 0 { // with links it is checked too often before it ends
		prefetch.Through(t.done)
	}
	return depth == 0
}

func (t *transfer) Fire() {
	n, m := t.network, t.network.model
	if t.wake != m.engine.Now() {
		return
	}
	prefetch.Behind(&t.done)
	t.stopWaiting()
	last, _ := m.slowest(t.uses)
	if last == nil {
		var picoseconds float64
		last, picoseconds = m.slowest(t.links)
		if last != nil && n.ByLoad && t.reroutings < maxReroutings && picoseconds > worthRerouting*float64(m.engine.Now()-t.began) {
			last = t.reroute(picoseconds)
		}
	}
	if last == nil {
		t.end()
		return
	} else if t.report != nil {
		t.report.Bottleneck = last.id
	}
	t.awaited = last.sharing
	t.awaited.waiters.push(last.mark, t)
	t.awaited.arm()
}

func (t *transfer) stopWaiting() {
	if t.awaited != nil {
		t.awaited.waiters.remove(t)
	}
	t.awaited, t.wake = nil, sim.Never
}

func (t *transfer) end() {
	n, m, done := t.network, t.network.model, t.done
	t.done = nil // a check that is out of date may still be warmed, when this has been recycled too
	last := m.moving[len(m.moving)-1]
	m.moving[t.index], last.index = last, t.index
	m.moving = m.moving[:len(m.moving)-1]
	m.active.Stop(m.engine.Now())
	for i := range t.uses {
		t.uses[i].expected -= t.uses[i].share
	}
	if n.transfers.Put(t); t.hops > t.paidHops {
		n.Engine.After(n.HopLatency.Times(int(t.hops-t.paidHops)), done)
	} else {
		done.Fire()
	}
}
