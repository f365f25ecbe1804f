package fattree

import (
	"hpcsim/machine"
	"hpcsim/sim"
)

// Summary works out the figures from the shape. The bisection parts the leaves. Nothing
// above them blocks, so it is the uplinks of the smaller half.
func (f *FatTree) Summary() machine.Summary {
	nodes, leaves := f.Nodes(), f.levels[0]
	summary := machine.Summary{Diameter: f.Hops(0, nodes-1), BisectionLinks: leaves.subtrees / 2 * leaves.uplinks}
	summary.BisectionBandwidth = f.config.LinkBandwidth * sim.Rate(summary.BisectionLinks)
	// A pair pays two hops for each level at which it is not in one subtree.
	for _, l := range f.levels {
		rest := nodes % l.span
		together := (nodes-rest)*l.span + rest*rest
		summary.MeanHops += 2 * (1 - float64(together)/float64(nodes*nodes))
	}
	return summary
}

// InFirstHalf says on which side of the bisection a leaf lies.
func (f *FatTree) InFirstHalf(router int) bool { return router < f.levels[0].subtrees/2 }

// DistanceSums returns, for each of the nodes, the sum of its hops to all of them.
func (f *FatTree) DistanceSums(nodes []int) []int64 {
	sums, inSubtree := make([]int64, len(nodes)), map[int]int{}
	for _, l := range f.levels {
		clear(inSubtree)
		for _, node := range nodes {
			inSubtree[node/l.span]++
		}
		for i, node := range nodes {
			sums[i] += 2 * int64(len(nodes)-inSubtree[node/l.span])
		}
	}
	return sums
}
