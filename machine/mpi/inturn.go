package mpi

import "hpcsim/internal/base/prefetch"

// ReduceInTurn equals count calls of Reduce, but runs faster, since the caller
// is not resumed in between. Value gives its i-th value, and on the root, take
// gets the i-th result. Neither may block.
func ReduceInTurn[T any](c *Comm, root, count int, op Op[T], value func(i int) T, take func(i int, result T)) {
	if count <= 0 {
		return
	}
	t := &turns[T]{value: value, comm: c, self: c.self, index: c.index, count: count, root: root, take: take, op: op}
	if c.park(t) {
		c.self.join, c.self.repeats = t, count
		c.self.beginNext()
	} else {
		t.deliver(c.repeat(count, t).(*reduction[T]))
	}
}

// turns are one rank's reduces in turn.
type turns[T any] struct {
	value          func(i int) T
	comm           *Comm
	self           *rank // and index spare a walk through comm
	index          int
	started, count int
	root           int
	take           func(i int, result T)
	op             Op[T]
}

func (t *turns[T]) deliver(data *reduction[T]) {
	if t.index == t.root {
		t.take(t.started-1, data.result(t.root))
	}
}

func (t *turns[T]) joinNext() *call {
	if t.started > 0 {
		t.deliver(t.self.blocking.call.payload.(*reduction[T]))
	}
	t.started++
	joined := joinReduction(t.comm, OpReduce, "reduce", t.root, t.value(t.started-1), t.op)
	if data := joined.payload.(*reduction[T]); joined.inHardware && t.started < t.count {
		data.inTurn = append(data.inTurn, t)
	}
	return joined
}

// A series is a payload whose ranks may all have another call like this one to make.
type series interface {
	// goOn makes that call of this one, and returns false if it cannot.
	goOn(c *call) bool
}

// goOn takes every rank from one reduce in hardware to its next, without an event for any.
func (r *reduction[T]) goOn(c *call) bool {
	// Noise and a recorder both follow each rank through each call.
	if w := c.group.world; len(r.inTurn) < len(r.values) || w.config.Processor != nil || w.engine.Recorder() != nil {
		return false
	}
	all := r.inTurn
	r.inTurn = all[:0]
	for i, t := range all {
		if later, soon := i+12, i+6; later < len(all) {
			prefetch.Object(all[later])
			prefetch.Object(all[soon].self)
			prefetch.Target(&all[soon].value)
			prefetch.Line(&r.values[all[soon].index])
		}
		t.enterAgain(c, r, i == 0)
	}
	c.runOnceFull()
	return true
}

func (t *turns[T]) enterAgain(c *call, data *reduction[T], first bool) {
	r, mine := t.self, &data.values[t.index]
	defer r.process.Catch()
	t.deliver(data)
	*mine = clone(t.value(t.started))
	if size := sizeAt(mine, data.isSizer); first || size != c.size {
		s, _ := describeReduction(t.comm, OpReduce, "reduce", t.root, *mine, t.op)
		if s.preferred = t.comm.preferred; first {
			c.signature, c.size, c.firstRank = s, size, r.id
		}
		c.checkAgainst(r, &s)
	}
	c.lastReady = max(c.lastReady, r.process.Now())
	if t.started, r.repeats = t.started+1, r.repeats-1; t.started < t.count {
		data.inTurn = append(data.inTurn, t)
	}
}
