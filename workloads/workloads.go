// Package workloads defines what runs on a platform and what comes out. The
// packages below it hold the built-in workloads.
package workloads

import (
	"context"

	"hpcsim/machine/platform"
	"hpcsim/sim/settings"
)

// A Kind is a workload that a scenario can name.
type Kind struct {
	Name    string
	Summary string
	// Read declares and reads the keys of the [workload] table.
	Read func(keys *settings.Table) Workload
	// UsesDPUs is true for a workload that runs on a PIM server, and false for one that needs a network.
	UsesDPUs bool
	// AlsoOnServers lets a workload for a network run on a PIM server too. Its Check then says what does not suit.
	AlsoOnServers bool
	// Ranks, if not nil, gives the size of a job that the scenario leaves open, or 0 to leave it to the machine.
	Ranks func(keys *settings.Table) int
	// UsesGPUs, if not nil, reports whether its ranks each drive a GPU. A node then has one for each GPU by default.
	UsesGPUs func(keys *settings.Table) bool

	// Columns are shown in the table, after the time.
	Columns []Column
	// Phases are metrics that add up to the time.
	Phases []string
	// Work names metrics that grow with the work of the whole job. Speed-ups go by the first that a run has; with none, the work is fixed.
	Work []string
	// WorkKeys are the keys of [workload] that change what is done, not how.
	// Runs that differ in one are not ranked against each other.
	WorkKeys []string
	// Explain, if not nil, gives a line or two about runs that did the same work.
	Explain func(runs []Run) []string
	// Summarise, if not nil, gives lines about all the runs of this kind in a sweep.
	Summarise func(runs []Run) []string
}

// Wants returns what the workload asks of its job, given its table.
func (k Kind) Wants(keys *settings.Table) (wants platform.Wants) {
	if k.Ranks != nil {
		wants.Ranks = k.Ranks(keys)
	}
	wants.GPUs = k.UsesGPUs != nil && k.UsesGPUs(keys)
	return wants
}

// A Workload is a Kind with its settings.
type Workload interface {
	// Check rejects settings that do not suit each other or the platform. It is
	// called before Run, and only if each key is valid on its own.
	Check(keys *settings.Table, p *platform.Platform)
	// Run simulates the workload and verifies its answer. A wrong answer is an error.
	Run(ctx context.Context, p *platform.Platform) (*Result, error)
}

// A Column shows a metric, or a detail that is text. The suffix of a metric's name gives its unit.
type Column struct {
	Header, Name string
	// Usual is a cell that says nothing new. A column of only those is left out.
	Usual string
}
