package torus

import (
	"hpcsim/machine"
	"hpcsim/sim"
)

// Summary works out the figures of the torus. The bisection is the narrowest
// cut through the middle of one dimension; on an odd side its halves differ by a plane.
func (t *Torus) Summary() machine.Summary {
	var summary machine.Summary
	for _, dim := range t.dims {
		side := float64(dim.side)
		if dim.wraps {
			summary.Diameter += dim.side / 2
			summary.MeanHops += float64(dim.side*dim.side/4) / side
		} else {
			summary.Diameter += dim.side - 1
			summary.MeanHops += (side*side - 1) / (3 * side)
		}
	}
	_, summary.BisectionLinks = t.narrowestCut()
	summary.BisectionBandwidth = t.bandwidth * sim.Rate(summary.BisectionLinks)
	return summary
}

func (t *Torus) narrowestCut() (across dimension, links int) {
	across = t.dims[0]
	for _, dim := range t.dims {
		cut := t.nodes / dim.side
		if dim.wraps {
			cut *= 2
		}
		if dim.side > 1 && (links == 0 || cut < links) {
			across, links = dim, cut
		}
	}
	return across, links
}

// InFirstHalf says on which side of the bisection a node lies.
func (t *Torus) InFirstHalf(router int) bool {
	across, _ := t.narrowestCut()
	return across.coordinate(router) < across.side/2
}

// DistanceSums splits the sums by dimension, so it needs one histogram of coordinates for each.
func (t *Torus) DistanceSums(nodes []int) []int64 {
	sums := make([]int64, len(nodes))
	for _, dim := range t.dims {
		// Entry c covers the coordinates below c.
		count, total := make([]int64, dim.side+1), make([]int64, dim.side+1)
		for _, node := range nodes {
			c := dim.coordinate(node)
			count[c+1]++
			total[c+1] += int64(c)
		}
		for c := range dim.side {
			count[c+1] += count[c]
			total[c+1] += total[c]
		}
		above := func(from, to, origin int) int64 {
			return total[to] - total[from] - (count[to]-count[from])*int64(origin)
		}
		for i, node := range nodes {
			c, low, high := dim.coordinate(node), 0, dim.side
			if dim.wraps { // beyond low and high, the way round is shorter
				low, high = max(c-dim.side/2, 0), min(c+dim.side/2+1, dim.side)
			}
			sums[i] += above(0, low, c-dim.side) - above(low, c, c) + above(c, high, c) - above(high, dim.side, c+dim.side)
		}
	}
	return sums
}

// BlockDiameter reports whether distinct nodes fill a rectangular block, and its diameter.
func (t *Torus) BlockDiameter(nodes []int) (hops int, ok bool) {
	volume := 1
	for _, dim := range t.dims {
		low, high := dim.side, -1
		for _, node := range nodes {
			low, high = min(low, dim.coordinate(node)), max(high, dim.coordinate(node))
		}
		extent := high - low + 1
		volume *= extent
		if extent == dim.side && dim.wraps {
			hops += extent / 2
		} else {
			hops += extent - 1
		}
	}
	return hops, volume == len(nodes)
}
