package skeleton

import (
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/stages"
)

// A pipeline makes each rank along one axis a stage, and passes micro-batches through the stages.
type pipeline struct {
	*compute
	direction
	stages.Pipeline
	size     sim.Bytes
	backward float64
}

func readPipeline(keys *settings.Table, name string) *pipeline {
	w := &pipeline{
		compute:  readParallel(keys, name, " to pass the whole batch forwards"),
		size:     settings.Size("size", "bytes of the whole batch that pass between two stages of the base job, which scale as a halo's do").Default(64 * sim.KiB).Read(keys),
		backward: settings.Number("backward", "the work of the backward pass, against that of the forward one; 0 for none").Default(0).AtLeast(0).AtMost(1000).Read(keys),
	}
	w.MicroBatches = settings.Int("micro_batches", "into how many the batch is cut").Default(1).AtLeast(1).AtMost(maxIterations).Read(keys)
	w.Schedule = settings.Choice("schedule", "whether a stage alternates forward and backward passes, or makes all forward ones first", stages.OneForwardOneBackward, stages.AllForwardFirst).Default(stages.OneForwardOneBackward).Read(keys)
	w.names, w.dimensions = readAlong(keys, "the axis of workload.grid whose ranks are the stages; without a grid, all ranks are"), 1
	if w.ForwardOnly, w.repeats = w.backward == 0, 1+w.backward; w.ForwardOnly {
		keys.Unused("without a `backward` pass", "schedule")
	}
	return w
}

func (w *pipeline) check(keys *settings.Table, p *platform.Platform, j *job) {
	if w.compute.check(keys, p, j); !w.fit(keys, j) {
		return
	} else if len(w.along) != 1 {
		keys.Reject("along", "must name one axis, whose ranks are the stages", `write it like along = "`+j.axes[0]+`"`)
		return
	}
	w.Stages, w.size = w.grid.Sides[w.along[0]], scaleSize(keys, w.size, w.face(j, w.along[0])/float64(w.MicroBatches), maxSize)
}

func (w *pipeline) pieces() int {
	if w.ForwardOnly {
		return w.MicroBatches
	}
	return 2 * w.MicroBatches
}

func (w *pipeline) memory(p *platform.Platform, _ int) sim.Bytes {
	return workloads.MemoryOfJob(p, deeperStack)
}

func (w *pipeline) Messages(p *platform.Platform) (all, dense float64) {
	return float64(p.Job.Ranks()) * float64(w.pieces()), 0
}

func (w *pipeline) PacketHops(p *platform.Platform) float64 {
	return hopsToNext(p, w.grid.Stride(w.along[0]), w.size) * float64(w.pieces())
}

func (w *pipeline) start(int) performance {
	return performance{run: w.run, describe: func(r *phaseReport) {
		w.describe(r)
		r.Grid, r.Size, r.Pieces = w.sides(), w.size, w.MicroBatches
	}}
}

func (w *pipeline) run(c *mpi.Comm, _ int) {
	axis := w.along[0]
	w.Run(c, w.grid.Place(c.Rank())[axis], w.grid.Stride(axis), pipelineTag, w.size, func(pass stages.Pass) {
		if share := 1 / float64(w.MicroBatches); pass.Backward {
			w.do(c, share*w.backward)
		} else {
			w.do(c, share)
		}
	})
}
