package packet

import (
	"hpcsim/internal/base/heap"
	"hpcsim/sim"
)

// A packet carries its route. As an event it joins the queue in which it has room.
type packet struct {
	route []*output // from the sender's interface to the receiver's
	hop   int32     // the place in the route of the output that it needs next
	layer int32
	size  sim.Bytes
	into  *queue
	next  *packet // in its queue
	// serial is lower for an older packet.
	serial   float64
	tail     sim.Time // when its last byte is at its present router
	transfer *transfer

	shortRoute [12]*output // spares most an allocation and a cache miss
}

// A queue is one virtual channel at an input of a router, or the next packet of a transfer at its sender.
type queue struct {
	head, last *packet
	// The last packet to leave does so through via, and is gone at freeAt.
	via    *output
	freeAt sim.Time
	feeder *output // nil at a sender
	room   sim.Bytes
	// credits counts those on their way back.
	credits int32
	// asked is true while the head waits for room or for its link.
	asked   bool
	blocked heap.Heap[*queue] // those whose heads wait for room here
	askedAt sim.Time          // when the head had its room, and asked for the link
}

func (*queue) MovedTo(int) {}

func (p *packet) Fire() {
	o := p.route[p.hop]
	o.waiting += p.size
	p.into.push(p, o.network.Engine.Now())
}

func (q *queue) push(p *packet, now sim.Time) {
	if p.next = nil; q.head != nil {
		q.last.next, q.last = p, p
	} else if q.head, q.last = p, p; now >= q.freeAt {
		q.askForRoom()
	} else {
		q.via.arm()
	}
}

// askForRoom starts the head of the queue on its next hop.
func (q *queue) askForRoom() {
	p := q.head
	if q.asked = true; p.route[p.hop].down && !p.reroute() {
		return
	}
	o := p.route[p.hop]
	if p.into = o.queueFor(p); p.into != nil && o.buffer > 0 && !p.into.reserve(q) {
		return
	}
	o.offer(q)
}

// reserve takes room for the head of another queue, or else has that wait for it.
func (q *queue) reserve(from *queue) bool {
	n, p := q.feeder.network, from.head
	if q.room < p.size && q.credits > 0 && len(q.blocked) == 0 {
		n.credits.deliverDue()
	}
	if len(q.blocked) == 0 && q.room >= p.size {
		q.room -= p.size
		return true
	}
	if q.blocked.Push(p.serial, from); len(q.blocked) == 1 {
		n.credits.noteBlocked(1)
	}
	return false
}

// admit gives new room to the oldest packets that wait for it.
func (q *queue) admit(room sim.Bytes) {
	for q.room += room; len(q.blocked) > 0 && q.blocked[0].Item.head.size <= q.room; {
		waiter := q.unblock()
		q.room -= waiter.head.size
		q.feeder.offer(waiter)
	}
}

func (q *queue) unblock() *queue {
	if len(q.blocked) == 1 {
		q.feeder.network.credits.noteBlocked(-1)
	}
	return q.blocked.Remove(0)
}

// giveBack returns the room of a packet that has begun to leave.
func (q *queue) giveBack(size sim.Bytes) {
	if feeder := q.feeder; feeder.buffer > 0 {
		feeder.network.credits.send(q, size)
	}
}

func (p *packet) nextLayer() int32 {
	if p.route[p.hop].climbs && p.route[p.hop-1].descends {
		return p.layer + 1
	}
	return p.layer
}
