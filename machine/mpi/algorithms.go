package mpi

import (
	"slices"

	"hpcsim/machine/internal/schedule"
)

// A Collective is a kind of collective operation. The v forms count as their plain ones, and an exscan as a scan.
type Collective string

// The collectives.
const (
	OpBarrier   = Collective(schedule.Barrier)
	OpBcast     = Collective(schedule.Bcast)
	OpReduce    = Collective(schedule.Reduce)
	OpAllreduce = Collective(schedule.Allreduce)
	OpGather    = Collective(schedule.Gather)
	OpScatter   = Collective(schedule.Scatter)
	OpAllgather = Collective(schedule.Allgather)
	OpAlltoall  = Collective(schedule.Alltoall)
	OpScan      = Collective(schedule.Scan)

	OpReduceScatter = Collective(schedule.ReduceScatter)
)

// An Algorithm is a way to run a collective. Each is right for any number of ranks.
type Algorithm string

// The algorithms. [Collective.Algorithms] says which suit a collective.
const (
	Auto              = Algorithm("auto")
	Binomial          = Algorithm(schedule.Binomial)
	Bruck             = Algorithm(schedule.Bruck)
	Dissemination     = Algorithm(schedule.Dissemination)
	Hardware          = Algorithm("hardware")
	Linear            = Algorithm(schedule.Linear)
	NodeAware         = Algorithm(schedule.NodeAware)
	Pairwise          = Algorithm(schedule.Pairwise)
	Rabenseifner      = Algorithm(schedule.Rabenseifner)
	RecursiveDoubling = Algorithm(schedule.RecursiveDoubling)
	Ring              = Algorithm(schedule.Ring)
	ScatterAllgather  = Algorithm(schedule.ScatterAllgather)

	Binary           = Algorithm(schedule.Binary)
	Chain            = Algorithm(schedule.Chain)
	KNomial          = Algorithm(schedule.KNomial)
	NeighborExchange = Algorithm(schedule.NeighborExchange)
	Pipeline         = Algorithm(schedule.Pipeline)
	RecursiveHalving = Algorithm(schedule.RecursiveHalving)
	ReduceBcast      = Algorithm(schedule.ReduceBcast)
	Scattered        = Algorithm(schedule.Scattered)
	SegmentedRing    = Algorithm(schedule.SegmentedRing)
	SplitBinary      = Algorithm(schedule.SplitBinary)
)

// Algorithms returns the algorithms that can run the collective, sorted by name.
func (c Collective) Algorithms() (algorithms []Algorithm) {
	for _, flat := range schedule.Algorithms(schedule.Collective(c)) {
		algorithms = append(algorithms, Algorithm(flat))
	}
	if c.carriesOneValue() {
		algorithms = append(algorithms, Hardware)
	}
	slices.Sort(algorithms)
	return algorithms
}

// carriesOneValue reports whether all ranks' data can be merged on its way, as [Hardware] needs.
func (c Collective) carriesOneValue() bool {
	return c == OpBarrier || c == OpBcast || c == OpReduce || c == OpAllreduce
}

// Using returns a handle on the same communicator whose collectives run the given algorithm.
func (c *Comm) Using(algorithm Algorithm) *Comm {
	if algorithm == Auto {
		algorithm = ""
	}
	if algorithm == c.preferred {
		return c
	} else if c.using == nil || c.using.preferred != algorithm {
		c.using = &Comm{c.member, algorithm}
	}
	return c.using
}

func (c *Comm) automatic() *Comm { return c.Using(Auto) }
