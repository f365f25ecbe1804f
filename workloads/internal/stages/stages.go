// Package stages passes micro-batches forwards and backwards through a pipeline of ranks.
package stages

import (
	"hpcsim/machine/mpi"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A Schedule is the order in which a stage takes its passes.
type Schedule string

// The schedules. Both leave a stage idle for as long, but the first keeps fewer micro-batches in memory.
const (
	OneForwardOneBackward Schedule = "1f1b"
	AllForwardFirst       Schedule = "gpipe"
)

// A Pass is one micro-batch on its way through a stage.
type Pass struct {
	MicroBatch int
	Backward   bool
}

// A Pipeline is what all stages agree on.
type Pipeline struct {
	Stages, MicroBatches int
	Schedule             Schedule
	ForwardOnly          bool
}

// InFlight returns how many micro-batches a stage has passed forwards when it first passes one backwards.
func (p Pipeline) InFlight(stage int) int {
	if p.Schedule == AllForwardFirst || p.ForwardOnly {
		return p.MicroBatches
	}
	return min(p.Stages-stage, p.MicroBatches)
}

// Passes yields those of a stage, in order.
func (p Pipeline) Passes(stage int) func(yield func(Pass) bool) {
	return func(yield func(Pass) bool) {
		ahead := p.InFlight(stage)
		for turn := range p.MicroBatches + ahead {
			if turn >= ahead && !p.ForwardOnly && !yield(Pass{turn - ahead, true}) {
				return
			} else if turn < p.MicroBatches && !yield(Pass{turn, false}) {
				return
			}
		}
	}
}

// A trail says which pass a message belongs to, and how many stages have worked on it in that direction.
type trail struct {
	Pass
	stages int
}

// Run takes a rank through its passes. Its neighbours in the pipeline are stride ranks away, and get size bytes of
// each pass. A stage waits for its input, but not for its output to leave. A wrong input ends the run.
func (p Pipeline) Run(c *mpi.Comm, stage, stride, tag int, size sim.Bytes, work func(Pass)) {
	var sends []*mpi.Request
	for pass := range p.Passes(stage) {
		before, step := stage, stride
		if pass.Backward {
			before, step = p.Stages-1-stage, -stride
		}
		if before > 0 {
			if got, _ := mpi.Recv[mpi.Sized[trail]](c, c.Rank()-step, tag); got.Value != (trail{pass, before}) {
				c.Abort(workloads.WrongAnswer("stage %d got %+v for %+v", stage, got.Value, pass))
			}
		}
		if work(pass); before+1 < p.Stages {
			for len(sends) > 0 && sends[0].Done() {
				sends = sends[1:]
			}
			sends = append(sends, mpi.Isend(c, c.Rank()+step, tag, mpi.Sized[trail]{Value: trail{pass, before + 1}, Size: size}))
		}
		c.StopIfCancelled()
	}
	mpi.WaitAll(sends...)
}
