package transport

import (
	"hpcsim/internal/record"
	"hpcsim/sim"
)

// An interfaceQueue is what a short message passes at each end, where it shares no links.
type interfaceQueue struct {
	sendFree sim.Time
	lastIn   sim.Time
	received bool
}

// shortRoute returns the length of a short message's route, and the rate of the slowest thing on it.
func (f *Fabric) shortRoute(from, to int, size sim.Bytes) (hops int, rate sim.Rate) {
	rate = f.InterfaceRate()
	if f.Uniform != nil {
		return f.Hops(from, to), rate.Min(f.Uniform.UniformBandwidth())
	}
	route := f.ForPacket(from, to)
	if size > 0 {
		for _, link := range route {
			rate = rate.Min(f.Model.Capacity(f.Base + link))
		}
	}
	return len(route), rate
}

// Depart queues a short message at its sender's interface. It returns when the message reaches the other node,
// where the caller must call Arrive, and for how long it holds an interface.
func (f *Fabric) Depart(t *Transfer) (arrival, occupancy sim.Time) {
	hops, rate := f.shortRoute(t.From.Node, t.To.Node, t.Size)
	onWire := rate.TimeFor(t.Size)
	departure, occupancy := f.Engine.Now(), max(onWire, f.MessageGap)
	if occupancy > 0 {
		if f.queues == nil {
			f.queues = make([]interfaceQueue, f.Ports.Count)
		}
		sender := &f.queues[f.Out(t.From)]
		departure = max(departure, sender.sendFree)
		sender.sendFree = departure.Add(occupancy)
	}
	if r := f.Engine.Recorder(); r != nil {
		r.Follow(r.Limited(r.For(int64(f.Engine.Now()), record.Latency), int64(departure), record.Contention, MessageRate).Until(int64(departure.Add(onWire)), record.Bandwidth))
	}
	return departure.Add(t.Delay).Add(f.HopLatency.Times(hops)).Add(onWire), occupancy
}

// MessageRate is what a recording blames for the queue at an interface.
const MessageRate = "message rate"

// Arrive returns when a short message that reaches a node now is in, behind those that came before it.
func (f *Fabric) Arrive(to End, occupancy sim.Time) sim.Time {
	at := f.Engine.Now()
	if occupancy > 0 {
		receiver := &f.queues[f.In(to)]
		if receiver.received {
			at = max(at, receiver.lastIn.Add(occupancy))
		}
		receiver.lastIn, receiver.received = at, true
		if r := f.Engine.Recorder(); r != nil {
			r.Follow(r.Limited(r.For(int64(f.Engine.Now()), record.Latency), int64(at), record.Contention, MessageRate))
		}
	}
	return at
}
