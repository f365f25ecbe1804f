package packet

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/sim"
)

// A credit is room in a queue, on its way back to the output that feeds it.
type credit struct {
	due   sim.Time
	queue *queue
	size  sim.Bytes
}

// A creditLine holds the credits of a network. All take one hop's latency, so they are due in the order in
// which they were sent. They need events only while some packet waits for room.
type creditLine struct {
	credits []credit
	first   int // of those that are still on their way
	armed   bool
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
	if len(l.credits) == cap(l.credits) {
		if l.deliverDue(); 2*l.first >= len(l.credits) {
			l.credits, l.first = l.credits[:copy(l.credits, l.credits[l.first:])], 0
		}
	}
	q.credits++
	l.credits = append(l.credits, credit{l.engine.Now().Add(q.feeder.latency), q, size})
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
	if l.blocked > 0 && !l.armed && l.first < len(l.credits) {
		l.armed = true
		l.engine.At(l.credits[l.first].due, l)
	}
}

// takeDue returns the next credit that has arrived, if any.
func (l *creditLine) takeDue() (c credit, ok bool) {
	const ahead = 8
	if l.first == len(l.credits) || l.credits[l.first].due > l.engine.Now() {
		return c, false
	} else if l.first+ahead < len(l.credits) {
		prefetch.Object(l.credits[l.first+ahead].queue)
	}
	c, l.first = l.credits[l.first], l.first+1
	c.queue.credits--
	return c, true
}

// deliverDue brings the room of all queues up to date, unless an event sees to that.
func (l *creditLine) deliverDue() {
	if !l.armed {
		for c, ok := l.takeDue(); ok; c, ok = l.takeDue() {
			c.queue.room += c.size
		}
	}
}

func (l *creditLine) Fire() {
	for c, ok := l.takeDue(); ok; c, ok = l.takeDue() {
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
