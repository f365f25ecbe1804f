package fattree

import (
	"hpcsim/machine"
	"hpcsim/sim"
)

// Summary works out the figures from the shape. The bisection parts the leaves, or the blocks of a tree that is wired by rail. Nothing
// above them blocks, so it is the uplinks of the smaller half.
func (f *FatTree) Summary() machine.Summary {
	used := f.Nodes() * f.config.Interfaces
	summary := machine.Summary{Diameter: 2 * f.turningLevel(0, f.lastSlot()), BisectionLinks: f.leavesInFirstHalf() * f.levels[0].uplinks}
	summary.BisectionBandwidth = f.config.LinkBandwidth * sim.Rate(summary.BisectionLinks)
	// A pair pays two hops for each level at which it is not in one subtree.
	for _, l := range f.levels {
		together := 0
		for subtree := range l.subtrees {
			inside := f.config.slotsUsed((subtree+1)*l.span) - f.config.slotsUsed(subtree*l.span)
			together += inside * inside
		}
		summary.MeanHops += 2 * (1 - float64(together)/float64(used*used))
	}
	return summary
}

// InFirstHalf says on which side of the bisection a leaf lies.
func (f *FatTree) InFirstHalf(router int) bool { return router < f.leavesInFirstHalf() }

func (f *FatTree) leavesInFirstHalf() int {
	block := f.config.leavesInBlock()
	return f.levels[0].subtrees / block / 2 * block
}

// DistanceSums returns, for each of the nodes, the sum of its hops to all of them.
func (f *FatTree) DistanceSums(nodes []int) []int64 {
	sums, inSubtree := make([]int64, len(nodes)), map[int]int{}
	for _, l := range f.levels {
		clear(inSubtree)
		for _, node := range nodes {
			inSubtree[f.slot(node, 0)/l.span]++
		}
		for i, node := range nodes {
			sums[i] += 2 * int64(len(nodes)-inSubtree[f.slot(node, 0)/l.span])
		}
	}
	return sums
}
