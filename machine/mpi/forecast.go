package mpi

import (
	"slices"
	"sync"

	"hpcsim/machine"
	"hpcsim/machine/internal/library"
	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
)

// A Forecast says how a collective would run in software, for estimates of what its simulation costs.
type Forecast struct {
	Collective Collective
	Algorithm  Algorithm
	Variant    string // as a file of rules names it
	Ranks      int
	Size       sim.Bytes
	// Messages is roughly how many the call sends, and AtOnce how many of them may be on their way together.
	Messages, AtOnce float64
	// Dense says that it can run by node, under [Config.DenseByNode].
	Dense bool
	// Stages are the leaders' collective in a [NodeAware] one, or the two halves of a [ReduceBcast].
	Stages []Forecast
}

// Forecaster returns a function that forecasts calls over all the ranks of a job, on vectors and with
// a built-in operator. It takes an algorithm that the collective does not have in software as [Auto].
func (c *Config) Forecaster(job *machine.Job) func(Collective, Algorithm, sim.Bytes) Forecast {
	layout := sync.OnceValue(func() *schedule.NodeLayout { return schedule.NewNodeLayout(job.Ranks(), job.NodeOf) })
	return func(collective Collective, algorithm Algorithm, size sim.Bytes) Forecast {
		call, forced := need{size: size, inHardware: true, elements: int(size)}.of(collective, job.Ranks(), layout), schedule.Algorithm(algorithm)
		if !slices.Contains(schedule.Algorithms(call.Collective), forced) {
			forced = ""
		}
		return forecastOf(c.chooser().Choose(call, forced))
	}
}

func forecastOf(c library.Choice) Forecast {
	f := Forecast{Collective(c.Call.Collective), Algorithm(c.Algorithm), string(c.Variant), c.Call.Ranks, sim.Bytes(c.Call.Size), c.Plan.Messages, c.AtOnce(c.Call), c.Density != nil, nil}
	for _, stage := range c.Stages {
		next := forecastOf(stage)
		f.Stages, f.AtOnce = append(f.Stages, next), max(f.AtOnce, next.AtOnce)
	}
	return f
}
