package machine

import (
	"strconv"

	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// What a topology may offer beyond [Topology]. Spreader is in spread.go, and Multihomed in ports.go.

// A Grid is a topology whose nodes have coordinates. The last varies fastest in node numbers.
type Grid interface {
	// Dims returns the sides.
	Dims() []int
	// Coordinates appends those of a node to buffer.
	Coordinates(buffer []int, node int) []int
	// BlockDiameter reports whether distinct nodes fill a rectangular block, and its diameter.
	BlockDiameter(nodes []int) (hops int, ok bool)
}

// A Funnel is a topology whose routes to one node never part once they have
// met. The last link of a route is then the one that the most of them share.
type Funnel interface {
	// LastLink returns the last link of the route between two different nodes.
	LastLink(from, to int) flow.Link
	// Inflows covers each pair of different nodes of a list exactly once, by calls of visit with rising
	// indices into it. Two senders of one call share a last link to all its receivers or to none, and
	// senders of different calls never share one to the same receiver.
	Inflows(nodes []int, visit func(senders, receivers []int))
}

// A Hierarchy is a topology whose nodes have an address of several fields, such as group, chassis and slot.
type Hierarchy interface {
	// Address appends the fields of a node's router to buffer.
	Address(buffer []int, node int) []int
}

type computeNodeLister interface{ ComputeNodes() []int }

// ComputeNodes returns, in rising order, the nodes that a job can get. Those
// are all of them, unless the topology has a ComputeNodes method. The caller must not change them.
func ComputeNodes(t Topology) []int {
	if some, ok := t.(computeNodeLister); ok {
		return some.ComputeNodes()
	}
	nodes := make([]int, t.Nodes())
	for i := range nodes {
		nodes[i] = i
	}
	return nodes
}

type routerNamer interface{ RouterName(router int) string }

// RouterName returns what a user calls a router: its number, unless the topology has a RouterName
// method that gives a name.
func RouterName(t Topology, router int) string {
	if named, ok := t.(routerNamer); ok && named.RouterName(router) != "" {
		return named.RouterName(router)
	}
	return strconv.Itoa(router)
}

// A DistanceSummer adds up distances faster than by visiting every pair.
type DistanceSummer interface {
	// DistanceSums returns, for each of the nodes, the sum of its hops to all of them. Nodes may repeat.
	DistanceSums(nodes []int) []int64
}

// DistanceSums is [DistanceSummer] for any topology.
func DistanceSums(t Topology, nodes []int) []int64 {
	if summer, ok := t.(DistanceSummer); ok {
		return summer.DistanceSums(nodes)
	}
	counts, sumOf := map[int]int64{}, map[int]int64{}
	for _, node := range nodes {
		counts[node]++
	}
	for to := range counts {
		for from, count := range counts {
			sumOf[to] += count * int64(t.Hops(from, to))
		}
	}
	sums := make([]int64, len(nodes))
	for i, node := range nodes {
		sums[i] = sumOf[node]
	}
	return sums
}

// A Uniform topology has links of one bandwidth and takes only shortest routes, so a packet is timed without its route.
type Uniform interface {
	// UniformBandwidth returns the bandwidth of every link.
	UniformBandwidth() sim.Rate
}
