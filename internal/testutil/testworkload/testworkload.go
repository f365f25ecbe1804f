// Package testworkload has a workload for the tests of what runs workloads.
package testworkload

import (
	"context"

	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// Scenario runs a Scripted workload on the smallest machine.
const Scenario = "machine = {kind = 'torus', dims = [2]}\nworkload.kind = 'scripted'\n"

// Scripted claims some memory, and does what a test says with the seed of each point.
type Scripted struct {
	Needs sim.Bytes
	Do    func(ctx context.Context, seed int64) (*workloads.Result, error)
}

// Kind offers the workload to a scenario.
func (s Scripted) Kind() workloads.Kind {
	return workloads.Kind{Name: "scripted", Read: func(*settings.Table) workloads.Workload { return s }}
}

// Check accepts any platform.
func (Scripted) Check(*settings.Table, *platform.Platform) {}

// Memory returns its claim.
func (s Scripted) Memory(*platform.Platform) sim.Bytes { return s.Needs }

// Run calls Do.
func (s Scripted) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	return s.Do(ctx, p.Seed)
}
