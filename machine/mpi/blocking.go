package mpi

import "hpcsim/internal/base/prefetch"

// joining is how a rank enters its next collectives.
type joining struct {
	join    func() *call
	repeats int
	// A short cut for repeated barriers and fences: once join has set itself to nil, the remaining
	// calls alternate between these two signatures, and need not touch the rank's stack.
	barriers [2]*signature
}

// perform blocks the caller through the collective that join enters, and returns
// its payload. Join too runs on the engine's stack, which lets most ranks keep
// the smallest stack that Go has.
func (c *Comm) perform(join func() *call) payload { return c.repeat(1, join) }

// repeat performs several collectives without resuming the caller between them. Each is started and
// waited for as by [Comm.start], but its runner lies in the rank and wakes it without a request in between.
func (c *Comm) repeat(times int, join func() *call) payload {
	r := c.self
	r.checkNoOpenSet()
	r.blocking.rank, r.blocking.index, r.join, r.repeats = r, int32(c.index), join, times
	r.process.Block(r, (*blockingStart)(r))
	data := r.blocking.call.payload
	r.blocking.call = nil
	return data
}

// A blockingStart is the event at which a blocked rank enters its next collective.
type blockingStart rank

func (s *blockingStart) Warm() {
	prefetch.Object(&s.joining)
	prefetch.Target(&s.join)
}

// Fire starts the steps too, unless a fence has puts and gets to finish first.
func (s *blockingStart) Fire() {
	r, u := (*rank)(s), &s.blocking
	defer r.process.Catch()
	if r.join != nil {
		u.call = r.join()
	} else {
		u.call = r.rejoin()
	}
	if u.call.isNonblocking() {
		u.call.disagreeOnBlocking(r)
	}
	u.active, u.phase, u.step = true, 0, 0
	if u.pending == 0 {
		u.advance()
	}
}

// rejoin enters the next of some barriers that are like the one just left, and touches nothing of
// the rank's but itself.
func (r *rank) rejoin() *call {
	last, s := r.blocking.call, r.barriers[0]
	r.barriers = [2]*signature{r.barriers[1], s}
	joined := last.group.nextCall(r, int(r.blocking.index), s)
	if joined.agreed != s {
		joined.checkAgainst(r, s)
		joined.agreed = s
	}
	if joined.payload == nil {
		joined.payload, joined.algorithm, joined.inHardware, joined.plan = last.payload, last.algorithm, last.inHardware, last.plan
	}
	return joined
}

func (r *rank) finishBlocking() {
	if r.repeats--; r.repeats > 0 {
		r.world.engine.After(0, (*blockingStart)(r))
		return
	}
	r.join = nil
	r.process.Wake()
}
