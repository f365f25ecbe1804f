package skeleton

import (
	"context"
	"iter"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A run is the skeleton on one world, with what its ranks have reported so far.
type run struct {
	*skeleton
	world           *mpi.World
	performances    []performance // by phase
	inside          []float64     // by phase: seconds, over all ranks
	began           sim.Time      // the loop, once the communicators were made
	earlierMessages int64
	ends            []sim.Time // by step of the whole loop: when its last rank was done
}

// A step is a phase, or the beginning or the end of one that overlaps others.
type step struct {
	phase int
	ends  bool
}

// order returns the steps of one iteration, and a phase that overlaps nothing, or nil.
func (s *skeleton) order() (steps []step, alone *phase) {
	var open []step
	for i, ph := range s.phases {
		if steps = append(steps, step{phase: i}); ph.overlaps {
			open = append(open, step{i, true})
		} else if _, computes := ph.activity.(computer); computes {
			steps, open = append(steps, open...), nil
		}
	}
	if open != nil {
		alone = s.phases[open[0].phase]
	}
	return steps, alone
}

// loop yields every step of the run, with the number of its phase's call.
func (r *run) loop() iter.Seq2[step, int] {
	return func(yield func(step, int) bool) {
		for iteration := 1; iteration <= r.iterations; iteration++ {
			for _, s := range r.steps {
				if every := r.phases[s.phase].every; iteration%every == 0 && !yield(s, iteration/every-1) {
					return
				}
			}
		}
	}
}

func (s *skeleton) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	r := &run{skeleton: s, world: p.NewWorld(), inside: make([]float64, len(s.phases)), ends: make([]sim.Time, s.stepCount())}
	for _, ph := range s.phases {
		r.performances = append(r.performances, ph.start(ph.calls))
	}
	if err := r.world.Run(ctx, r.rank); err != nil {
		return nil, err
	}
	return r.result(), nil
}

// prepare makes what an application makes once, before it starts its timer.
func (r *run) prepare(c *mpi.Comm) {
	prepared := false
	for _, play := range r.performances {
		if play.prepare != nil {
			play.prepare(c)
			prepared = true
		}
	}
	if prepared {
		c.Align()
		c.BeginTiming()
		if r.began == 0 {
			r.began, r.earlierMessages = c.Now(), r.world.Messages()
		}
	}
}

// rank is the application. Nothing holds the ranks together but the phases' own messages.
func (r *run) rank(c *mpi.Comm) {
	r.prepare(c)
	var open []func()
	number := 0
	for s, call := range r.loop() {
		began := c.Now()
		switch play := &r.performances[s.phase]; {
		case s.ends:
			open[0]()
			open = open[1:]
		case r.phases[s.phase].overlaps:
			open = append(open, play.begin(c, call))
		default:
			play.run(c, call)
		}
		r.inside[s.phase] += (c.Now() - began).Seconds()
		r.ends[number] = max(r.ends[number], c.Now())
		number++
		c.StopIfCancelled()
	}
}

func (r *run) elapsed() sim.Time { return r.world.Elapsed() - r.began }

// phaseTimes gives each step the time from when the last rank entered it until the last rank left it.
// So the phases add up to the run, and a wait for a late rank counts as what made that rank late.
func (r *run) phaseTimes() []sim.Time {
	times, ends, began := make([]sim.Time, len(r.phases)), r.ends, r.began
	for s := range r.loop() {
		times[s.phase] += ends[0] - began
		began, ends = ends[0], ends[1:]
	}
	return times
}
