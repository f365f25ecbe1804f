package mpi

import "math"

// A rank that has nothing to do in some rounds only goes from one fence to the next. Where the hardware runs those,
// such ranks are carried from call to call as entries of a list. Their own memory is not touched, and all that
// stand together in the list cost one event. They keep their places in it, so nothing else happens in another order.

// idleState is what a call in hardware knows of its idle ranks.
type idleState struct {
	then    signature // of their next call, after which they come back to this one's; zero without any
	readers int       // events that still need the entrants
}

// takeRepeats returns how many of a rank's further barriers the calls will see to, which it then need not count.
func (c *call) takeRepeats(u *runner) int32 {
	r, w := u.rank, c.group.world
	// Noise and a recorder both follow each rank through each call.
	if u.inBackground || r.repeats <= 1 || r.join != nil || r.repeats > math.MaxInt32 || w.config.Processor != nil || w.engine.Recorder() != nil || !c.leadsTo(r.barriers[0]) {
		return 0
	}
	taken := int32(r.repeats - 1)
	r.repeats = 1
	return taken
}

// leadsTo reports whether the call's idle ranks go on to one with a signature. The first to ask decides.
func (c *call) leadsTo(s *signature) bool {
	if c.then.name == "" {
		c.then = *s
	}
	return c.then == *s
}

// carryOn lets the idle ranks at the front of some entrants leave the call, and returns the rest.
func (c *call) carryOn(entrants []entrant) (rest []entrant) {
	count := 1
	for count < len(entrants) && entrants[count].idle > 0 {
		count++
	}
	c.leave(count)
	c.readers++
	c.group.world.engine.After(0, &idlers{c, entrants[:count]})
	return entrants[count:]
}

// idlers are the event at which some idle ranks enter their next call.
type idlers struct {
	left     *call
	entrants []entrant
}

func (i *idlers) Fire() {
	last, g := i.left, i.left.group
	defer last.doneReading()
	next := g.callNumbered(last.number+1, i.entrants[0].runner.rank, &last.then)
	if next.signature != last.then || next.isNonblocking() || !next.leadsTo(&last.signature) {
		i.enterOneByOne()
		return
	}
	next.runLike(last)
	next.makeRoom()
	for _, e := range i.entrants {
		g.calls[e.index]++
		e.idle--
		next.entrants = append(next.entrants, e)
	}
	next.entered += len(i.entrants)
	next.lastReady = max(next.lastReady, g.world.engine.Now())
	next.runOnceFull()
}

// enterOneByOne is for ranks that disagree with others, now or later, so that the error names the right one.
func (i *idlers) enterOneByOne() {
	for _, e := range i.entrants {
		r := e.runner.rank
		r.blocking.call, r.repeats, r.barriers = i.left, int(e.idle), [2]*signature{&i.left.then, &i.left.signature}
		(*blockingStart)(r).Fire()
	}
}
