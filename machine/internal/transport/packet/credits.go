package packet

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/sim"
)

// A credit is room in a queue, on its way back to the output that feeds it.
type credit struct {
	queue *queue
	size  sim.Bytes
}

// A creditLine holds the credits of a network. They need events only while some packet waits for room.
type creditLine struct {
	delayLine[credit]
	engine  *sim.Engine
	blocked int // queues for whose room a packet waits
}

func (l *creditLine) send(q *queue, size sim.Bytes) {
	if q.feeder.latency == 0 && len(q.blocked) == 0 {
		q.room += size
		return
	} else if q.feeder.latency == 0 {
		l.engine.After(0, q.feeder.network.newLocalCredit(q, size))
		return
	}
	if len(l.items) == cap(l.items) {
		l.deliverDue()
	}
	q.credits++
	l.add(l.engine.Now().Add(q.feeder.latency), credit{q, size})
	l.armIfAwaited()
}

func (l *creditLine) noteBlocked(change int) {
	if l.blocked == 0 {
		l.deliverDue()
	}
	l.blocked += change
	l.armIfAwaited()
}

func (l *creditLine) armIfAwaited() {
	if l.blocked > 0 {
		l.arm(l.engine, l)
	}
}

// deliverDue brings the room of all queues up to date, unless an event sees to that.
func (l *creditLine) deliverDue() {
	for !l.armed && l.hasDue(l.engine.Now()) {
		c := l.take()
		c.queue.room, c.queue.credits = c.queue.room+c.size, c.queue.credits-1
	}
}

func (l *creditLine) Fire() {
	const ahead = 4
	for l.hasDue(l.engine.Now()) {
		if l.first+ahead < len(l.items) {
			prefetch.Object(l.items[l.first+ahead].item.queue)
		}
		c := l.take()
		c.queue.credits--
		c.queue.admit(c.size)
	}
	l.armed = false
	l.armIfAwaited()
}

// A localCredit crosses no link. It is an event so that a long row of blocked queues does not unblock in one deep call.
type localCredit credit

func (n *network) newLocalCredit(q *queue, size sim.Bytes) *localCredit {
	c := n.localCredits.Get()
	c.queue, c.size = q, size
	return c
}

func (c *localCredit) Fire() {
	q, size := c.queue, c.size
	q.feeder.network.localCredits.Put(c)
	q.admit(size)
}
