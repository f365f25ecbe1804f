package mpi

import "hpcsim/machine/internal/schedule"

// Scan returns on rank i the combined values of ranks 0 to i.
func Scan[T any](c *Comm, value T, op Op[T]) T {
	return c.perform(func() *call { return joinReduction(c, OpScan, "scan", 0, value, op) }).(*reduction[T]).result(c.index)
}

// Exscan returns on rank i the combined values of ranks 0 to i−1, and T's zero on rank 0. It has the algorithms of [Scan].
func Exscan[T any](c *Comm, value T, op Op[T]) T {
	return c.perform(func() *call { return joinExscan(c, value, op) }).(*exclusiveScan[T]).result(c.index)
}

// Iexscan starts an [Exscan].
func Iexscan[T any](c *Comm, value T, op Op[T]) *Future[T] {
	return startFuture(c, func() *call { return joinExscan(c, value, op) }, (*exclusiveScan[T]).result)
}

// An exclusiveScan sends what a scan does, and also combines what each rank receives without the rank's own value.
type exclusiveScan[T any] struct {
	reduction[T]
	before []*T // by rank; nil until it has received
}

func joinExscan[T any](c *Comm, value T, op Op[T]) *call {
	s, n := describeReduction(c, OpScan, "exscan", 0, value, op)
	joined, data := enter(c, &s, func(e *exclusiveScan[T]) { e.op, e.values, e.before = op, make([]T, c.Size()), make([]*T, c.Size()) })
	data.values[c.index] = clone(value)
	c.decide(joined, n)
	return joined
}

func (e *exclusiveScan[T]) unpack(rank int, a schedule.Action, from int, received content) {
	theirs := *received.value.(*T)
	e.reduction.unpack(rank, a, from, received)
	if nearer := e.before[rank]; nearer != nil {
		theirs = e.op.combine(theirs, *nearer)
	}
	e.before[rank] = &theirs
}

func (e *exclusiveScan[T]) result(rank int) (value T) {
	if rank == 0 {
		return value
	}
	return clone(*e.before[rank])
}
