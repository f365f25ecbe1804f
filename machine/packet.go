package machine

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/record"
	"hpcsim/sim"
)

// A packetQueue is the state of the queues that small messages pass at an interface.
type packetQueue struct {
	sendFree sim.Time
	lastIn   sim.Time
	received bool
}

// A packet is a small message in flight.
type packet struct {
	network   *Network
	to        int32
	through   Interface
	occupancy sim.Time
	done      sim.Event
}

// Send is Start for a message. One that fits a packet shares no links: it only
// queues at the interfaces of both nodes. On an idle machine both take the same time.
func (n *Network) Send(t Transfer, done sim.Event) {
	switch {
	case !n.isPossible(&t):
		n.refuse(&t)
	case t.Size > n.spec.PacketSize || len(t.Through) > 0:
		n.Start(t, done)
	case t.From == t.To:
		n.engine.After(n.delay(&t).Add(n.LocalPacketTime(t.Size)), done)
	default:
		n.sendPacket(&t, done)
	}
}

// LocalPacketTime returns how long a message that fits a packet takes within a node, whatever else is going on.
func (n *Network) LocalPacketTime(size sim.Bytes) sim.Time {
	return n.spec.MemoryLatency.Add(n.spec.MemoryBandwidth.TimeFor(size))
}

// packetRoute returns the length of a packet's route, and the rate of the slowest thing on it.
func (n *Network) packetRoute(from, to int, size sim.Bytes) (hops int, rate sim.Rate) {
	rate = n.spec.InjectionBandwidth.Min(n.spec.TransferBandwidth).Min(n.spec.DuplexBandwidth)
	if n.uniform != nil {
		return n.topology.Hops(from, to), rate.Min(n.uniform.UniformBandwidth())
	}
	n.routeOf(from, to)
	if s := n.splitter; s != nil && s.Even && len(n.route) > 0 {
		n.route = append(n.route[:0], s.candidates(from, to, 1)[0].Links...)
	}
	if size > 0 {
		for _, link := range n.route {
			rate = rate.Min(n.flows.Capacity(n.base + link))
		}
	}
	return len(n.route), rate
}

func (n *Network) sendPacket(t *Transfer, done sim.Event) {
	arrival, occupancy := n.SendPacket(t)
	p := n.sparePackets.Get()
	*p = packet{n, int32(t.To), t.ToInterface, occupancy, done}
	n.engine.At(arrival, p)
}

// SendPacket is the first half of Send for a packet between two nodes, for a caller that is its own
// event. It returns when the packet reaches the other node, where the caller must call ReceivePacket.
func (n *Network) SendPacket(t *Transfer) (arrival, occupancy sim.Time) {
	hops, rate := n.packetRoute(t.From, t.To, t.Size)
	onWire := rate.TimeFor(t.Size)
	departure, occupancy := n.engine.Now(), max(onWire, n.spec.MessageGap)
	if occupancy > 0 {
		if n.queues == nil {
			n.queues = make([]packetQueue, n.ports.count)
		}
		sender := &n.queues[n.ports.out(t.From, t.FromInterface)]
		departure = max(departure, sender.sendFree)
		sender.sendFree = departure.Add(occupancy)
	}
	if r := n.engine.Recorder(); r != nil {
		r.Follow(r.Limited(r.For(int64(n.engine.Now()), record.Latency), int64(departure), record.Contention, "message rate").Until(int64(departure.Add(onWire)), record.Bandwidth))
	}
	return departure.Add(n.delay(t)).Add(n.spec.HopLatency.Times(hops)).Add(onWire), occupancy
}

// ReceivePacket returns when a packet that reaches a node now is in, behind those that came before it.
func (n *Network) ReceivePacket(node int, through Interface, occupancy sim.Time) sim.Time {
	at := n.engine.Now()
	if occupancy > 0 {
		receiver := &n.queues[n.ports.in(node, through)]
		if receiver.received {
			at = max(at, receiver.lastIn.Add(occupancy))
		}
		receiver.lastIn, receiver.received = at, true
		if r := n.engine.Recorder(); r != nil {
			r.Follow(r.Limited(r.For(int64(n.engine.Now()), record.Latency), int64(at), record.Contention, "message rate"))
		}
	}
	return at
}

func (p *packet) Warm() { prefetch.Behind(&p.done) }

func (p *packet) Fire() {
	n, done, at := p.network, p.done, p.network.ReceivePacket(int(p.to), p.through, p.occupancy)
	n.sparePackets.Put(p)
	if at == n.engine.Now() {
		done.Fire()
	} else {
		n.engine.At(at, done)
	}
}
