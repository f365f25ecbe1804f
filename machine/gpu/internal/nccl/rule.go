package nccl

import "math"

// A Generation of GPUs selects the rule's limits.
type Generation string

// The generations.
const (
	Volta  Generation = "volta"
	Ampere Generation = "ampere"
	Hopper Generation = "hopper"
)

// A Shape is what the rule knows of a communicator.
type Shape struct {
	Ranks, Nodes int
	// Rings are those that the search found. Each is used by two channels.
	Rings int
	// Inside and Between are what all rings together carry within a node and between nodes, in GB/s.
	Inside, Between float64
	Generation      Generation
	AMDHost         bool
	// Linked is false if the GPUs of a node talk through PCIe, and HasLL128 if that protocol is not safe on the path.
	Linked, HasLL128 bool
	// PluginLatency is what the network's plugin reports, in µs.
	PluginLatency float64
}

// A Choice is how one collective runs.
type Choice struct {
	Algorithm Algorithm
	Protocol  Protocol
	Channels  int
}

// The figures of the rule are those of NCCL 2.23.4, in µs and GB/s. They choose; they are not what anything takes here.
type hopTable struct{ base, link, pcie, network [Protocols]float64 }

var (
	ringHops = hopTable{[...]float64{6.6, 14, 8.4}, [...]float64{0.6, 1.9, 3.4}, [...]float64{1, 2.5, 5.7}, [...]float64{2.7, 4, 14}}
	treeHops = hopTable{[...]float64{6.8, 14, 8.4}, [...]float64{0.6, 1.25, 4}, [...]float64{1, 1.9, 4}, [...]float64{5, 8.5, 14}}
)

// limits are for one node, two, and more. All but that of LL are for one ring.
type limits struct {
	llInNode        float64
	ringLL128       float64
	tree, treeLL128 [3]float64
}

var limitsOf = map[Generation]limits{
	Volta:  {39, 20, [3]float64{26.5, 18.5, 10}, [3]float64{20, 20, 20}},
	Ampere: {87.7, 20, [3]float64{24, 23.6, 17.8}, [3]float64{20, 20, 20}},
	Hopper: {141, 36.7, [3]float64{38.7, 41.4, 36}, [3]float64{36.7, 36.7, 29}},
}

// treeTenths has a digit for each power of two from 64 B, which says how many tenths of its bandwidth a tree reaches. 0 is all.
var treeTenths = [Protocols]string{"00009877776544567890000", "00000988876666668999900", "99999998766555567877899"}

// Choose returns the algorithm and protocol that the rule expects to be fastest, among those allowed. Bytes are those of the whole vector.
func (s Shape) Choose(op Op, bytes int64, algorithms []Algorithm, protocols []Protocol) (best Choice) {
	least := math.Inf(1)
	for _, algorithm := range algorithms {
		for _, protocol := range protocols {
			if algorithm == Tree && op != Allreduce || protocol == LL128 && !s.HasLL128 && len(protocols) > 1 {
				continue
			}
			if expected := s.Expects(op, bytes, algorithm, protocol); expected < least {
				best, least = Choice{Algorithm: algorithm, Protocol: protocol}, expected
			}
		}
	}
	worthAChannel := [Protocols]int64{4 << 10, 5 << 10, 32 << 10}[best.Protocol]
	if best.Algorithm == Ring && best.Protocol == LL {
		worthAChannel *= int64(s.Ranks)
	}
	best.Channels = int(max(1, min(bytes/worthAChannel, int64(2*s.Rings))))
	return best
}

// Expects returns the rule's estimate in µs.
func (s Shape) Expects(op Op, bytes int64, algorithm Algorithm, p Protocol) float64 {
	if algorithm == Tree {
		return s.treeLatency(p) + float64(bytes)/1000/s.treeBandwidth(p, bytes)
	}
	return s.ringLatency(op, p, bytes) + float64(bytes)/1000/s.ringBandwidth(op, p)
}

func (s Shape) hops(table hopTable, p Protocol) (local, network float64) {
	if local, network = table.pcie[p], table.network[p]; s.Linked {
		local = table.link[p]
	}
	if s.Ranks == s.Nodes {
		network = treeHops.network[p]
	}
	if network += s.PluginLatency; p == Simple {
		network += s.PluginLatency
	}
	return local, network
}

func (s Shape) treeLatency(p Protocol) float64 {
	local, network := s.hops(treeHops, p)
	return treeHops.base[p] + 2*(float64(s.Ranks/s.Nodes-1)*local+float64(floorLog2(s.Nodes))*network)
}

func (s Shape) ringLatency(op Op, p Protocol, bytes int64) float64 {
	local, network := s.hops(ringHops, p)
	if op.isChain() {
		if s.Nodes > 1 {
			local = ringHops.network[p]
		}
		return ringHops.base[p] + float64(s.Ranks)*local
	} else if s.Nodes == 1 {
		return ringHops.base[p] + float64(op.steps(s.Ranks))*local
	}
	posting := 1.0
	if s.AMDHost {
		posting = 2
	}
	if p == Simple {
		posting *= 3
	}
	crossings := op.steps(s.Nodes)
	latency := ringHops.base[p] + float64(op.steps(s.Ranks)-crossings)*max(local, posting) + float64(crossings)*network
	switch {
	case op != Allreduce || p != Simple || bytes < int64(64*2*s.Rings*s.Ranks):
		return latency
	case s.Generation == Volta:
		return latency * 1.9
	}
	return latency * 1.4
}

func (s Shape) scale() int { return min(s.Nodes, 3) - 1 }

func (s Shape) llLimit() float64 {
	if s.AMDHost {
		return [3]float64{limitsOf[s.Generation].llInNode, 22.5, 19}[s.scale()]
	}
	return [3]float64{limitsOf[s.Generation].llInNode, 39, 20.4}[s.scale()]
}

func (s Shape) ringBandwidth(op Op, p Protocol) float64 {
	bus := min(s.Inside, s.Between)
	switch p {
	case LL:
		bus = min(bus/2, s.llLimit())
	case LL128:
		bus = min(bus*0.92, float64(s.Rings)*limitsOf[s.Generation].ringLL128)
	}
	if op.isChain() {
		return bus
	}
	return bus * float64(s.Ranks) / float64(op.steps(s.Ranks))
}

func (s Shape) treeBandwidth(p Protocol, bytes int64) float64 {
	limit, rings, bus := limitsOf[s.Generation], float64(s.Rings), min(s.Inside, s.Between)
	if s.Nodes == 2 { // each way between the two carries the data only once
		bus = min(s.Inside, 2*s.Between)
	}
	switch bus = min(bus*0.92, rings*limit.tree[s.scale()]); {
	case p == LL:
		bus = min(bus/3.8, s.llLimit())
	case p == LL128 && s.Nodes == 1:
		bus = min(bus*7/9, rings*limit.treeLL128[0])
	case p == LL128:
		bus = min(bus*120/128, rings*limit.treeLL128[s.scale()])
	}
	if s.Generation == Hopper || s.Nodes == 1 { // the search then gives one GPU all of a node's links in the tree
		bus *= 0.85
	}
	if size := floorLog2(int(bytes >> 6)); size >= 0 && size < len(treeTenths[p]) && treeTenths[p][size] != '0' {
		bus *= float64(treeTenths[p][size]-'0') / 10
	}
	return bus / 2
}

// chunk returns the most data that a channel sends in one step.
func (s Shape) chunk(op Op, c Choice, bytes int64) int64 {
	switch {
	case c.Protocol == LL:
		return 32 << 10
	case c.Protocol == Simple && c.Algorithm == Ring && !op.isChain():
		return 2 << 20
	case c.Protocol == Simple:
		return 512 << 10
	}
	chunk, perNode := int64(576_000), float64(s.Ranks)/float64(s.Nodes)
	depth := 1 + float64(floorLog2(s.Nodes)) + perNode/10
	// A tree wants many more chunks than it is deep.
	for _, want := range []struct{ chunks, above int64 }{{64, 128 << 10}, {16, 32 << 10}} {
		for c.Algorithm == Tree && chunk > want.above && float64(bytes/(int64(c.Channels)*chunk)) < depth*float64(want.chunks)/perNode {
			chunk /= 2
		}
	}
	return chunk
}
