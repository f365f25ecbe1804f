package skeleton

import (
	"context"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A run is the skeleton on one world, with what its ranks have reported so far.
type run struct {
	*skeleton
	world        *mpi.World
	performances []performance // by phase
	inside       []float64     // by phase: seconds, over all ranks
	ends         []sim.Time    // by step of the whole loop: when its last rank was done
}

func (s *skeleton) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	r := &run{skeleton: s, world: p.NewWorld(), inside: make([]float64, len(s.phases)), ends: make([]sim.Time, s.steps())}
	for _, ph := range s.phases {
		r.performances = append(r.performances, ph.start(ph.calls))
	}
	if err := r.world.Run(ctx, r.rank); err != nil {
		return nil, err
	}
	return r.result(), nil
}

// rank is the application. Nothing holds the ranks together but the phases' own messages.
func (r *run) rank(c *mpi.Comm) {
	step := 0
	for iteration := 1; iteration <= r.iterations; iteration++ {
		for i, ph := range r.phases {
			if iteration%ph.every != 0 {
				continue
			}
			began := c.Now()
			r.performances[i].run(c, iteration/ph.every-1)
			r.inside[i] += (c.Now() - began).Seconds()
			r.ends[step] = max(r.ends[step], c.Now())
			step++
		}
		c.StopIfCancelled()
	}
}

// phaseTimes gives each step the time from when the last rank entered it until the last rank left it.
// So the phases add up to the run, and a wait for a late rank counts as what made that rank late.
func (r *run) phaseTimes() []sim.Time {
	times, ends := make([]sim.Time, len(r.phases)), r.ends
	var began sim.Time
	for iteration := 1; iteration <= r.iterations; iteration++ {
		for i, ph := range r.phases {
			if iteration%ph.every == 0 {
				times[i] += ends[0] - began
				began, ends = ends[0], ends[1:]
			}
		}
	}
	return times
}
