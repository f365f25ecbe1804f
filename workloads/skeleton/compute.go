package skeleton

import (
	"cmp"
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A compute is serial work, which every rank repeats, or parallel work, which they share.
type compute struct {
	time      sim.Time
	parallel  bool
	imbalance float64
	stream    string

	// Check sets these. Times are in seconds, for one call.
	mean, work float64
	loads      []float64 // by rank, with a mean of 1; nil without imbalance
	speed      float64
}

func readSerial(keys *settings.Table) *compute {
	return &compute{time: settings.Duration("time", "time that every rank computes, however many there are").Required().Read(keys)}
}

func readParallel(keys *settings.Table, name string) *compute {
	return &compute{
		time:      settings.Duration("time", "time that each rank of the base job computes; strong scaling divides it").Required().Read(keys),
		imbalance: settings.Number("imbalance", "each rank's time is drawn once, within plus or minus this share, and the total is kept").Default(0).AtLeast(0).AtMost(1).Read(keys),
		parallel:  true, stream: "load of phase " + name,
	}
}

func (w *compute) check(_ *settings.Table, p *platform.Platform, s scaling) {
	w.mean, w.work, w.speed = w.time.Seconds(), w.time.Seconds(), cmp.Or(p.MPI.ComputeSpeed, 1)
	if w.parallel {
		w.mean, w.work = w.mean*s.share(), w.work*float64(s.baseRanks)*s.problemSize()
	}
	if w.imbalance == 0 {
		return
	}
	w.loads = make([]float64, s.ranks)
	total := 0.0
	for rank := range w.loads {
		w.loads[rank] = 1 + w.imbalance*(1-2*sim.NewStream(p.Seed, w.stream, rank).Float64())
		total += w.loads[rank]
	}
	for rank := range w.loads {
		w.loads[rank] *= float64(s.ranks) / total
	}
}

// heaviest returns the largest load of a rank, against the mean.
func (w *compute) heaviest() float64 {
	if w.loads == nil {
		return 1
	}
	return slices.Max(w.loads)
}

// longest returns the seconds of one call on the busiest rank.
func (w *compute) longest() float64 { return w.mean * w.heaviest() / w.speed }

func (w *compute) memory(p *platform.Platform, _ int) sim.Bytes { return workloads.MemoryOfJob(p, 0) }

func (w *compute) start(int) performance {
	return performance{w.run, func(r *phaseReport) {
		if w.loads != nil {
			r.HeaviestLoad = w.heaviest()
		}
	}}
}

func (w *compute) run(c *mpi.Comm, _ int) {
	seconds := w.mean
	if w.loads != nil {
		seconds *= w.loads[c.Rank()]
	}
	c.Compute(sim.Seconds(seconds))
}
