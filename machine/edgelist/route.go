package edgelist

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/iterator"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/traverse"

	"hpcsim/machine"
	"hpcsim/sim/flow"
)

// A Routing is a rule for choosing among the shortest paths.
type Routing string

const (
	// Deterministic takes the one path that [Graph.Route] gives.
	Deterministic Routing = "deterministic"
	// Adaptive splits a transfer over that and random shortest paths, by their load.
	Adaptive Routing = "adaptive"
)

var routings = []Routing{Deterministic, Adaptive}

// wiring shows gonum the neighbours of each router.
type wiring [][]graph.Node

func (w wiring) From(id int64) graph.Nodes { return iterator.NewOrderedNodes(w[id]) }
func (w wiring) Edge(from, to int64) graph.Edge {
	return simple.Edge{F: simple.Node(from), T: simple.Node(to)}
}

const unreachable = math.MaxUint16

// search returns the hops between one router and each.
func (w wiring) search(router int) []uint16 {
	hops := slices.Repeat([]uint16{unreachable}, len(w))
	new(traverse.BreadthFirst).Walk(w, simple.Node(router), func(other graph.Node, depth int) bool {
		hops[other.ID()] = uint16(depth)
		return false
	})
	return hops
}

type distances struct {
	once sync.Once
	hops []uint16
}

// hopsTo returns the hops from every router to one of them.
func (g *Graph) hopsTo(router int) []uint16 {
	d := &g.distances[router]
	d.once.Do(func() {
		neighbours := g.wiring[router]
		if len(neighbours) != 1 || g.Routers() == 2 {
			d.hops = g.wiring.search(router)
			return
		}
		// All that hang from one switch share its search.
		d.hops = slices.Clone(g.hopsTo(int(neighbours[0].ID())))
		for i := range d.hops {
			d.hops[i]++
		}
		d.hops[router] = 0
	})
	return d.hops
}

// Hops returns the length of a shortest path between two nodes.
func (g *Graph) Hops(from, to int) int { return int(g.hopsTo(g.RouterOf(to))[g.RouterOf(from)]) }

// Route appends a shortest path to path. Where n neighbours are equally near, it takes the one whose
// place among them is the destination modulo n, and leaves the quotient to break the next tie.
// So routes to different nodes spread out, and on a fat tree they are those of D-mod-k.
func (g *Graph) Route(path []flow.Link, from, to int) []flow.Link {
	rest := to
	return g.walk(path, from, to, func(n int) (place int) {
		place, rest = rest%n, rest/n
		return place
	})
}

func (g *Graph) walk(path []flow.Link, from, to int, choose func(n int) int) []flow.Link {
	hops := g.hopsTo(g.RouterOf(to))
	nearer := make([]int, 0, 64)
	for at := g.RouterOf(from); hops[at] > 0; {
		nearer = nearer[:0]
		for id := g.first[at]; id < g.first[at]+len(g.wiring[at]); id++ {
			if hops[g.links[id].To] < hops[at] {
				nearer = append(nearer, id)
			}
		}
		id := nearer[choose(len(nearer))]
		path, at = append(path, flow.Link(id)), g.links[id].To
	}
	return path
}

// Spreading says how transfers are split.
func (g *Graph) Spreading() machine.Spreading {
	return machine.Spreading{ByLoad: g.routing == Adaptive}
}

// Paths appends the deterministic route, and two random shortest paths for each part.
func (g *Graph) Paths(paths []machine.Path, from, to, parts int, random *rand.Rand) []machine.Path {
	paths, path := machine.AppendPath(paths, false)
	path.Links = g.Route(path.Links, from, to)
	for range 2 * parts {
		paths, path = machine.AppendPath(paths, false)
		path.Links = g.walk(path.Links, from, to, random.IntN)
	}
	return paths
}
