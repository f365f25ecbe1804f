package perlink

import (
	"slices"

	"hpcsim/internal/base/prefetch"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A car is the part of a train that takes one path. It exists as an event only while it queues on the way.
type car struct {
	passage
	shortWay [10]*resource // spares most an allocation and a cache miss
}

// A passage is how far a car has come.
type passage struct {
	train *train
	bytes float64
	ahead []*resource // the links that it has yet to pass
	// next is the place in ahead of the first of them.
	next int
}

// pass books the car on its links, one after the other. It stops after the first with a longer queue than it
// has patience for, or at one that changes before it is through. It returns the time until it goes on, or 0 at the end.
func (c *passage) pass(patience sim.Time) sim.Time {
	t := c.train
	n, now := t.network, t.network.Engine.Now()
	for c.next < len(c.ahead) {
		r := c.ahead[c.next]
		held := r.timeFor(c.bytes)
		if n.model.changes != nil {
			if change := n.model.nextChange(r); change != sim.Never && n.wait(r, link, now).Add(held) > change-now {
				c.passUntil(change)
				return change - now
			}
		}
		r.carried += c.bytes
		var wait sim.Time
		if r.sharing == nil && t.report == nil {
			wait = r.takeTurn(now, held)
		} else {
			wait = t.book(r, link, now, held)
		}
		t.through = max(t.through, now.Add(wait).Add(held))
		if c.next++; wait > patience && c.next < len(c.ahead) {
			return wait
		}
	}
	return 0
}

// passUntil sends on the bytes that get through the next link before that changes. The rest waits to see what becomes of the link.
func (c *passage) passUntil(change sim.Time) {
	n, r := c.train.network, c.ahead[c.next]
	now := n.Engine.Now()
	if held := change - now - n.wait(r, link, now); held > 0 {
		bytes := float64(held) / r.perByte
		c.train.book(r, link, now, held)
		r.carried, c.bytes = r.carried+bytes, c.bytes-bytes
		c.train.send(c.ahead[c.next+1:], bytes, n.HopLatency)
	}
}

// follow starts some of a train's bytes along a route. Most links have nothing else to do, or a short queue
// of other trains, and it books those itself. From the first that needs more thought, a passage takes over.
func (t *train) follow(links []flow.Link, bytes float64, patience sim.Time) {
	n := t.network
	if t.size == 0 {
		return
	} else if m, now := n.model, n.Engine.Now(); m.changes == nil && t.report == nil {
		var perByte float64
		var held sim.Time
		for ; len(links) > 0; links = links[1:] {
			r := m.inUse(n.Base + links[0])
			if r == nil || r.sharing != nil || r.idleAt-now > patience || !r.isLimited() {
				break
			} else if r.perByte != perByte {
				perByte, held = r.perByte, r.timeFor(bytes)
			}
			r.carried += bytes
			r.takeTurn(now, held)
			t.through = max(t.through, r.idleAt)
		}
	}
	if len(links) > 0 {
		n.path = n.appendLimited(n.path[:0], links)
		t.send(n.path, bytes, patience)
	}
}

// send starts some of a train's bytes along a path.
func (t *train) send(links []*resource, bytes float64, patience sim.Time) {
	first := passage{train: t, bytes: bytes, ahead: links}
	wait := first.pass(patience)
	if wait == 0 {
		return
	}
	c := t.network.cars.Get()
	if c.ahead == nil {
		c.ahead = c.shortWay[:]
	}
	c.train, c.bytes, c.ahead, c.next = t, first.bytes, append(c.ahead[:0], links[first.next:]...), 0
	c.announce()
	t.cars++
	t.network.Engine.After(wait, c)
}

func (c *car) Warm() {
	prefetch.Object(c.train)
	for _, r := range c.ahead[c.next:] {
		prefetch.Line(r)
	}
}

func (c *car) Fire() {
	t, n := c.train, c.train.network
	if len(n.model.cut) > 0 && !c.avoidCut() {
		return
	}
	first, announced := c.next, c.bytes
	wait := c.pass(n.HopLatency)
	if withdraw(c.ahead[first:c.next], announced); c.bytes < announced {
		withdraw(c.ahead[c.next:], announced-c.bytes)
	}
	if wait > 0 {
		n.Engine.After(wait, c)
		return
	}
	n.cars.Put(c)
	t.carPassed()
}

// announce tells the links ahead that the car is coming.
func (c *car) announce() {
	for _, r := range c.ahead[c.next:] {
		r.expected += c.bytes
	}
}

func withdraw(links []*resource, bytes float64) {
	for _, r := range links {
		if r.expected -= bytes; r.expected < bytes*1e-9 {
			r.expected = 0
		}
	}
}

// avoidCut finds a new way from where the car is, if a link ahead has gone down. Without one, the run fails.
func (c *car) avoidCut() (found bool) {
	t, n, ahead := c.train, c.train.network, c.ahead[c.next:]
	if !slices.ContainsFunc(ahead, func(r *resource) bool { return n.model.cut[r] }) {
		return true
	}
	router, _, _ := n.Ends(ahead[0].id - n.Base)
	links, found := n.Onward(router, int(t.from), int(t.to))
	t.delay = t.delay.Add(n.HopLatency.Times(max(len(links)-len(ahead), 0)))
	withdraw(ahead, c.bytes)
	c.ahead, c.next = n.appendLimited(c.ahead[:0], links), 0
	c.announce()
	return found
}

// carPassed sends the train on to its receiver once all its bytes have their places on the links.
func (t *train) carPassed() {
	if t.cars--; t.cars == 0 {
		t.network.Engine.At(max(t.through, t.network.Engine.Now()).Add(t.delay), t)
	}
}
