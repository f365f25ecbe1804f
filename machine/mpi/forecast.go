package mpi

import (
	"slices"
	"sync"

	"hpcsim/internal/mpilibraries"
	"hpcsim/machine"
	"hpcsim/machine/internal/library"
	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
)

type forecast = mpilibraries.Forecast[Collective, Algorithm]

// Forecaster returns a function that forecasts calls over all the ranks of a job, on vectors and with
// a built-in operator. It takes an algorithm that the collective does not have in software as [Auto].
func (of privateConfig) Forecaster(job *machine.Job) func(Collective, Algorithm, sim.Bytes) forecast {
	c := of.Owner
	layout := sync.OnceValue(func() *schedule.NodeLayout { return schedule.NewNodeLayout(job.Ranks(), job.NodeOf) })
	return func(collective Collective, algorithm Algorithm, size sim.Bytes) forecast {
		call, forced := need{size: size, inHardware: true, elements: int(size)}.of(collective, job.Ranks(), layout), schedule.Algorithm(algorithm)
		if !slices.Contains(schedule.Algorithms(call.Collective), forced) {
			forced = ""
		}
		return forecastOf(c.chooser().Choose(call, forced))
	}
}

func forecastOf(c library.Choice) forecast {
	f := forecast{
		Collective: Collective(c.Call.Collective), Algorithm: Algorithm(c.Algorithm), Variant: string(c.Variant), Ranks: c.Call.Ranks, Size: sim.Bytes(c.Call.Size),
		Messages: c.Plan.Messages, AtOnce: c.AtOnce(c.Call), Dense: c.Density != nil,
	}
	for _, stage := range c.Stages {
		next := forecastOf(stage)
		f.Stages, f.AtOnce = append(f.Stages, next), max(f.AtOnce, next.AtOnce)
	}
	return f
}
