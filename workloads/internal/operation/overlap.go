package operation

import (
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/sim"
)

// A starter begins a collective on a rank. What it returns waits for that, and reports whether the answer was right.
type starter func(c *mpi.Comm) (wasRight func() bool)

func checking[T any](started *mpi.Future[T], isRight func(T) bool) func() bool {
	return func() bool { return isRight(started.Wait()) }
}

// starter is trial for the non-blocking form.
func (s samples[T]) starter(op mpi.Collective, ranks int) starter {
	const root = 0
	inputs, sums := s.serial(ranks)
	total := sums[ranks-1]
	return func(c *mpi.Comm) func() bool {
		me := c.Rank()
		equals := func(due T) func(T) bool { return func(got T) bool { return s.equal(got, due) } }
		switch op {
		case mpi.OpBcast:
			return checking(mpi.Ibcast(c, root, inputs[me]), equals(inputs[root]))
		case mpi.OpReduce:
			return checking(mpi.Ireduce(c, root, inputs[me], s.op), func(got T) bool { return me != root || s.equal(got, total) })
		case mpi.OpAllreduce:
			return checking(mpi.Iallreduce(c, inputs[me], s.op), equals(total))
		case mpi.OpScan:
			return checking(mpi.Iscan(c, inputs[me], s.op), equals(sums[me]))
		case mpi.OpGather:
			return checking(mpi.Igather(c, root, inputs[me]), func(got []T) bool { return me != root || slices.EqualFunc(got, inputs, s.equal) })
		case mpi.OpScatter:
			return checking(mpi.Iscatter(c, root, inputs), equals(inputs[me]))
		case mpi.OpAllgather:
			return checking(mpi.Iallgather(c, inputs[me]), func(got mpi.View[T]) bool { return s.equal(got.At(ranks-1-me), inputs[ranks-1-me]) })
		case mpi.OpReduceScatter:
			return checking(mpi.IreduceScatter(c, inputs[me], s.op), equals(s.part(total, me, ranks)))
		case mpi.OpAlltoall:
			outgoing, due := s.blocksOf(c)
			return checking(mpi.Ialltoall(c, outgoing), func(got []T) bool { return slices.EqualFunc(got, due, s.equal) })
		}
		barrier := c.Ibarrier()
		return func() bool { barrier.Wait(); return true } // checked apart
	}
}

func (o Operation) starter(ranks int, realBytes sim.Bytes, ranAs func(*mpi.Comm) mpi.Algorithm) starter {
	if size, isReal := o.valuesFor(ranks, realBytes); isReal {
		return realSamples(size).starter(o.Op, ranks)
	} else if o.Op != mpi.OpAlltoall {
		return sizedSamples(size).starter(o.Op, ranks)
	}
	return func(c *mpi.Comm) func() bool {
		return checking(mpi.IalltoallSized(c, o.Size), func(received sim.Bytes) bool { return o.isDue(c, received, ranAs) })
	}
}

// Begin is Run for a call that goes on while the rank does something else. The function that it returns ends the call.
func (s *Calls) Begin(c *mpi.Comm, call int) (end func()) {
	if s.starter == nil {
		s.starter = s.operation.starter(c.Size(), s.realBytes, s.noteAlgorithm)
	}
	s.enter(c, call)
	wasRight := s.starter(c.Using(s.operation.Algorithm))
	if c.Rank() == 0 { // by now it is chosen, and a later call may choose another
		s.noteAlgorithm(c)
	}
	return func() { s.leave(c, call, wasRight()) }
}
