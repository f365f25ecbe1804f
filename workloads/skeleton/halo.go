package skeleton

import (
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/internal/grid"
)

type halo struct {
	size       sim.Bytes
	dimensions int
	periodic   bool

	// Check sets these.
	grid  []int
	faces []sim.Bytes // by dimension
}

func readHalo(keys *settings.Table) *halo {
	return &halo{
		size:       settings.Size("size", "bytes in a face of the base job; strong scaling shrinks it with the surface of a rank's block").Default(64 * sim.KiB).Read(keys),
		dimensions: settings.Int("dimensions", "dimensions of the grid of ranks, which is as even as possible").Default(3).AtLeast(1).AtMost(grid.MaxDimensions).Read(keys),
		periodic:   settings.Bool("periodic", "whether the grid wraps round").Default(true).Read(keys),
	}
}

func (h *halo) check(keys *settings.Table, _ *platform.Platform, s scaling) {
	h.grid, h.faces = grid.Even(s.ranks, h.dimensions), make([]sim.Bytes, h.dimensions)
	base := grid.Even(s.baseRanks, h.dimensions)
	for d, ranks := range h.grid {
		if ranks == 1 {
			continue
		}
		// A face is the volume of a block over its length.
		factor := 1.0
		if s.strong {
			factor = s.share() * float64(ranks) / float64(base[d])
		}
		h.faces[d] = scaleSize(keys, h.size, factor, maxSize)
	}
}

func (h *halo) facesOf(rank int) []grid.Face {
	return grid.Grid{Sides: h.grid, Periodic: h.periodic}.Faces(rank, h.faces)
}

func (h *halo) memory(p *platform.Platform, _ int) sim.Bytes {
	return grid.Memory(p, h.facesOf(p.Job.Ranks()/2))
}

func (h *halo) PacketHops(p *platform.Platform) float64 { return grid.PacketHops(p, h.facesOf) }

func (h *halo) Messages(p *platform.Platform) (all, dense float64) {
	return float64(p.Job.Ranks() * len(h.facesOf(p.Job.Ranks()/2))), 0
}

func (h *halo) start(int) performance {
	run := func(c *mpi.Comm, call int) { grid.Exchange(c, h.facesOf(c.Rank()), call) }
	return performance{run, func(r *phaseReport) { r.Grid, r.Faces = h.grid, h.faces }}
}
