package mpi

import (
	"math"

	"hpcsim/machine"
	"hpcsim/machine/internal/schedule"
	"hpcsim/machine/internal/transport/perlink"
	"hpcsim/sim"
)

// A messageCost is what one message of a dense call would take if it were sent by itself.
type messageCost struct {
	message // a stand-in, which is never sent
	action  schedule.Action
	busy    sim.Time // of the sender's processor and the receiver's
	copying sim.Time
	// queues says that such messages pass an interface one after the other, and not side by side.
	queues bool
}

func (k *cohort) costOf(size sim.Bytes, local bool, action schedule.Action) *messageCost {
	w, d, c := k.world, k.calls[0], &k.costs[0]
	if local {
		c = &k.costs[1]
	}
	if c.world != nil && c.content.size == size && c.action == action {
		return c
	}
	*c = messageCost{message: message{world: w, content: content{size: size}}, action: action}
	m, u, t := &c.message, d.runners[0], w.termsFor(size, local)
	if !local {
		m.toNode = 1
	}
	if m.usesCache() {
		m.findInCache(d.buffersFor(0, action, schedule.Blocks(0, 1), size))
	} else if d.loss > 0 && !local && !t.fitsPacket {
		m.suffer(d.loss)
	}
	m.holdsSender = t.holdsSender
	if c.busy = u.sendTime(m, t).Add(u.receiveTime(size, local, t)); action.Combines() {
		c.busy = c.busy.Add(t.combine)
	}
	if local && m.needsHandshake() {
		c.copying = m.copyTime()
	}
	spec := w.network.Spec()
	c.queues = !local && (t.fitsPacket || spec.Model == machine.PacketModel || spec.Model == machine.AutoModel && size <= perlink.LongestTrain(spec.PacketSize, spec.RouterBuffer))
	return c
}

// A bulk is all the messages from one node of a cohort to another, or to itself.
type bulk struct {
	*messageCost
	from, to int // in the cohort
	messages int
	bytes    sim.Bytes
	streams  int // how many of the messages are under way together
	latency  sim.Time
}

func (k *cohort) newBulk(from, to, messages int, bytes sim.Bytes, streams int, action schedule.Action) bulk {
	cost := k.costOf(bytes/sim.Bytes(messages), from == to, action)
	return bulk{cost, from, to, messages, bytes, streams, k.latency(from, to)}
}

func (k *cohort) latency(from, to int) sim.Time {
	if w := k.world; w.multihomed {
		return w.signalTime(k.firstRankOn(from), k.firstRankOn(to), int32(k.nodes[from]), int32(k.nodes[to]))
	}
	return k.world.network.Latency(k.nodes[from], k.nodes[to])
}

// fixed returns the time of one of the messages without that of its bytes.
func (b *bulk) fixed() sim.Time {
	takes := b.busy.Add(b.latency).Add(b.copying)
	if b.needsHandshake() {
		takes = takes.Add(b.latency.Times(2)).Add(b.world.config.handshakeTime(b.isLocal()))
	}
	return takes
}

// alone returns the time of one of the messages on an idle machine.
func (b *bulk) alone() sim.Time {
	spec := b.world.network.Spec()
	if b.isLocal() {
		return b.fixed().Add(spec.MemoryBandwidth.TimeForFraction(float64(b.content.size) * float64(1+b.extra)))
	}
	return b.fixed().Add(spec.InjectionBandwidth.Min(spec.TransferBandwidth).TimeFor(b.content.size))
}

// interfacesOf returns how many interfaces the bulk's messages leave by.
func (k *cohort) interfacesOf(b *bulk) int {
	if b.isLocal() || k.world.config.protocol.keepsToOneInterface(b.content.size) {
		return 1
	}
	return max(min(k.world.network.Spec().Interfaces, k.ranks[b.from], b.streams), 1)
}

// gaps returns the least time for which the bulk holds its sender's interfaces.
func (k *cohort) gaps(b *bulk) sim.Time {
	if b.isLocal() {
		return 0
	}
	return k.world.network.Spec().MessageGap.Times(b.messages) / sim.Time(k.interfacesOf(b))
}

// firstRankOn returns a rank that stands for those of a node.
func (k *cohort) firstRankOn(node int) *rank {
	d := k.calls[0]
	return d.runners[d.group.nodeLayout().RanksOn(node)[0]].rank
}

// hindrance returns how much longer than usual a node's ranks take for some work.
func (k *cohort) hindrance(node int, work sim.Time) sim.Time {
	w := k.world
	if w.config.Processor == nil {
		return 0
	}
	r := k.firstRankOn(node)
	busy, stolen := w.config.Processor(int(r.id), int(r.node), w.engine.Now(), work)
	return busy.Add(stolen) - work
}

// send moves a bulk after some time, which includes its latency. It is one transfer, or as many as fill the node's
// interfaces together with the bulks for its other partners. It returns how many there are, each of which fires done.
func (k *cohort) send(b *bulk, partners int, after sim.Time, done sim.Event) (lanes int) {
	w, spec, interfaces := k.world, k.world.network.Spec(), k.interfacesOf(b)
	w.messages += int64(b.messages)
	t := machine.Transfer{From: k.nodes[b.from], To: k.nodes[b.to], Size: b.content.size, Delay: max(after-b.latency, 0)}
	if lanes = interfaces; b.isLocal() {
		t.Cached = -float64(b.extra)
	} else {
		t.FromInterface, t.ToInterface, t.Intake = w.interfaceOf(k.firstRankOn(b.from)), w.interfaceOf(k.firstRankOn(b.to)), b.intake()
		w.config.protocol.putOnWire(&t)
		if most := spec.TransferBandwidth; most != sim.Unlimited && spec.InjectionBandwidth == sim.Unlimited {
			lanes = b.streams
		} else if most != sim.Unlimited {
			lanes = min(b.streams, lanes*int(math.Ceil(float64(spec.InjectionBandwidth/most)/float64(partners))))
		}
	}
	bytes := b.bytes + (t.Size-b.content.size)*sim.Bytes(b.messages)
	for lane := range lanes {
		if t.Size = (bytes + sim.Bytes(lane)) / sim.Bytes(lanes); lane > 0 && interfaces > 1 {
			t.FromInterface, t.ToInterface = t.FromInterface.After(1, spec), t.ToInterface.After(1, spec)
		}
		w.network.Send(t, done)
	}
	return lanes
}
