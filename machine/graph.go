package machine

import (
	"iter"

	"gonum.org/v1/gonum/graph/encoding"
	"gonum.org/v1/gonum/graph/encoding/dot"
	"gonum.org/v1/gonum/graph/multi"
	"gonum.org/v1/gonum/graph/simple"

	"hpcsim/machine/internal/shortest"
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
	g := simple.NewWeightedDirectedGraph(0, 0)
	for router := range t.Routers() {
		g.AddNode(simple.Node(router))
	}
	for _, link := range AllLinks(t) {
		parallel, _ := g.Weight(int64(link.From), int64(link.To))
		g.SetWeightedEdge(g.NewWeightedEdge(simple.Node(link.From), simple.Node(link.To), parallel+float64(link.Cables)))
	}
	return g
}

// Measure finds the figures of a [Summary] on the graph, by a search
// from every router with nodes and a maximum flow between the halves. Its distances are
// those of the wiring, which a routing rule may exceed. The cost is quadratic.
func Measure(t Topology) Summary {
	t, _ = Ports(t)
	nodes, wiring := NodesByRouter(t), shortest.New(t.Routers(), t.Links())
	for id, link := range AllLinks(t) {
		wiring.Add(id, link.From, link.To)
	}
	var summary Summary
	for router, here := range nodes {
		if here == 0 {
			continue
		}
		for other, hops := range shortest.Distances[uint32](wiring, router) {
			if there := nodes[other]; there > 0 && hops != shortest.Unreachable[uint32]() {
				summary.Diameter = max(summary.Diameter, int(hops))
				summary.MeanHops += float64(int(hops) * here * there)
			}
		}
	}
	summary.MeanHops /= float64(t.Nodes()) * float64(t.Nodes())
	summary.BisectionLinks, summary.BisectionBandwidth = Bisection(t)
	return summary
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
