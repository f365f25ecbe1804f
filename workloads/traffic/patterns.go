package traffic

import (
	"fmt"
	"math"

	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A flowPattern generates flows among the nodes of a job, all starting at once.
type flowPattern struct {
	name          string
	size, maxSize sim.Bytes
	perNode       int
	shift         int
}

const maxFlows = 1 << 24

func readFlowPattern(keys *settings.Table) flowPattern {
	return flowPattern{
		name: settings.Choice("pattern", "who sends to whom, among the job's nodes",
			"permutation", "incast", "random", "shift", "bisection", "all-to-all").Default("permutation").Read(keys),
		size:    settings.Size("size", "bytes in each flow of a pattern").Default(sim.MiB).Read(keys),
		maxSize: settings.Size("max_size", "if given, sizes are drawn from `size` up to this, evenly on a log scale").Read(keys),
		perNode: settings.Int("flows_per_node", "flows that each node sends, in the random pattern").Default(1).AtLeast(1).AtMost(maxFlows).Read(keys),
		shift:   settings.Int("shift", "how many nodes ahead each sends, in the shift pattern").Default(1).AtLeast(1).Read(keys),
	}
}

// count returns about how many flows there are.
func (f flowPattern) count(nodes int) int {
	switch f.name {
	case "random":
		return nodes * f.perNode
	case "all-to-all":
		return nodes * max(nodes-1, 1)
	}
	return nodes
}

func (f flowPattern) check(keys *settings.Table, nodes int) {
	if f.name != "random" {
		keys.Unused("unless the pattern is random", "flows_per_node")
	}
	if f.name != "shift" {
		keys.Unused("unless the pattern is shift", "shift")
	}
	switch count := f.count(nodes); {
	case nodes < 2:
		keys.Reject("pattern", "needs two nodes, and the job has one", "use a larger machine or job")
	case count > maxFlows:
		keys.Reject("pattern", fmt.Sprintf("makes %d flows, and the limit is %d", count, maxFlows), "use fewer nodes or flows")
	case f.name == "shift" && f.shift%nodes == 0:
		keys.Reject("shift", fmt.Sprintf("brings each of the %d nodes back to itself", nodes), fmt.Sprintf("use 1 to %d", nodes-1))
	case keys.Given("max_size") && (f.size == 0 || f.maxSize < f.size):
		keys.Reject("max_size", fmt.Sprintf("gives no range of sizes from %v", f.size), "make `size` above zero, and `max_size` at least as large")
	}
}

func (f flowPattern) generate(nodes []int, seed int64) (transfers []transfer) {
	n, pairs, sizes := len(nodes), sim.NewStream(seed, "flow pairs", 0), sim.NewStream(seed, "flow sizes", 0)
	add := func(from, to int) {
		size := f.size
		if f.maxSize > f.size {
			size = sim.Bytes(float64(f.size) * math.Pow(float64(f.maxSize)/float64(f.size), sizes.Float64()))
		}
		transfers = append(transfers, transfer{from: nodes[from], to: nodes[to%n], size: size})
	}
	cycle := pairs.Perm(n) // one cycle, so that no node sends to itself
	for i := range n {
		switch f.name {
		case "permutation":
			add(cycle[i], cycle[(i+1)%n])
		case "incast":
			if i > 0 {
				add(i, 0)
			}
		case "random":
			for range f.perNode {
				add(i, i+1+pairs.IntN(n-1))
			}
		case "shift":
			add(i, i+f.shift%n)
		case "bisection":
			add(i, i+n/2)
		case "all-to-all":
			for ahead := 1; ahead < n; ahead++ {
				add(i, i+ahead)
			}
		}
	}
	return transfers
}
