package mpi

import "hpcsim/internal/base/prefetch"

// joining is how a rank enters its next collectives.
type joining struct {
	join joiner
	// A short cut for repeated barriers and fences: once join has set itself to nil, the remaining
	// calls alternate between these two signatures, and need not touch the rank's stack.
	barriers [2]*signature
	// into points to where a rank without a stack wants the result, or is nil.
	into any
}

// A joiner enters a rank in its next collective.
type joiner interface{ joinNext() *call }

type joinFunc func() *call

func (f joinFunc) joinNext() *call { return f() }

// perform blocks the caller through the collective that join enters, and returns
// its payload. Join too runs on the engine's stack, which lets most ranks keep
// the smallest stack that Go has.
func (c *Comm) perform(join func() *call) payload { return c.repeat(1, joinFunc(join)) }

// repeat performs several collectives without resuming the caller between them. Each is started and
// waited for as by [Comm.start], but its runner lies in the rank and wakes it without a request in between.
func (c *Comm) repeat(times int, join joiner) payload {
	r := c.self
	r.checkNoOpenSet()
	r.blocking.rank, r.blocking.index, r.join, r.repeats = r, int32(c.index), join, times
	r.process.Block(r, (*blockingStart)(r))
	data := r.blocking.call.payload
	r.blocking.call, r.join = nil, nil
	return data
}

// A blockingStart is the event at which a blocked rank enters its next collective.
type blockingStart rank

func (s *blockingStart) Warm() {
	prefetch.Object(&s.joining)
}

func (s *blockingStart) WarmDeeper(int) bool {
	prefetch.Behind(&s.join)
	return false
}

func (s *blockingStart) Fire() {
	r := (*rank)(s)
	defer r.process.Catch()
	r.beginNext()
}

func (r *rank) beginNext() {
	if r.join != nil {
		r.begin(r.join.joinNext())
	} else {
		r.begin(r.rejoin())
	}
}

// begin starts the steps of the call that a blocked rank has joined, unless a fence has puts and gets to finish first.
func (r *rank) begin(joined *call) {
	u := &r.blocking
	u.call = joined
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
	joined.runLike(last)
	return joined
}

// runLike gives a barrier the algorithm of the one before, unless a rank has already decided.
func (c *call) runLike(last *call) {
	if c.payload == nil {
		c.payload, c.algorithm, c.inHardware, c.plan = last.payload, last.algorithm, last.inHardware, last.plan
	}
}

func (r *rank) finishBlocking() {
	if r.repeats--; r.repeats > 0 {
		r.world.engine.After(0, (*blockingStart)(r))
		return
	}
	r.process.Wake()
}
