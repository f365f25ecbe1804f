package packet

import (
	"math"

	"hpcsim/internal/base/heap"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// An output sends one packet at a time into a link or an interface. It fires as an event when it has
// sent one, if anything waits for that.
type output struct {
	network *network
	// perByte is the picoseconds that a byte takes.
	perByte float64
	// waiting is the bytes in this router that need the output, and routedUntil when it could have
	// sent all the packets that have set out on a route through it.
	waiting     sim.Bytes
	routedUntil sim.Time
	freeAt      sim.Time
	duplex      *output
	buffer      sim.Bytes // of each queue at the far end; 0 for no limit
	port        int32     // within its router

	climbs, descends, down, armed bool

	queues  [][]*queue // at the far end, by layer and channel
	sending *queue     // whose packet was the last to go
	latency sim.Time
	carried float64
	ready   heap.Heap[*queue]

	*nodeInterface // nil for a link
	capacity       sim.Rate
	id             flow.Link
	router         int32
}

func (o *output) setCapacity(capacity sim.Rate) {
	if o.capacity = capacity; capacity != sim.Unlimited {
		o.perByte = float64(sim.Second) / float64(capacity)
	}
}

// timeFor is [sim.Rate.TimeFor] without its division.
func (o *output) timeFor(size sim.Bytes) sim.Time {
	const longest = 1 << 62
	return sim.Time(min(math.Ceil(float64(size)*o.perByte*(1-1e-15)-1e-3), longest))
}

// onWire is how long a packet takes through the output when nothing else does.
func (o *output) onWire(size sim.Bytes) sim.Time {
	if o.duplex != nil {
		return max(o.timeFor(size), o.duplex.timeFor(size))
	}
	return o.timeFor(size)
}

// queueFor returns the queue that a packet joins at the far end, or nil if it leaves the network here.
func (o *output) queueFor(p *packet) *queue {
	if int(p.hop) == len(p.route)-1 {
		return nil
	}
	layer, channel := int(p.nextLayer()), o.channelFor(p)
	for len(o.queues) <= layer {
		o.queues = append(o.queues, nil)
	}
	for len(o.queues[layer]) <= channel {
		o.queues[layer] = append(o.queues[layer], nil)
	}
	if o.queues[layer][channel] == nil {
		o.queues[layer][channel] = o.network.newQueue(o)
	}
	return o.queues[layer][channel]
}

// channelFor keeps packets that need different outputs of the next router apart, as far as the channels allow.
func (o *output) channelFor(p *packet) int {
	channel := uint32(p.route[p.hop+1].port)
	if channels := uint32(o.network.VirtualChannels); channels > 0 && channel >= channels {
		channel %= channels
	}
	return int(channel)
}

func (o *output) isFree() bool { return !o.armed && o.freeAt <= o.network.Engine.Now() }

func (o *output) arm() {
	if !o.armed {
		o.armed = true
		o.network.Engine.At(o.freeAt, o)
	}
}

func (o *output) offer(q *queue) {
	if q.askedAt = o.network.Engine.Now(); o.isFree() {
		o.send(q)
	} else {
		o.ready.Push(q.head.serial, q)
		o.arm()
	}
}

func (o *output) send(q *queue) {
	n, p := o.network, q.head
	now := n.Engine.Now()
	held := o.timeFor(p.size)
	if n.reporting {
		p.transfer.noteWait(o, now-q.askedAt+held)
	}
	o.freeAt, o.carried, o.waiting = now.Add(held), o.carried+float64(p.size), o.waiting-p.size
	if p.tail = max(p.tail, o.freeAt); o.nodeInterface != nil {
		o.passInterface(p)
	}
	q.head, q.asked, q.via, q.freeAt, o.sending = p.next, false, o, o.freeAt, q
	if q.head != nil || len(o.ready) > 0 {
		o.arm()
	}
	if q.feeder != nil {
		q.giveBack(p.size)
	}
	if p.tail = p.tail.Add(o.latency); p.into == nil {
		p.transfer.deliver(p)
		return
	}
	p.layer, p.hop, n.model.hops = p.nextLayer(), p.hop+1, n.model.hops+1
	// Into a faster link it sets out late, since its tail cannot leave before it has come.
	n.Engine.At(max(now.Add(o.latency), p.tail-p.route[p.hop].onWire(p.size)), p)
}

func (o *output) Fire() {
	if q := o.sending; q.feeder != nil && q.head != nil && !q.asked && q.via == o {
		q.askForRoom()
	}
	if o.nodeInterface != nil {
		o.takeFromSenders()
	}
	if o.armed = false; len(o.ready) > 0 {
		o.send(o.ready.Remove(0))
	}
}

// goDown sends the packets that wait for a link another way. The one on the wire still arrives.
func (o *output) goDown() {
	var stranded []*queue
	for o.down = true; len(o.ready) > 0; {
		q := o.ready.Remove(0)
		if stranded = append(stranded, q); o.buffer > 0 {
			q.head.into.room += q.head.size
		}
	}
	for _, layer := range o.queues {
		for _, far := range layer {
			for far != nil && len(far.blocked) > 0 {
				stranded = append(stranded, far.unblock())
			}
		}
	}
	for _, q := range stranded {
		q.askForRoom()
	}
}
