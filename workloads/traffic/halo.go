package traffic

import (
	"context"
	"fmt"
	"slices"

	"hpcsim/machine"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// Halo returns the workload in which a grid of ranks computes and then swaps faces with its neighbours.
func Halo() workloads.Kind {
	return workloads.Kind{
		Name: "halo", Summary: "a grid of ranks that computes and swaps faces with its neighbours",
		Read: readHalo,
		Columns: []workloads.Column{
			{Header: "compute", Name: "compute_s"}, {Header: "exchange", Name: "exchange_s"},
			{Header: "mean hops", Name: "mean_hops"}, {Header: "limit", Name: "limit"},
		},
		Phases: []string{"compute_s", "exchange_s"}, Work: []string{"cells", "ranks"},
		WorkKeys: []string{"size", "iterations", "compute", "domain", "compute_per_cell", "bytes_per_cell", "periodic"},
	}
}

type halo struct {
	grid       []int
	periodic   bool
	iterations int
	size       sim.Bytes
	sizes      []sim.Bytes // by dimension, in place of size
	compute    sim.Time

	domain         []int
	bytesPerCell   sim.Bytes
	computePerCell sim.Time
}

const (
	maxGridDims = 16
	maxCells    = 1e18
	maxFace     = 1e15
)

func readHalo(keys *settings.Table) workloads.Workload {
	return &halo{
		grid:           settings.List(settings.Int("grid", "ranks along each dimension, the last varying fastest; by default as even as possible").AtLeast(1).AtMost(machine.MaxRanks)).Read(keys),
		periodic:       settings.Bool("periodic", "whether the grid wraps round").Default(true).Read(keys),
		iterations:     settings.Int("iterations", "of computing and then exchanging").Default(1).AtLeast(1).AtMost(maxIterations).Read(keys),
		size:           settings.Size("size", "of a face").Default(64 * sim.KiB).Read(keys),
		compute:        settings.Duration("compute", "on each rank in each iteration").Default(0).Read(keys),
		domain:         settings.List(settings.Int("domain", "cells along each dimension, for strong scaling; faces and compute then follow from it").AtLeast(1)).Read(keys),
		bytesPerCell:   settings.Size("bytes_per_cell", "on a face, with `domain`").Default(8).Read(keys),
		computePerCell: settings.Duration("compute_per_cell", "in each iteration, with `domain`").Default(0).Read(keys),
	}
}

func product(sides []int) float64 {
	total := 1.0
	for _, side := range sides {
		total *= float64(side)
	}
	return total
}

func (h *halo) Check(keys *settings.Table, p *platform.Platform) {
	ranks := p.Job.Ranks()
	if len(h.grid) > maxGridDims || len(h.domain) > maxGridDims {
		keys.Reject(keys.FirstGiven("grid", "domain"), "has too many dimensions", fmt.Sprintf("use at most %d", maxGridDims))
		return
	}
	if h.grid == nil {
		h.grid = evenGrid(ranks, h.domain)
	}
	if needed := product(h.grid); needed != float64(ranks) {
		keys.Reject("grid", fmt.Sprintf("has %.0f ranks, and the job has %d", needed, ranks),
			fmt.Sprintf("set job.ranks = %.0f, or leave `grid` out to get one that fits", needed))
	}
	if h.domain == nil {
		keys.Unused("without `domain`", "bytes_per_cell", "compute_per_cell")
		return
	}
	if name := keys.FirstGiven("size", "compute"); keys.Given(name) {
		keys.Reject(name, "cannot be used with `domain`, from which it follows", "use bytes_per_cell and compute_per_cell")
	}
	switch {
	case len(h.domain) != len(h.grid):
		keys.Reject("domain", fmt.Sprintf("has %d dimensions, and `grid` has %d", len(h.domain), len(h.grid)), "give both the same number")
	case product(h.domain) > maxCells || product(h.domain)/float64(slices.Min(h.domain))*float64(h.bytesPerCell) > maxFace:
		keys.Reject("domain", "is too large", "use at most 1e18 cells, and 1e15 bytes on a face")
	default:
		for d, cells := range h.domain {
			if cells < h.grid[d] {
				keys.Reject("domain", fmt.Sprintf("has %d cells along a dimension with %d ranks", cells, h.grid[d]), "use more cells, fewer ranks or another `grid`")
			}
		}
	}
}

// evenGrid gives each prime factor of ranks, largest first, to the dimension with the most cells a rank.
func evenGrid(ranks int, domain []int) []int {
	if domain == nil {
		domain = []int{1, 1, 1}
	}
	var primes []int
	for prime := 2; ranks > 1; prime++ {
		for ; ranks%prime == 0; ranks /= prime {
			primes = append(primes, prime)
		}
	}
	grid := slices.Repeat([]int{1}, len(domain))
	for _, prime := range slices.Backward(primes) {
		longest := 0
		for d := range grid {
			if float64(domain[d])/float64(grid[d]) > float64(domain[longest])/float64(grid[longest]) {
				longest = d
			}
		}
		grid[longest] *= prime
	}
	return grid
}

// A face is a border with a neighbour. Sides are numbered 2d and 2d+1 for going down and up dimension d.
type face struct {
	neighbour, side int
	size            sim.Bytes
}

// subdomain returns a rank's faces and its compute time.
func (h *halo) subdomain(rank int) (faces []face, compute sim.Time) {
	at, extent, cells := make([]int, len(h.grid)), make([]int, len(h.grid)), 1
	for d, rest := len(at)-1, rank; d >= 0; d-- {
		at[d], rest = rest%h.grid[d], rest/h.grid[d]
		if h.domain != nil {
			extent[d] = (h.domain[d] + h.grid[d] - 1 - at[d]) / h.grid[d]
			cells *= extent[d]
		}
	}
	stride := int(product(h.grid))
	for d, ranks := range h.grid {
		stride /= ranks
		size := h.size
		if h.domain != nil {
			size = h.bytesPerCell * sim.Bytes(cells/extent[d])
		} else if h.sizes != nil {
			size = h.sizes[d]
		}
		for up := range 2 {
			next := at[d] + 2*up - 1
			if wrapped := (next + ranks) % ranks; ranks > 1 && (h.periodic || wrapped == next) {
				faces = append(faces, face{rank + (wrapped-at[d])*stride, 2*d + up, size})
			}
		}
	}
	return faces, h.compute.Add(h.computePerCell.Times(cells))
}

type stamp struct{ rank, iteration int }

func exchange(c *mpi.Comm, faces []face, iteration int) {
	incoming, all := make([]*mpi.Pending[mpi.Sized[stamp]], len(faces)), make([]*mpi.Request, 0, 2*len(faces))
	for i, f := range faces {
		incoming[i] = mpi.Irecv[mpi.Sized[stamp]](c, f.neighbour, f.side^1)
		all = append(all, &incoming[i].Request)
	}
	for _, f := range faces {
		all = append(all, mpi.Isend(c, f.neighbour, f.side, mpi.Sized[stamp]{Value: stamp{c.Rank(), iteration}, Size: f.size}))
	}
	mpi.WaitAll(all...)
	for i, f := range faces {
		if got, _ := incoming[i].Wait(); got.Value != (stamp{f.neighbour, iteration}) || got.Size != f.size {
			c.Abort(workloads.WrongAnswer("in iteration %d the face from rank %d was %+v", iteration, f.neighbour, got))
		}
	}
}

func (h *halo) Memory(p *platform.Platform) sim.Bytes {
	const deeperStack, perFace, nearby = 2400, 400, 0.1
	faces, _ := h.subdomain(p.Job.Ranks() / 2)
	flows, reach := 0, nearby
	for _, f := range faces {
		if f.size > p.Spec.PacketSize {
			flows += p.Job.Ranks()
		}
	}
	if len(faces) > 0 && p.Topology.Hops(p.Job.NodeOf(p.Job.Ranks()/2), p.Job.NodeOf(faces[len(faces)-1].neighbour)) > 2 {
		reach = 1
	}
	return workloads.MemoryOfJob(p, deeperStack+perFace*sim.Bytes(len(faces))) + workloads.MemoryOfFlows(p, float64(flows), reach)
}

func (h *halo) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	world := p.NewWorld()
	var longestCompute sim.Time
	var borders, hops int
	err := world.Run(ctx, func(c *mpi.Comm) {
		faces, compute := h.subdomain(c.Rank())
		var computed sim.Time
		for _, f := range faces {
			borders, hops = borders+1, hops+p.Topology.Hops(c.NodeOf(c.Rank()), c.NodeOf(f.neighbour))
		}
		for iteration := range h.iterations {
			began := c.Now()
			c.Compute(compute)
			computed += c.Now() - began
			exchange(c, faces, iteration)
		}
		longestCompute = max(longestCompute, computed)
	})
	if err != nil {
		return nil, err
	}
	result := workloads.NewResult(world.Elapsed(), "every face came from the right neighbour in the right iteration")
	result.Metrics["compute_s"], result.Metrics["exchange_s"] = longestCompute.Seconds(), (world.Elapsed() - longestCompute).Seconds()
	result.Metrics["mean_hops"] = float64(hops) / float64(max(borders, 1))
	if h.domain != nil {
		result.Metrics["cells"] = product(h.domain)
	}
	result.SetLimit(world.Network(), world.Elapsed())
	if longestCompute > world.Elapsed()/2 {
		result.NameLimit("compute", "compute")
	}
	workloads.SetDetail(result, "grid", h.grid)
	return result, nil
}
