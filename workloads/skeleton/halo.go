package skeleton

import (
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/traffic"
)

type halo struct {
	size       sim.Bytes
	dimensions int
	periodic   bool

	// Check sets these.
	grid     []int
	faces    []sim.Bytes // by dimension
	exchange *traffic.Exchange
}

func readHalo(keys *settings.Table) *halo {
	const maxDimensions = 16
	return &halo{
		size:       settings.Size("size", "of a face in the base job; strong scaling shrinks it with the surface of a rank's block").Default(64 * sim.KiB).Read(keys),
		dimensions: settings.Int("dimensions", "of the grid of ranks, which is as even as possible").Default(3).AtLeast(1).AtMost(maxDimensions).Read(keys),
		periodic:   settings.Bool("periodic", "whether the grid wraps round").Default(true).Read(keys),
	}
}

func (h *halo) check(keys *settings.Table, _ *platform.Platform, s scaling) {
	h.grid, h.faces = traffic.EvenGrid(s.ranks, h.dimensions), make([]sim.Bytes, h.dimensions)
	base := traffic.EvenGrid(s.baseRanks, h.dimensions)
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
	h.exchange = traffic.NewExchange(h.grid, h.faces, h.periodic)
}

func (h *halo) memory(p *platform.Platform, _ int) sim.Bytes { return h.exchange.Memory(p) }

func (h *halo) start(int) performance {
	return performance{h.exchange.Run, func(r *phaseReport) { r.Grid, r.Faces = h.grid, h.faces }}
}
