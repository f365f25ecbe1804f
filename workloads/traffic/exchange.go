package traffic

import (
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

// An Exchange is the halo workload's swap of faces, for use in other workloads.
type Exchange struct{ halo halo }

// EvenGrid arranges ranks in a grid whose sides are about equal.
func EvenGrid(ranks, dimensions int) []int {
	return evenGrid(ranks, slices.Repeat([]int{1}, dimensions))
}

// NewExchange takes the ranks along each dimension, and the size of the faces that are sent along each.
func NewExchange(grid []int, faces []sim.Bytes, periodic bool) *Exchange {
	return &Exchange{halo{grid: grid, sizes: faces, periodic: periodic}}
}

// Run makes a rank's exchange of that number. A wrong face ends the run.
func (e *Exchange) Run(c *mpi.Comm, call int) {
	faces, _ := e.halo.subdomain(c.Rank())
	exchange(c, faces, call)
}

// Memory estimates that of a job that runs the exchange.
func (e *Exchange) Memory(p *platform.Platform) sim.Bytes { return e.halo.Memory(p) }
