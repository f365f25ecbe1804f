package mpi

import (
	"context"

	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/base/private"
)

// RunSteps is [World.Run] for ranks without a stack, which take a quarter of the memory. It calls
// step for each rank, again and again until that returns false. A step runs on the engine's stack, and
// so cannot wait. It may end with one of these calls, which then returns at once and is over before the next step:
//
//   - [Comm.Barrier], [Comm.Align], [BcastInto], [ReduceInto], [ReduceInTurn], [AllreduceInto], [GathervInto] and [AllgatherInto];
//   - [Comm.Dup], [Comm.FromGroup], [NewWindow], [Window.Fence] and [FenceInTurn];
//   - [WaitAll], [Comm.Compute], [OpenFile] and [File.Close];
//   - [Comm.WithStack], for any other.
//
// On a rank with a stack they all block, so the same steps can run on either, and take the same virtual time.
func (w *World) RunSteps(ctx context.Context, step func(c *Comm) (more bool)) error {
	err := w.start(func(c *Comm) {
		r := c.self
		r.unpark()
		for step(c) {
			if private.Of(&r.process).Waits() {
				return
			}
		}
		if private.Of(&r.process).Waits() {
			r.abort("a step that ends with a blocking call must return true")
		}
	}, true)
	if err != nil {
		return err
	}
	return w.runToEnd(ctx)
}

// KeepWarm names an array with the state of each rank, which is then prefetched before the rank's steps. It
// returns the function that does so, for other libraries in which a rank waits.
func (of privateWorld) KeepWarm(states prefetch.Array) (warm func(rank int)) {
	w := of.Owner
	w.states = states
	return w.warm
}

// WithStack calls a function that may block in any way. Under [World.RunSteps] the caller borrows a stack until that returns.
func (c *Comm) WithStack(blocking func()) { private.Of(&c.self.process).WithStack(blocking) }

// park returns false if the caller has a stack. Otherwise it now waits for a collective, which it must begin.
// Into points to where the result goes, or is nil.
func (c *Comm) park(into any) bool {
	r := c.self
	if r.checkNoOpenSet(); !private.Of(&r.process).Park(r) {
		return false
	}
	r.blocking.rank, r.blocking.index, r.repeats, r.into = r, int32(c.index), 1, into
	return true
}

// unpark ends the blocking call of the rank's last step.
func (r *rank) unpark() {
	if r.into != nil {
		r.blocking.call.payload.(deliverer).deliver(r.blocking.call, int(r.blocking.index), r.into)
	} else if r.awaiting != nil {
		r.endWait()
	}
	r.blocking.call, r.join, r.into = nil, nil, nil
}

// Warm starts to load what the next step of a parked rank begins with.
func (r *rank) Warm() { r.world.warm(int(r.id)) }

func (w *World) warm(rank int) {
	prefetch.Whole(&w.ranks[rank])
	prefetch.Line(&w.handles[rank])
	w.states.Element(rank)
}

// A deliverer is a payload that can store a rank's result through a pointer to its type.
type deliverer interface {
	deliver(c *call, rank int, into any)
}

// BcastInto is [Bcast] in place.
func BcastInto[T any](c *Comm, root int, value *T) {
	if c.park(value) {
		c.self.begin(joinBcast(c, root, *value))
	} else {
		*value = Bcast(c, root, *value)
	}
}

func (b *broadcast[T]) deliver(_ *call, rank int, into any) { *into.(*T) = b.result(rank) }

// ReduceInto is [Reduce] with a place for the result.
func ReduceInto[T any](c *Comm, root int, value T, op Op[T], result *T) {
	if c.park(result) {
		c.self.begin(joinReduction(c, OpReduce, "reduce", root, value, op))
	} else {
		*result = Reduce(c, root, value, op)
	}
}

// AllreduceInto is [Allreduce] with a place for the result.
func AllreduceInto[T any](c *Comm, value T, op Op[T], result *T) {
	if c.park(result) {
		c.self.begin(joinReduction(c, OpAllreduce, "allreduce", 0, value, op))
	} else {
		*result = Allreduce(c, value, op)
	}
}

func (r *reduction[T]) deliver(c *call, rank int, into any) {
	if t, inTurn := into.(*turns[T]); inTurn {
		t.deliver(r)
		return
	}
	var result T
	if c.signature.collective != OpReduce || rank == c.signature.root {
		result = r.result(rank)
	}
	*into.(*T) = result
}

// GathervInto is [Gatherv] with a place for the result.
func GathervInto[T any](c *Comm, root int, value T, result *[]T) {
	if c.park(result) {
		c.self.begin(joinCollect(c, OpGather, "gatherv", root, value, false))
	} else {
		*result = Gatherv(c, root, value)
	}
}

// AllgatherInto is [Allgather] with a place for the result.
func AllgatherInto[T any](c *Comm, value T, result *View[T]) {
	if c.park(result) {
		c.self.begin(joinCollect(c, OpAllgather, "allgather", 0, value, true))
	} else {
		*result = Allgather(c, value)
	}
}

func (s *shares[T]) deliver(c *call, rank int, into any) {
	switch {
	case c.signature.collective == OpAllgather:
		*into.(*View[T]) = View[T]{s.collected(rank)}
	case rank == c.signature.root:
		*into.(*[]T) = s.collected(rank)
	default:
		*into.(*[]T) = nil
	}
}
