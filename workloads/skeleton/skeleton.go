// Package skeleton runs an application that a scenario describes as a loop of
// phases: computing, halo exchanges, collectives, wavefronts, pipelines and checkpoints.
package skeleton

import (
	"fmt"
	"slices"

	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/aggregation"
	"hpcsim/workloads/internal/grid"
	"hpcsim/workloads/internal/unfelt"
)

// Kind returns the skeleton workload. Its checkpoints can name the given strategies beside the built-in ones.
func Kind(extra ...aggregation.Strategy) workloads.Kind {
	kind := workloads.Kind{
		Name: "skeleton", Summary: "your own application, as a loop of phases that compute, communicate and write",
		Read: func(keys *settings.Table) workloads.Workload { return readSkeleton(keys, extra) },
		Work: []string{"work_s", "problem_size"},
		WorkKeys: []string{
			"iterations", "scaling", "base_ranks",
			"kind", "every", "time", "imbalance", "size", "dimensions", "periodic", "op", "scaled", "direction",
			"flops", "bytes", "cells", "cell_size", "depth", "neighbours", "sweeps", "backward",
		},
		Summarise: summarise,
	}
	for _, k := range phaseKinds {
		kind.Phases, kind.Columns = append(kind.Phases, k.metric()), append(kind.Columns, workloads.Column{Header: string(k), Name: k.metric()})
	}
	kind.Columns = append(kind.Columns, workloads.Column{Header: "limit", Name: "limit"})
	return kind
}

type skeleton struct {
	iterations int
	job        job
	axes       grid.Axes
	phases     []*phase
	steps      []step // of one iteration; Check sets them
}

const (
	deeperStack   = 2048
	maxIterations = 1_000_000
	maxSteps      = 1 << 24 // phases that a rank goes through
	maxDays       = 100     // the clock ends at 106
)

func readSkeleton(keys *settings.Table, strategies []aggregation.Strategy) *skeleton {
	return &skeleton{
		iterations: settings.Int("iterations", "how often the loop of phases runs").Default(1).AtLeast(1).AtMost(maxIterations).Read(keys),
		job: job{scaling: scaling{
			strong:    settings.Choice("scaling", "strong shares one problem among the ranks; weak gives each rank as much", "strong", "weak").Default("strong").Read(keys) == "strong",
			baseRanks: settings.Int("base_ranks", "the phases' times and sizes are those of each rank in a job of this many").Default(1).AtLeast(1).AtMost(machine.MaxRanks).Read(keys),
		}, threads: settings.Int("threads", "cores that each rank computes its flops and bytes on").Default(1).AtLeast(1).AtMost(1 << 20).Read(keys)},
		axes:   readAxes(keys),
		phases: readPhases(keys, strategies),
	}
}

func (s *skeleton) Check(keys *settings.Table, p *platform.Platform) {
	if len(s.phases) == 0 {
		keys.Reject("phase", "is missing: a skeleton needs at least one phase",
			`add three lines such as  [workload.phase.solve]  kind = "parallel"  time = "1 s";  `+"`hpcsim init amdahl` writes a whole example")
		return
	}
	if s.job.ranks = p.Job.Ranks(); !s.job.place(s.axes) {
		return
	}
	var alone *phase
	if s.steps, alone = s.order(); alone != nil {
		alone.keys.Reject("overlap", "has nothing to overlap, since no later phase computes", "move the phase to just before the one that it should overlap")
	}
	if !s.countsWork() {
		keys.Unused("unless a phase has `flops` or `bytes`", "threads")
	}
	var computing, pieces float64
	for _, ph := range s.phases {
		if ph.calls = s.iterations / ph.every; ph.calls == 0 {
			ph.keys.Unused(fmt.Sprintf("except to switch the phase off, since the loop ends at iteration %d", s.iterations), "every")
		}
		ph.check(ph.keys, p, &s.job)
		if c, ok := ph.activity.(computer); ok {
			computing += c.computing().longest() * float64(ph.calls)
		}
		if cut, ok := ph.activity.(pipelined); ok {
			pieces += float64(cut.pieces()-1) * float64(ph.calls)
		}
	}
	s.axes.RejectMisspelt(func(axis int) bool { return slices.Contains(s.job.named, s.axes.Names[axis]) })
	if steps := float64(s.stepCount()) + pieces; steps > maxSteps {
		keys.Reject("iterations", fmt.Sprintf("takes each rank through %.0f phases, and the limit is %d", steps, maxSteps), "use fewer iterations")
	} else if days := computing / 86400; days > maxDays {
		keys.Reject(keys.FirstGiven("iterations", "base_ranks"), fmt.Sprintf("makes a rank compute for %.0f days, and the limit is %d", days, maxDays),
			"use fewer iterations, shorter phases or more ranks")
	}
}

// Unfelt returns what none of the phases that run needs.
func (s *skeleton) Unfelt() []string {
	keys := slices.Clone(unfelt.Devices)
	without := func(group []string, kinds ...phaseKind) {
		if !slices.ContainsFunc(s.phases, func(ph *phase) bool { return ph.calls > 0 && slices.Contains(kinds, ph.kind) }) {
			keys = append(keys, group...)
		}
	}
	without(unfelt.Storage, checkpointKind)
	without(unfelt.Tiers, checkpointKind)
	without(unfelt.Compute, serialKind, parallelKind, wavefrontKind, pipelineKind)
	if !s.countsWork() {
		keys = append(keys, unfelt.CPU...)
	}
	without(unfelt.Alltoall, collectiveKind)
	without(unfelt.Collectives, collectiveKind, checkpointKind)
	without(unfelt.Messages, haloKind, collectiveKind, wavefrontKind, pipelineKind, checkpointKind)
	return keys
}

func (s *skeleton) countsWork() bool {
	return slices.ContainsFunc(s.phases, func(ph *phase) bool {
		c, ok := ph.activity.(computer)
		return ok && c.computing().isCounted()
	})
}

func (s *skeleton) stepCount() (total int) {
	for _, step := range s.steps {
		total += s.phases[step.phase].calls
	}
	return total
}

// Memory adds up what the phases need beyond the ranks themselves, since little of it is given back.
func (s *skeleton) Memory(p *platform.Platform) sim.Bytes {
	const perStep, most = 8, 1e18
	ranks := workloads.MemoryOfJob(p, deeperStack)
	total := float64(ranks) + perStep*float64(s.stepCount())
	for _, ph := range s.phases {
		if ph.calls > 0 {
			total += float64(max(ph.memory(p, ph.calls)-ranks, 0))
		}
	}
	return sim.Bytes(min(total, most))
}

func (s *skeleton) Messages(p *platform.Platform) (all, dense float64) {
	for _, ph := range s.phases {
		if activity, ok := ph.activity.(sender); ok {
			each, denseEach := activity.Messages(p)
			all, dense = all+each*float64(ph.calls), dense+denseEach*float64(ph.calls)
		}
	}
	return all, dense
}

func (s *skeleton) PacketHops(p *platform.Platform) (hops float64) {
	for _, ph := range s.phases {
		if activity, ok := ph.activity.(sender); ok {
			hops += float64(ph.calls) * activity.PacketHops(p)
		}
	}
	return hops
}
