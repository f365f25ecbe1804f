package mpi

import (
	"fmt"

	"hpcsim/machine"
	"hpcsim/sim"
)

// A rank's mistake is found here, at the call that makes it, or later: in a deadlock, or among the leftovers.

// abort ends the run with an error that names the rank and its time. It does not return.
func (r *rank) abort(format string, args ...any) { r.process.Abort(fmt.Errorf(format, args...)) }

func (c *Comm) checkRank(role string, rank int) {
	if rank < 0 || rank >= c.Size() {
		c.self.abort("the %s is %d, and %v has ranks 0 to %d", role, rank, c.group, c.Size()-1)
	}
}

// checkDuration is not inlined: the arguments of its message would enlarge the frame that a rank
// blocks in, and with it the stacks of a large job.
//
//go:noinline
func (r *rank) checkDuration(d sim.Time) {
	if d < 0 {
		r.abort("a computation cannot take the negative time %v", d)
	}
}

func (r *rank) checkBuffer(buffer machine.Buffer) {
	if buffer == (machine.Buffer{}) {
		return
	}
	tiers := len(r.world.network.Spec().Tiers)
	for index := range tiers {
		if buffer == machine.InTier(index) {
			return
		}
	}
	r.abort("a buffer lies in a memory tier that the machine lacks: it has %d", tiers)
}

// checkNoOpenSet comes before any wait but a WaitSet's. The rank would never wake from it.
//
//go:noinline
func (r *rank) checkNoOpenSet() {
	if r.pending > unwatched/2 {
		r.abort("a WaitSet still holds operations, so the rank can wait only through it: empty it, or call Clear")
	}
}
