package skeleton

import (
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

type phaseKind string

const (
	serialKind     phaseKind = "serial"
	parallelKind   phaseKind = "parallel"
	haloKind       phaseKind = "halo"
	collectiveKind phaseKind = "collective"
	checkpointKind phaseKind = "checkpoint"
	wavefrontKind  phaseKind = "wavefront"
	pipelineKind   phaseKind = "pipeline"
)

var phaseKinds = []phaseKind{serialKind, parallelKind, haloKind, collectiveKind, wavefrontKind, pipelineKind, checkpointKind}

func (k phaseKind) metric() string { return string(k) + "_s" }

// A phase is one table of the loop.
type phase struct {
	activity
	keys     *settings.Table
	name     string // its number, in a list
	kind     phaseKind
	every    int
	overlaps bool
	calls    int // in the whole run; Check sets it
}

// An activity is what a kind of phase does.
type activity interface {
	// check fits the settings to the job, and comes before the other methods.
	check(keys *settings.Table, p *platform.Platform, j *job)
	// memory estimates that of a job with only this phase.
	memory(p *platform.Platform, calls int) sim.Bytes
	start(calls int) performance
}

// A sender is an activity that uses the network.
type sender interface {
	// PacketHops estimates those of one call.
	PacketHops(p *platform.Platform) float64
	// Messages counts those of one call, and how many of them could move by node.
	Messages(p *platform.Platform) (all, dense float64)
}

// A computer is an activity that computes.
type computer interface{ computing() *compute }

// A pipelined activity cuts one call into pieces, which the ranks pass on to each other.
type pipelined interface{ pieces() int }

// A performance is an activity on one world.
type performance struct {
	// run does a rank's part of the call of that number, from 0.
	run func(c *mpi.Comm, call int)
	// begin is nil unless the activity can overlap others. It starts a call, and returns what ends it.
	begin func(c *mpi.Comm, call int) (end func())
	// prepare, unless it is nil, runs once on each rank before the loop.
	prepare func(c *mpi.Comm)
	// describe adds what is particular to the activity, once the run is over.
	describe func(*phaseReport)
}
