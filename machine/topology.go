package machine

import (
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
	// Nodes returns the number of nodes.
	Nodes() int
	// Routers returns the number of routers.
	Routers() int
	// RouterOf returns the router that a node is attached to.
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
	Class     string   // such as "A" or "blue"
}

// A Summary gives the figures by which topologies are compared.
type Summary struct {
	Diameter int
	// MeanHops is over all ordered pairs of nodes, each with itself included. Of a [Multihomed] topology it is over interfaces, as is Diameter.
	MeanHops float64
	// BisectionLinks and BisectionBandwidth count one direction.
	BisectionLinks     int
	BisectionBandwidth sim.Rate
}

// NodesByRouter returns how many nodes each router has. Of a [Multihomed] topology it counts the interfaces.
func NodesByRouter(t Topology) []int {
	t, _ = Ports(t)
	counts := make([]int, t.Routers())
	for node := range t.Nodes() {
		counts[t.RouterOf(node)]++
	}
	return counts
}
