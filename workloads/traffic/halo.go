package traffic

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hpcsim/internal/base/private"
	"hpcsim/machine"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/grid"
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
	compute    sim.Time
	borders    []grid.Border // of every rank, from Check on

	domain         []int
	bytesPerCell   sim.Bytes
	computePerCell sim.Time
}

const (
	maxCells = 1e18
	maxFace  = 1e15
)

func readHalo(keys *settings.Table) workloads.Workload {
	return &halo{
		grid:           settings.List(settings.Int("grid", "ranks along each dimension, the last varying fastest; by default as even as possible").AtLeast(1).AtMost(machine.MaxRanks)).Read(keys),
		periodic:       settings.Bool("periodic", "whether the grid wraps round").Default(true).Read(keys),
		iterations:     settings.Int("iterations", "how often the ranks compute and then exchange").Default(1).AtLeast(1).AtMost(maxIterations).Read(keys),
		size:           settings.Size("size", "bytes in a face").Default(64 * sim.KiB).Read(keys),
		compute:        settings.Duration("compute", "time that each rank computes in an iteration").Default(0).Read(keys),
		domain:         settings.List(settings.Int("domain", "cells along each dimension, for strong scaling; faces and compute then follow from it").AtLeast(1)).Read(keys),
		bytesPerCell:   settings.Size("bytes_per_cell", "bytes that each cell of a face sends, with `domain`").Default(8).Read(keys),
		computePerCell: settings.Duration("compute_per_cell", "time to compute a cell in an iteration, with `domain`").Default(0).Read(keys),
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
	if len(h.grid) > grid.MaxDimensions || len(h.domain) > grid.MaxDimensions {
		keys.Reject(keys.FirstGiven("grid", "domain"), "has too many dimensions", fmt.Sprintf("use at most %d", grid.MaxDimensions))
		return
	}
	if h.grid == nil && h.domain == nil {
		h.grid = grid.Even(ranks, 3)
	} else if h.grid == nil {
		h.grid = grid.Over(ranks, h.domain)
	}
	h.borders = grid.Grid{Sides: h.grid}.Faces(h.size)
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

// subdomain returns a rank's faces and its compute time.
func (h *halo) subdomain(rank int) (faces []grid.Face, compute sim.Time) {
	g := grid.Grid{Sides: h.grid, Periodic: h.periodic}
	if h.domain == nil {
		return g.Around(rank, h.borders), h.compute
	}
	extents, cells := make([]int, len(h.grid)), 1
	for d, at := range g.Place(rank) {
		extents[d] = (h.domain[d] + h.grid[d] - 1 - at) / h.grid[d]
		cells *= extents[d]
	}
	borders := slices.Clone(h.borders)
	for i, b := range borders {
		borders[i].Size = h.bytesPerCell * sim.Bytes(cells/extents[slices.Index(b.Offset, 1)])
	}
	return g.Around(rank, borders), h.computePerCell.Times(cells)
}

func (h *halo) Memory(p *platform.Platform) sim.Bytes {
	faces, _ := h.subdomain(p.Job.Ranks() / 2)
	return grid.Memory(p, faces)
}

func (h *halo) PacketHops(p *platform.Platform) float64 {
	return float64(h.iterations) * grid.PacketHops(p, func(rank int) []grid.Face { faces, _ := h.subdomain(rank); return faces })
}

func (h *halo) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	world := p.NewWorld()
	var longestCompute sim.Time
	var borders, hops int
	err := world.Run(ctx, func(c *mpi.Comm) {
		faces, compute := h.subdomain(c.Rank())
		var computed sim.Time
		for iteration := range h.iterations {
			began := c.Now()
			c.Compute(compute)
			computed += c.Now() - began
			if iteration == 0 || private.Of(p.Faults).MayReroute() {
				for _, f := range faces {
					borders, hops = borders+1, hops+private.Of(world).Hops(c.Rank(), f.Neighbour, f.Size())
				}
			}
			grid.Exchange(c, faces, iteration)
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
	result.RecordDefault(workloads.Default{Key: "workload.grid", Value: strings.ReplaceAll(fmt.Sprint(h.grid), " ", ", "), Scales: true})
	return result, nil
}
