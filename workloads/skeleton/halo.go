package skeleton

import (
	"fmt"
	"math"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/internal/grid"
)

type halo struct {
	direction
	size, cellSize sim.Bytes
	neighbours     string
	cells          []int
	depth          int

	// Check sets these.
	borders []grid.Border
	faces   []sim.Bytes // by dimension in use
}

// maxDiagonalDimensions gives a rank 80 neighbours.
const maxDiagonalDimensions = 4

func readHalo(keys *settings.Table) *halo {
	h := &halo{size: settings.Size("size", "bytes in a face of the base job; strong scaling shrinks it with the surface of a rank's block").Default(64 * sim.KiB).Read(keys)}
	h.dimensions = settings.Int("dimensions", "dimensions of the grid of ranks, which is as even as possible; by default workload.grid, if there is one").Default(3).AtLeast(1).AtMost(grid.MaxDimensions).Read(keys)
	h.grid.Periodic = settings.Bool("periodic", "whether the grid wraps round").Default(true).Read(keys)
	h.names = readAlong(keys, "the axes of workload.grid along which ranks are neighbours; by default all")
	h.neighbours = settings.Choice("neighbours", "the ranks that share a face, also those that share an edge, or all that touch", "faces", "edges", "corners").Default("faces").Read(keys)
	h.cells = settings.List(settings.Int("cells", "along each dimension of a rank's block in the base job, instead of `size`").AtLeast(1)).Read(keys)
	h.cellSize = settings.Size("cell_size", "bytes that are sent of each cell").Default(8).Read(keys)
	h.depth = settings.Int("depth", "layers of ghost cells").Default(1).AtLeast(1).Read(keys)
	return h
}

func (h *halo) check(keys *settings.Table, _ *platform.Platform, j *job) {
	if h.cells != nil && !keys.Given("dimensions") {
		h.dimensions = min(len(h.cells), grid.MaxDimensions)
	}
	if !h.fit(keys, j) || !h.checkCells(keys) || !h.checkDepth(keys, j) {
		return
	}
	crossed := map[string]int{"faces": 1, "edges": 2, "corners": len(h.along)}[h.neighbours]
	h.faces = make([]sim.Bytes, len(h.along))
	for _, offset := range h.grid.Offsets(h.along, crossed) {
		border, across := grid.Border{Offset: offset}, []int(nil)
		cells := 1.0
		for i, d := range h.along {
			if offset[d] != 0 {
				cells, across = cells*float64(h.depth), append(across, i)
			} else if h.cells != nil {
				cells *= float64(h.cells[i]) * h.length(j, d)
			}
		}
		if h.cells == nil {
			border.Size = scaleSize(keys, h.size, h.face(j, h.along[across[0]]), maxSize)
		} else {
			border.Size = scaleSize(keys, h.cellSize, math.Min(cells*h.elsewhere(j), math.MaxInt64), maxSize)
		}
		if h.borders = append(h.borders, border); len(across) == 1 {
			h.faces[across[0]] = border.Size
		}
	}
}

// elsewhere is how a block has shrunk along the dimensions that are not in use.
func (h *halo) elsewhere(j *job) float64 {
	share := j.share()
	for _, d := range h.along {
		share /= h.length(j, d)
	}
	return share
}

func (h *halo) checkCells(keys *settings.Table) bool {
	switch {
	case h.cells == nil && h.neighbours != "faces":
		keys.Reject("neighbours", "needs the shape of a block, from which the sizes of its edges follow", "give cells = [128, 128, 128] and cell_size in place of size")
	case h.cells == nil:
		keys.Unused("without `cells`", "cell_size", "depth")
		return true
	case keys.Given("size"):
		keys.Reject("size", "cannot be given with `cells`", "remove it, and give the bytes of one cell as cell_size")
	case len(h.cells) != len(h.along):
		keys.Reject("cells", fmt.Sprintf("has %d numbers, and the grid of ranks has %d dimensions", len(h.cells), len(h.along)), "give one for each, or name fewer axes in `along`")
	case h.neighbours != "faces" && len(h.along) > maxDiagonalDimensions:
		keys.Reject("neighbours", fmt.Sprintf("cannot be %q in more than %d dimensions", h.neighbours, maxDiagonalDimensions), `use "faces", or fewer dimensions`)
	default:
		return true
	}
	return false
}

func (h *halo) checkDepth(keys *settings.Table, j *job) bool {
	for i, cells := range h.cells {
		if d := h.along[i]; h.grid.Sides[d] > 1 && float64(cells)*h.length(j, d) < float64(h.depth)-1e-9 {
			keys.Reject(keys.FirstGiven("depth", "cells"), fmt.Sprintf("does not fit this job: a rank's block is %.3g cells long in dimension %d, which is less than the depth of %d",
				float64(cells)*h.length(j, d), i+1, h.depth), "use more cells, fewer ranks or a smaller depth")
			return false
		}
	}
	return true
}

func (h *halo) facesOf(rank int) []grid.Face { return h.grid.Around(rank, h.borders) }

func (h *halo) memory(p *platform.Platform, _ int) sim.Bytes {
	return grid.Memory(p, h.facesOf(p.Job.Ranks()/2))
}

func (h *halo) PacketHops(p *platform.Platform) float64 { return grid.PacketHops(p, h.facesOf) }

func (h *halo) Messages(p *platform.Platform) (all, dense float64) {
	return float64(p.Job.Ranks() * 2 * len(h.borders)), 0
}

func (h *halo) start(int) performance {
	return performance{
		run:   func(c *mpi.Comm, call int) { grid.Exchange(c, h.facesOf(c.Rank()), call) },
		begin: func(c *mpi.Comm, call int) func() { return grid.Begin(c, h.facesOf(c.Rank()), call).End },
		describe: func(r *phaseReport) {
			if r.Grid, r.Faces = h.sides(), h.faces; h.neighbours != "faces" {
				r.Neighbours = 2 * len(h.borders)
			}
		},
	}
}
