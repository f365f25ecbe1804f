package aggregation

import (
	"cmp"
	"maps"
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/sim"
)

// aggregatorsPerPset is ROMIO's default on the Blue Gene/Q.
const aggregatorsPerPset = 16

// placeAggregators spaces aggregators evenly over the nodes, and so over the
// bridges. By default there are 16 for each pset, or one for each OST of the
// file, or else one for each node; and never more than nodes.
func placeAggregators(c *mpi.Comm, count int) (ranks []int) {
	files := c.World().Storage()
	onNode, bridgeOf, psets := map[int][]int{}, map[int]int{}, map[int]bool{}
	for rank := range c.Size() {
		onNode[c.NodeOf(rank)] = append(onNode[c.NodeOf(rank)], rank)
	}
	for node := range onNode {
		bridgeOf[node], _ = files.Bridge(node)
		if pset, ok := files.Pset(node); ok {
			psets[pset] = true
		}
	}
	nodes := slices.SortedFunc(maps.Keys(onNode), func(a, b int) int { return cmp.Or(cmp.Compare(bridgeOf[a], bridgeOf[b]), cmp.Compare(a, b)) })
	if count == 0 {
		count = min(cmp.Or(aggregatorsPerPset*len(psets), files.StripeCount(), len(nodes)), len(nodes))
	}
	// With more aggregators than nodes, go round again for each node's next rank.
	for turn := 0; len(ranks) < count && len(nodes) > 0; turn++ {
		wanted := min(count-len(ranks), len(nodes))
		for i := range wanted {
			ranks = append(ranks, onNode[nodes[i*len(nodes)/wanted]][turn])
		}
		nodes = slices.DeleteFunc(nodes, func(node int) bool { return len(onNode[node]) == turn+1 })
	}
	slices.Sort(ranks)
	return ranks
}

// A callPlan is the exchange for one collective call.
type callPlan struct {
	windows [][]window // by domain, then by round
	shares  [][]share  // by rank, in the order of the rounds
	rounds  int
}

// A window is the range of the file that an aggregator handles in one round.
type window struct {
	Chunk
	shares   []share
	hasHoles bool
}

// A share is the part of a rank's chunk that lies in one window.
type share struct {
	Chunk
	rank, domain, round int
}

// newCallPlan aligns the domains to the file system's blocks, and leaves out windows without data.
func newCallPlan(chunks []Chunk, domains int, bufferSize, blockSize sim.Bytes) *callPlan {
	p := &callPlan{windows: make([][]window, domains), shares: make([][]share, len(chunks))}
	var ranks []int
	for rank, chunk := range chunks {
		if chunk.Size > 0 {
			ranks = append(ranks, rank)
		}
	}
	if ranks == nil {
		return p
	}
	slices.SortFunc(ranks, func(a, b int) int { return cmp.Compare(chunks[a].Offset, chunks[b].Offset) })
	unit := max(blockSize, 1)
	origin := chunks[ranks[0]].Offset / unit * unit
	units := (chunks[ranks[len(ranks)-1]].end() - origin + unit - 1) / unit
	domainSize := (units + sim.Bytes(domains) - 1) / sim.Bytes(domains) * unit

	var windowEnd sim.Bytes
	for _, rank := range ranks {
		for at := chunks[rank].Offset; at < chunks[rank].end(); {
			domain, inDomain := int((at-origin)/domainSize), (at-origin)%domainSize
			if at >= windowEnd {
				windowEnd = at + min(bufferSize-inDomain%bufferSize, domainSize-inDomain)
				p.windows[domain] = append(p.windows[domain], window{Chunk: Chunk{Offset: at}})
			}
			s := share{Chunk{at, min(chunks[rank].end(), windowEnd) - at}, rank, domain, len(p.windows[domain]) - 1}
			w := &p.windows[domain][s.round]
			w.hasHoles, w.Size, w.shares = w.hasHoles || at > w.end(), s.end()-w.Offset, append(w.shares, s)
			p.shares[rank], p.rounds, at = append(p.shares[rank], s), max(p.rounds, s.round+1), s.end()
		}
		slices.SortStableFunc(p.shares[rank], func(a, b share) int { return cmp.Compare(a.round, b.round) })
	}
	return p
}
