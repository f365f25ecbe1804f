package machine

import (
	"cmp"
	"iter"
	"math"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/encoding"
	"gonum.org/v1/gonum/graph/encoding/dot"
	"gonum.org/v1/gonum/graph/multi"
	"gonum.org/v1/gonum/graph/network"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/traverse"

	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// AllLinks yields the links of a topology with their numbers.
func AllLinks(t Topology) iter.Seq2[flow.Link, Link] {
	return func(yield func(flow.Link, Link) bool) {
		for id := range flow.Link(t.Links()) {
			if link, ok := t.Link(id); ok && !yield(id, link) {
				return
			}
		}
	}
}

// Graph returns the wiring as a gonum graph. Its vertices are the routers, and
// an edge's weight is the number of cables. It owes nothing to the routing.
func Graph(t Topology) *simple.WeightedDirectedGraph {
	return weighted(t, func(link Link) float64 { return float64(link.Cables) })
}

func weighted(t Topology, weight func(Link) float64) *simple.WeightedDirectedGraph {
	g := simple.NewWeightedDirectedGraph(0, 0)
	for router := range t.Routers() {
		g.AddNode(simple.Node(router))
	}
	for _, link := range AllLinks(t) {
		parallel, _ := g.Weight(int64(link.From), int64(link.To))
		g.SetWeightedEdge(g.NewWeightedEdge(simple.Node(link.From), simple.Node(link.To), parallel+weight(link)))
	}
	return g
}

// Measure finds the figures of [Topology.Summary] on the graph, by a search
// from every router with nodes and a maximum flow between the halves. Its distances are
// those of the wiring, which a routing rule may exceed. The cost is quadratic.
func Measure(t Topology) Summary {
	g, nodes := Graph(t), NodesByRouter(t)
	var summary Summary
	for router, here := range nodes {
		if here == 0 {
			continue
		}
		new(traverse.BreadthFirst).Walk(g, simple.Node(router), func(other graph.Node, depth int) bool {
			if there := nodes[other.ID()]; there > 0 {
				summary.Diameter = max(summary.Diameter, depth)
				summary.MeanHops += float64(depth * here * there)
			}
			return false
		})
	}
	summary.MeanHops /= float64(t.Nodes()) * float64(t.Nodes())
	summary.BisectionLinks, summary.BisectionBandwidth = Bisection(t)
	return summary
}

// Bisection finds the fewest cables, and the least bandwidth, that part the nodes of one half from those of the other.
func Bisection(t Topology) (cables int, bandwidth sim.Rate) {
	// Whole numbers add up alike in any order, and gonum's varies.
	whole := func(link Link) float64 { return math.Ceil(float64(link.Bandwidth)) }
	// A link without a limit gets more than all the others have together, so a cut avoids it if any can.
	limited := 0.0
	for _, link := range AllLinks(t) {
		limited += whole(link)
	}
	unlimited := 2*limited + 1
	cut := maxFlow(t, func(link Link) float64 { return cmp.Or(whole(link), unlimited) })
	if cut <= limited {
		bandwidth = sim.Rate(cut)
	}
	return int(maxFlow(t, func(link Link) float64 { return float64(link.Cables) })), bandwidth
}

func maxFlow(t Topology, capacity func(Link) float64) float64 {
	const ample = 1e300
	g := weighted(t, capacity)
	source, sink := simple.Node(t.Routers()), simple.Node(t.Routers()+1)
	g.AddNode(source)
	g.AddNode(sink)
	for router, nodes := range NodesByRouter(t) {
		if nodes > 0 && t.InFirstHalf(router) {
			g.SetWeightedEdge(g.NewWeightedEdge(source, simple.Node(router), ample))
		} else if nodes > 0 {
			g.SetWeightedEdge(g.NewWeightedEdge(simple.Node(router), sink, ample))
		}
	}
	return network.MaxFlowDinic(g, source, sink, 1e-9)
}

type cable struct {
	multi.Line
	class string
}

func (c cable) Attributes() []encoding.Attribute {
	return []encoding.Attribute{{Key: "label", Value: c.class}}
}

// DOT returns the routers and cables in Graphviz's language, an edge for each cable.
func DOT(t Topology) ([]byte, error) {
	g := multi.NewUndirectedGraph()
	for router := range t.Routers() {
		g.AddNode(multi.Node(router))
	}
	var id int64
	for _, link := range AllLinks(t) {
		if link.From > link.To {
			continue // the other direction of a cable
		}
		for range link.Cables {
			g.SetLine(cable{multi.Line{F: multi.Node(link.From), T: multi.Node(link.To), UID: id}, link.Class})
			id++
		}
	}
	return dot.MarshalMulti(g, "machine", "", "  ")
}
