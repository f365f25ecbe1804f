package aggregation

import (
	"cmp"
	"maps"
	"slices"

	"hpcsim/machine/mpi"
)

// aggregatorsPerBridge is ROMIO's default on the Blue Gene/Q, not counting the bridge's own rank.
const aggregatorsPerBridge = 16

// placeAggregators returns the aggregators' ranks, in the order of their domains.
func (d *driver) placeAggregators(c *mpi.Comm) []int {
	files := c.World().Storage()
	onNode := map[int][]int{}
	for rank := range c.Size() {
		onNode[c.NodeOf(rank)] = append(onNode[c.NodeOf(rank)], rank)
	}
	_, hasBridges := files.Bridge(c.NodeOf(0))
	_, hasPsets := files.Pset(c.NodeOf(0))
	switch {
	case hasBridges && d.bridgeRing:
		return ringsRoundBridges(c, onNode, d.aggregators)
	case hasPsets && d.aggregators == 0:
		return evenlyBehindBridges(c, onNode)
	}
	count := cmp.Or(d.aggregators, len(onNode))
	if d.aggregators == 0 && d.isCrays {
		count = d.stripeCount
	} else if d.aggregators == 0 && d.dealsStripes() {
		count = min(count, d.stripeCount)
	}
	if count = min(count, c.Size()); d.dealsStripes() {
		count = fitToStripes(count, d.stripeCount)
	}
	return evenlyOverNodes(c, onNode, count)
}

// fitToStripes lowers a count to a multiple or a divisor of the stripe count, so that each aggregator keeps to its own OSTs.
func fitToStripes(count, stripeCount int) int {
	for count%stripeCount != 0 && stripeCount%count != 0 {
		count--
	}
	return count
}

// evenlyOverNodes spaces aggregators over the nodes, and so over any bridges.
func evenlyOverNodes(c *mpi.Comm, onNode map[int][]int, count int) (ranks []int) {
	bridgeOf := map[int]int{}
	for node := range onNode {
		bridgeOf[node], _ = c.World().Storage().Bridge(node)
	}
	nodes := slices.SortedFunc(maps.Keys(onNode), func(a, b int) int { return cmp.Or(cmp.Compare(bridgeOf[a], bridgeOf[b]), cmp.Compare(a, b)) })
	// With more aggregators than nodes, go round again for each node's next rank.
	for turn := 0; len(ranks) < count; turn++ {
		wanted := min(count-len(ranks), len(nodes))
		for i := range wanted {
			ranks = append(ranks, onNode[nodes[i*len(nodes)/wanted]][turn])
		}
		nodes = slices.DeleteFunc(nodes, func(node int) bool { return len(onNode[node]) == turn+1 })
	}
	slices.Sort(ranks)
	return ranks
}

// ranksByBridge returns the rising ranks that use each bridge, by its node.
func ranksByBridge(c *mpi.Comm, onNode map[int][]int) map[int][]int {
	behind := map[int][]int{}
	for node, ranks := range onNode {
		bridge, _ := c.World().Storage().Bridge(node)
		behind[bridge] = append(behind[bridge], ranks...)
	}
	for _, ranks := range behind {
		slices.Sort(ranks)
	}
	return behind
}

// evenlyBehindBridges is the Blue Gene/Q's default: the bridges' own ranks, from the last bridge to the first, and then
// for each of them evenly spaced ones among the ranks that use it.
func evenlyBehindBridges(c *mpi.Comm, onNode map[int][]int) []int {
	behind, each := ranksByBridge(c, onNode), aggregatorsPerBridge
	for _, ranks := range behind {
		each = min(each, len(ranks))
	}
	var own, others []int
	for _, bridge := range slices.Backward(slices.Sorted(maps.Keys(behind))) {
		ranks, bridgesRank := behind[bridge], -1
		if onNode[bridge] != nil {
			bridgesRank = onNode[bridge][0]
			own = append(own, bridgesRank)
		}
		for i, step := 0, len(ranks)/each; i < each; i++ {
			if rank := ranks[i*step]; rank != bridgesRank {
				others = append(others, rank)
			} else if len(ranks)-1 > (each-1)*step {
				others = append(others, ranks[len(ranks)-1])
			}
		}
	}
	return append(own, others...)
}

// ringsRoundBridges takes the first rank of the nodes that are nearest to their bridges, equally many for each bridge.
// A bridge itself is left free, unless it is the only node that uses it.
func ringsRoundBridges(c *mpi.Comm, onNode map[int][]int, count int) (ranks []int) {
	type candidate struct {
		ringPlace
		rank int
	}
	var all []candidate
	nearerFirst := func(a, b candidate) int { return cmp.Or(cmp.Compare(a.ring, b.ring), cmp.Compare(a.rank, b.rank)) }
	takenFirst := func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.order(), b.order()), cmp.Compare(a.rank, b.rank))
	}
	for bridge, users := range ranksByBridge(c, onNode) {
		var served []candidate
		for _, rank := range users {
			if node := c.NodeOf(rank); onNode[node][0] == rank && (node != bridge || len(users) == len(onNode[node])) {
				served = append(served, candidate{placeInRings(c.World(), node, bridge, 0), rank})
			}
		}
		slices.SortFunc(served, takenFirst)
		for turn, next := range served {
			if next.turn = turn; count > 0 || turn < aggregatorsPerBridge {
				all = append(all, next)
			}
		}
	}
	if count > 0 && count < len(all) {
		slices.SortFunc(all, takenFirst)
		all = all[:count]
	}
	slices.SortFunc(all, nearerFirst)
	for _, chosen := range all {
		ranks = append(ranks, chosen.rank)
	}
	return ranks
}
