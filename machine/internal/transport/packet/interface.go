package packet

import (
	"hpcsim/internal/base/heap"
	"hpcsim/sim"
)

// A nodeInterface is what an output has besides if it leads from a node or to one.
type nodeInterface struct {
	// senders are the transfers that may make their next packet. They do so as late as they can, so that its route is fresh.
	senders heap.Heap[*transfer]
	// unsent counts the packets that have been made and have not left.
	unsent int
	// sender made the packet that is being sent, if it has more to make.
	sender *transfer
	// grantedUntil is when congestion control next lets a packet set out for the node.
	grantedUntil sim.Time
	// hasGap is false where storage traffic joins or leaves a router.
	hasGap bool
}

// mostUnsent is how many packets an interface routes ahead while they are blocked. With no
// limit it would route all its transfers at once, by queues that are long gone when they leave.
const mostUnsent = 32

func (o *output) addSender(t *transfer) {
	if o.senders.Push(t.turn, t); !o.isFree() {
		o.arm()
	} else if o.unsent < mostUnsent {
		o.makePacket()
	}
}

func (o *output) makePacket() {
	o.unsent++
	o.senders.Remove(0).makePacket()
}

// takeFromSenders makes packets until one has room in the router and is the oldest that is ready.
func (o *output) takeFromSenders() {
	if t := o.sender; t != nil {
		o.sender = nil
		t.leftSender()
	}
	for len(o.senders) > 0 && o.unsent < mostUnsent && (len(o.ready) == 0 || o.senders[0].Key < o.ready[0].Key) {
		o.makePacket()
	}
}

// passInterface adds an interface's own limits to the sending of a packet.
func (o *output) passInterface(p *packet) {
	t, now := p.transfer, o.network.Engine.Now()
	if d := o.duplex; d != nil {
		d.freeAt, d.carried = max(d.freeAt, now).Add(d.timeFor(p.size)), d.carried+float64(p.size)
		o.freeAt, p.tail = max(o.freeAt, d.freeAt), max(p.tail, d.freeAt)
	}
	if o.hasGap && t.gapPerPacket > o.timeFor(p.size) {
		o.freeAt = max(o.freeAt, now.Add(t.gapPerPacket))
		o.carried += float64(o.capacity)*t.gapPerPacket.Seconds() - float64(p.size)
	}
	if p.hop == 0 {
		if o.unsent--; !t.noteSent(p) {
			o.sender = t
		}
	}
	if o.sender != nil || len(o.senders) > 0 {
		o.arm()
	}
}
