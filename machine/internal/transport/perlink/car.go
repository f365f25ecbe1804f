package perlink

import (
	"hpcsim/sim"
)

// A car is the part of a train that takes one path. It exists as an event only while it queues on the way.
type car struct {
	train *train
	bytes float64
	ahead []*resource // the links that it has yet to pass
	// next is the place in ahead of the first of them.
	next int
}

// pass books some bytes on links, one after the other. At the first that has a queue worth an event it
// stops, and returns how many it has booked and how long that wait is.
func (t *train) pass(links []*resource, bytes float64) (booked int, wait sim.Time) {
	n, now := t.network, t.network.Engine.Now()
	for i, r := range links {
		held := r.timeFor(bytes)
		r.carried += bytes
		wait = t.book(r, link, now, held)
		t.through = max(t.through, now.Add(wait).Add(held))
		if wait > n.HopLatency && i+1 < len(links) {
			return i + 1, wait
		}
	}
	return len(links), 0
}

// send starts some of a train's bytes along a path.
func (t *train) send(links []*resource, bytes float64) {
	booked, wait := t.pass(links, bytes)
	if wait == 0 {
		return
	}
	c := t.network.cars.Get()
	c.train, c.bytes, c.ahead, c.next = t, bytes, append(c.ahead[:0], links[booked:]...), 0
	for _, r := range c.ahead {
		r.expected += bytes
	}
	t.cars++
	t.network.Engine.After(wait, c)
}

func (c *car) Fire() {
	t := c.train
	booked, wait := t.pass(c.ahead[c.next:], c.bytes)
	for _, r := range c.ahead[c.next : c.next+booked] {
		if r.expected -= c.bytes; r.expected < c.bytes*1e-9 {
			r.expected = 0
		}
	}
	if c.next += booked; wait > 0 {
		t.network.Engine.After(wait, c)
		return
	}
	t.network.cars.Put(c)
	t.carPassed()
}

// carPassed sends the train on to its receiver once all its bytes have their places on the links.
func (t *train) carPassed() {
	if t.cars--; t.cars == 0 {
		t.network.Engine.At(t.through.Add(t.delay), t)
	}
}
