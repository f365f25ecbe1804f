// Package mpiio is what the workload that runs users' programs asks of the one that models MPI-IO and TAPIOCA.
package mpiio

import (
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// Hints are the entries of an MPI_Info.
type Hints map[string]string

// An Extent is a run of a file's bytes. Those of a call may overlap, and may lie past the end of the file.
type Extent struct{ Offset, Size sim.Bytes }

// A Strategy is one of package aggregation.
type Strategy interface{ Name() string }

// ReadSettings reads the keys, which may name extra strategies. Package aggregation sets it, and so need not export it.
var ReadSettings func(keys *settings.Table, extra []Strategy) Settings

// Settings are the keys of a scenario that override a program's hints.
type Settings interface {
	Check(keys *settings.Table, p *platform.Platform)
	// Start returns the library of one run.
	Start(p *platform.Platform) Library
}

// A Library spends the time that a program's files take.
type Library interface {
	// Open is collective. The name is that of a file on the simulated storage.
	Open(c *mpi.Comm, name string, hints Hints) File
	// Describe adds how the collective calls were carried out.
	Describe(result *workloads.Result)
}

// A File is one rank's handle. SetHints, Collective, Sync and Close are collective.
type File interface {
	SetHints(Hints)
	// Hints returns those in effect.
	Hints() Hints
	Collective(storage.Direction, []Extent)
	// Independent may leave the access under way. It returns nil if it is complete.
	Independent(storage.Direction, []Extent) *mpi.Request
	Sync()
	Close()
}
