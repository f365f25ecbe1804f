package traffic

import (
	"fmt"
	"math"
	"math/rand/v2"

	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/internal/cost"
)

type patternName string

const (
	permutation   patternName = "permutation"
	incast        patternName = "incast"
	randomPairs   patternName = "random"
	shift         patternName = "shift"
	bisection     patternName = "bisection"
	allToAll      patternName = "all-to-all"
	uniform       patternName = "uniform"
	transpose     patternName = "transpose"
	bitComplement patternName = "bit-complement"
	bitReverse    patternName = "bit-reverse"
	shuffle       patternName = "shuffle"
	tornado       patternName = "tornado"
	neighbour     patternName = "neighbour"
	hotspot       patternName = "hotspot"
	nextGroup     patternName = "next-group"
)

// A flowPattern says who sends how much to whom. It numbers the nodes of a job from 0.
type flowPattern struct {
	name             patternName
	size, maxSize    sim.Bytes
	perNode, perPair int
	shift            int
	hotShare         float64

	// Check sets these. Partners is nil unless each node has one; a node that is its own sends nothing.
	nodes, senders int
	partners       []int
}

const maxFlows, maxPerPair = 1 << 24, 1 << 10

func readFlowPattern(keys *settings.Table) flowPattern {
	return flowPattern{
		name: settings.Choice("pattern", "who sends to whom, among the job's nodes", permutation, incast, randomPairs, shift, bisection, allToAll,
			uniform, transpose, bitComplement, bitReverse, shuffle, tornado, neighbour, hotspot, nextGroup).Default(permutation).Read(keys),
		size:     settings.Size("size", "bytes in each flow of a pattern; at a `load` the default is one packet, or 4 KiB without a packet size").Default(sim.MiB).Read(keys),
		maxSize:  settings.Size("max_size", "if given, sizes are drawn from `size` up to this, evenly on a log scale").Read(keys),
		perNode:  settings.Int("flows_per_node", "flows that each node sends, in the random pattern").Default(1).AtLeast(1).AtMost(maxFlows).Read(keys),
		perPair:  settings.Int("flows_per_pair", "flows side by side for each pair of a pattern; as many as `machine.interfaces` load them all").Default(1).AtLeast(1).AtMost(maxPerPair).Read(keys),
		shift:    settings.Int("shift", "how many nodes ahead each sends, in the shift pattern").Default(1).AtLeast(1).Read(keys),
		hotShare: settings.Number("hotspot_share", "share of the messages that go to the first node, in the hotspot pattern; the rest are uniform").Default(0.1).AtLeast(0).AtMost(1).Read(keys),
	}
}

// flowsEach returns how many flows a sender has in a batch.
func (f *flowPattern) flowsEach() int { return f.pairsEach() * f.perPair }

func (f *flowPattern) pairsEach() int {
	switch f.name {
	case randomPairs:
		return f.perNode
	case allToAll:
		return f.nodes - 1
	}
	return 1
}

func (f *flowPattern) check(keys *settings.Table, p *platform.Platform) {
	unusedUnless := func(name patternName, key string) {
		if f.name != name {
			keys.Unused("unless the pattern is "+string(name), key)
		}
	}
	unusedUnless(randomPairs, "flows_per_node")
	unusedUnless(shift, "shift")
	unusedUnless(hotspot, "hotspot_share")
	f.nodes = len(p.Job.Nodes())
	switch count := f.nodes * f.flowsEach(); {
	case f.nodes < 2:
		keys.Reject("pattern", "needs two nodes, and the job has one", "use a larger machine or job")
	case count > maxFlows:
		keys.Reject("pattern", fmt.Sprintf("makes %d flows, and the limit is %d", count, maxFlows), "use fewer nodes or flows")
	case f.name == shift && f.shift%f.nodes == 0:
		keys.Reject("shift", fmt.Sprintf("brings each of the %d nodes back to itself", f.nodes), fmt.Sprintf("use 1 to %d", f.nodes-1))
	case keys.Given("max_size") && (f.size == 0 || f.maxSize < f.size):
		keys.Reject("max_size", fmt.Sprintf("gives no range of sizes from %v", f.size), "make `size` above zero, and `max_size` at least as large")
	default:
		f.pair(keys, p)
	}
}

func (f *flowPattern) pair(keys *settings.Table, p *platform.Platform) {
	partnerOf := f.partnerRule(keys, p)
	if f.senders = f.nodes; partnerOf == nil {
		return
	}
	f.partners = make([]int, f.nodes)
	for i := range f.partners {
		if f.partners[i] = partnerOf(i); f.partners[i] == i {
			f.senders--
		}
	}
	if f.senders == 0 {
		keys.Reject("pattern", fmt.Sprintf("brings each of the %d nodes back to itself", f.nodes), "use a larger job, or another pattern")
	}
}

func (f *flowPattern) sends(node int) bool { return f.partners == nil || f.partners[node] != node }

// destination returns where a node's next message goes.
func (f *flowPattern) destination(from int, random *rand.Rand) int {
	if f.partners != nil {
		return f.partners[from]
	} else if f.name == hotspot && from != 0 && random.Float64() < f.hotShare {
		return 0
	}
	return (from + 1 + random.IntN(f.nodes-1)) % f.nodes
}

func (f *flowPattern) drawSize(random *rand.Rand) sim.Bytes {
	if f.maxSize <= f.size {
		return f.size
	}
	return sim.Bytes(float64(f.size) * math.Pow(float64(f.maxSize)/float64(f.size), random.Float64()))
}

func (f *flowPattern) meanSize() float64 {
	if f.maxSize <= f.size {
		return float64(f.size)
	}
	// Sizes are rounded down, by half a byte on average.
	return float64(f.maxSize-f.size)/math.Log(float64(f.maxSize)/float64(f.size)) - 0.5
}

// meanRouters estimates how many a message crosses.
func (f *flowPattern) meanRouters(p *platform.Platform) float64 {
	nodes, random := p.Job.Nodes(), sim.NewStream(0, "flow pairs", 0)
	ofAllNodes := cost.Mean(f.nodes, func(i int) float64 { return cost.Routers(p, nodes[i], nodes[f.destination(i, random)]) })
	return ofAllNodes * float64(f.nodes) / float64(f.senders)
}

// batch returns flows that all start at once.
func (f *flowPattern) batch(nodes []int, seed int64) (transfers []transfer) {
	pairs, sizes := sim.NewStream(seed, "flow pairs", 0), sim.NewStream(seed, "flow sizes", 0)
	cycle := pairs.Perm(f.nodes)
	for from := range f.nodes {
		if f.name == permutation {
			from = cycle[from]
		}
		for k := 0; k < f.pairsEach() && f.sends(from); k++ {
			to := (from + 1 + k) % f.nodes
			if f.name != allToAll {
				to = f.destination(from, pairs)
			}
			for range f.perPair {
				transfers = append(transfers, transfer{from: nodes[from], to: nodes[to], size: f.drawSize(sizes)})
			}
		}
	}
	return transfers
}
