package transport

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"hpcsim/internal/base/splitmix"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// Topology is the part of a machine's topology that routing needs.
type Topology interface {
	Nodes() int
	Routers() int
	RouterOf(node int) int
	Links() int
	Route(path []flow.Link, from, to int) []flow.Link
	Hops(from, to int) int
}

// A Uniform topology has links of one bandwidth, and takes only shortest routes.
type Uniform interface{ UniformBandwidth() sim.Rate }

// A Path is a candidate route.
type Path struct {
	Links  []flow.Link
	Detour bool
}

// Spreading says how traffic is dealt to candidate paths: evenly, by their load, or not at all.
type Spreading struct {
	Even, ByLoad bool
	// Bias makes congestion on a detour count 1 + Bias times as much as on a minimal path.
	Bias float64
}

// Routes are the ways across a topology, round any links that are down. What its methods return is good until the next call.
type Routes struct {
	Topology
	// Ends returns the routers that a link joins, or false if its number is unused.
	Ends func(flow.Link) (from, to int, ok bool)
	// Uniform is nil unless the topology is, and has no fault.
	Uniform Uniform
	// IsGrid says that every node is a router, and that Hops gives the shortest distance while no link is down.
	IsGrid bool
	Spreading
	// Paths appends the topology's candidates. It is nil with the zero Spreading.
	Paths  func(paths []Path, from, to, parts int, random *rand.Rand) []Path
	Seed   int64
	Engine *sim.Engine
	// Name, unless it is nil, says what a node stands for.
	Name func(node int) string

	detours *detours     // nil while no link has been down
	streams []*rand.Rand // by sending node
	route   []flow.Link
	paths   []Path
	recent  recentRoutes
}

// Fixed returns the fixed route between two nodes, or a detour if that has a link down. With none, the run fails.
func (r *Routes) Fixed(from, to int) []flow.Link {
	if known := r.recentRoute(from, to); known != nil {
		return known
	}
	route := r.workOut(from, to)
	if r.detours == nil {
		r.recent.keep(r.Topology, from, to, route)
	} else if r.detours.blocks(route) {
		route, _ = r.Onward(r.RouterOf(from), from, to)
	}
	return route
}

// Onward returns a shortest way round the links that are down, for traffic between two nodes that is at a router. With none, the run fails.
func (r *Routes) Onward(router, from, to int) (route []flow.Link, found bool) {
	if r.route, found = r.detours.route(r.route[:0], router, r.RouterOf(to), splitmix.Mix(uint64(from)<<32|uint64(to))); !found {
		r.failUnreachable(from, to)
	}
	return r.route, found
}

// Length returns the hops of the route that Fixed gives.
func (r *Routes) Length(from, to int) int {
	if r.detours != nil {
		return len(r.Fixed(from, to))
	}
	return r.Hops(from, to)
}

// Candidates returns the paths for a transfer between two routers that will be cut into some parts, the shortest first.
func (r *Routes) Candidates(from, to, parts int) []Path {
	if r.streams == nil {
		r.streams = make([]*rand.Rand, r.Nodes())
	}
	if r.streams[from] == nil {
		r.streams[from] = sim.NewStream(r.Seed, "routing", from)
	}
	r.paths = r.Paths(r.paths[:0], from, to, parts, r.streams[from])
	if r.detours != nil {
		r.paths = slices.DeleteFunc(r.paths, func(p Path) bool { return r.detours.blocks(p.Links) })
		if len(r.paths) == 0 {
			r.paths = append(r.paths, Path{Links: slices.Clone(r.Fixed(from, to))})
		}
	}
	return r.paths
}

// ForPacket returns the route of one packet that takes no notice of load: the fixed one, or a random one if traffic is spread evenly.
func (r *Routes) ForPacket(from, to int) []flow.Link {
	route := r.Fixed(from, to)
	if r.Even && len(route) > 0 {
		return r.Candidates(from, to, 1)[0].Links
	}
	return route
}

// SetDown takes a link out of all later routes, or puts it back.
func (r *Routes) SetDown(link flow.Link, down bool) {
	if r.detours == nil && down {
		r.detours, r.recent = newDetours(r), recentRoutes{}
	}
	if r.detours != nil {
		r.detours.set(link, down)
	}
}

// RequireConnected fails the run unless some nodes can all reach each other.
func (r *Routes) RequireConnected(count int, node func(i int) int) {
	for i := 1; r.detours != nil && i < count; i++ {
		if !r.detours.connects(r.RouterOf(node(i)), r.RouterOf(node(0))) {
			r.failUnreachable(node(i), node(0))
			return
		}
	}
}

func (r *Routes) failUnreachable(from, to int) {
	name := r.Name
	if name == nil {
		name = func(node int) string { return fmt.Sprint("node ", node) }
	}
	r.Engine.Fail(fmt.Errorf("at virtual time %v %s cannot reach %s: every way has a link that is down", r.Engine.Now(), name(from), name(to)))
}
