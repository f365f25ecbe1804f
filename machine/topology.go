// Package machine holds what every networked machine offers: a topology with
// routes, the timing of transfers across it, and the placement of a job on it.
//
// A [Topology] and a [Job] never change, so runs may share them. A [Network] is
// the state of one run.
package machine

import (
	"strconv"

	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// MaxNodes and MaxRanks bound a machine and a job, well above any that exist.
const (
	MaxNodes = 1 << 22
	MaxRanks = 1 << 24
)

// A Topology is routers joined by links, with nodes attached to the routers.
// All three are numbered from 0. A router may have no node.
type Topology interface {
	// String describes the shape and the routing in a few words.
	String() string
	Nodes() int
	Routers() int
	RouterOf(node int) int
	// Links bounds the link numbers. Some below it may be unused.
	Links() int
	// Link describes a link, or returns false if the number is unused.
	Link(id flow.Link) (Link, bool)
	// Route appends to path the links of the fixed, minimal route between two nodes.
	Route(path []flow.Link, from, to int) []flow.Link
	// Hops returns the length of that route.
	Hops(from, to int) int
	// Summary works out the figures of the topology from its shape.
	Summary() Summary
	// InFirstHalf says on which side of the bisection a router with nodes lies. The
	// other routers lie wherever that makes the cut narrowest.
	InFirstHalf(router int) bool
}

// A Link is one direction of a cable, or of parallel cables that act as one.
type Link struct {
	From, To  int // routers
	Cables    int
	Bandwidth sim.Rate // of all its cables
	Class     string   // such as "A+"
}

// A Summary gives the figures by which topologies are compared.
type Summary struct {
	Diameter int
	// MeanHops is over all ordered pairs of nodes, each with itself included.
	MeanHops float64
	// BisectionLinks and BisectionBandwidth count one direction.
	BisectionLinks     int
	BisectionBandwidth sim.Rate
}

// A Grid is a topology whose nodes have coordinates. The last varies fastest in node numbers.
type Grid interface {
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

// ComputeNodes returns, in rising order, the nodes that a job can get. Those
// are all of them, unless the topology has a ComputeNodes method. The caller must not change them.
func ComputeNodes(t Topology) []int {
	if some, ok := t.(interface{ ComputeNodes() []int }); ok {
		return some.ComputeNodes()
	}
	nodes := make([]int, t.Nodes())
	for i := range nodes {
		nodes[i] = i
	}
	return nodes
}

// RouterName returns what a user calls a router: its number, unless the topology has a SwitchName method that gives a name.
func RouterName(t Topology, router int) string {
	if named, ok := t.(interface{ SwitchName(router int) string }); ok && named.SwitchName(router) != "" {
		return named.SwitchName(router)
	}
	return strconv.Itoa(router)
}

// NodesByRouter returns how many nodes each router has.
func NodesByRouter(t Topology) []int {
	counts := make([]int, t.Routers())
	for node := range t.Nodes() {
		counts[t.RouterOf(node)]++
	}
	return counts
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
	UniformBandwidth() sim.Rate
}
