// Package edgelist is a network of any shape, given as a list of its cables.
//
// The routers with nodes come first, and the switches, which have none, after
// them. Routes are shortest paths, and do not depend on the order of the list.
package edgelist

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"

	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A Graph is a [machine.Topology] and a [machine.Spreader].
type Graph struct {
	vertices       []vertex // by router
	hosts          int      // the routers that have nodes
	nodesPerRouter int
	routing        routing

	links  []machine.Link // by the router that they leave, then by the one that they reach
	wiring wiring
	first  []int // of each router's links

	// Distances and the summary are found when they are first needed, since a small job needs few.
	distances []distances // by router
	summarise sync.Once
	summary   machine.Summary
}

// An edge is both directions of some parallel cables.
type edge struct {
	a, b      int
	cables    int
	bandwidth sim.Rate // of each
}

func newGraph(edges []edge, vertices []vertex, hosts, nodesPerRouter int, r routing) *Graph {
	routers := len(vertices)
	g := &Graph{
		vertices: vertices, hosts: hosts, nodesPerRouter: nodesPerRouter, routing: r,
		wiring: make(wiring, routers), first: make([]int, routers), distances: make([]distances, routers),
	}
	for _, e := range edges {
		link := machine.Link{From: e.a, To: e.b, Cables: e.cables, Bandwidth: e.bandwidth * sim.Rate(e.cables), Class: "listed"}
		back := link
		back.From, back.To = e.b, e.a
		g.links = append(g.links, link, back)
	}
	slices.SortFunc(g.links, func(a, b machine.Link) int { return cmp.Or(a.From-b.From, a.To-b.To) })
	for id, link := range g.links {
		if g.wiring[link.From] == nil {
			g.first[link.From] = id
		}
		g.wiring[link.From] = append(g.wiring[link.From], graph.Node(simple.Node(link.To)))
	}
	return g
}

func (g *Graph) String() string {
	return fmt.Sprintf("graph of %d nodes, %d routers and %d edges, %s routing", g.Nodes(), g.Routers(), len(g.links)/2, g.routing)
}

// Nodes returns the number of nodes.
func (g *Graph) Nodes() int { return g.hosts * g.nodesPerRouter }

// Routers returns the number of routers, switches included.
func (g *Graph) Routers() int { return len(g.wiring) }

// SwitchName returns the name that the list gives a router, or "" if it has a number there.
func (g *Graph) SwitchName(router int) string { return g.vertices[router].name }

// RouterOf returns the router of a node.
func (g *Graph) RouterOf(node int) int { return node / g.nodesPerRouter }

// Links returns the number of links.
func (g *Graph) Links() int { return len(g.links) }

// Link describes a link.
func (g *Graph) Link(id flow.Link) (machine.Link, bool) { return g.links[id], true }

// InFirstHalf parts the nodes by their numbers. Some other parting may be narrower.
func (g *Graph) InFirstHalf(router int) bool { return router < g.hosts/2 }

// RoughMeanHops is the mean over the routes to a few nodes, which spares the searches of [Graph.Summary].
func (g *Graph) RoughMeanHops() float64 {
	const samples = 8
	total := 0
	for i := range samples {
		for _, hops := range g.hopsTo(i * g.hosts / samples)[:g.hosts] {
			total += int(hops)
		}
	}
	return float64(total) / float64(samples*g.hosts)
}

// Summary searches the whole graph, the first time that it is called.
func (g *Graph) Summary() machine.Summary {
	g.summarise.Do(func() {
		total := 0
		for host := range g.hosts {
			for _, hops := range g.hopsTo(host)[:g.hosts] {
				g.summary.Diameter, total = max(g.summary.Diameter, int(hops)), total+int(hops)
			}
		}
		g.summary.MeanHops = float64(total) / float64(g.hosts*g.hosts)
		g.summary.BisectionLinks, g.summary.BisectionBandwidth = machine.Bisection(g)
	})
	return g.summary
}
