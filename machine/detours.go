package machine

import (
	"fmt"
	"slices"

	"hpcsim/internal/base/splitmix"
	"hpcsim/sim/flow"
)

// detours finds shortest paths over the links that are up.
type detours struct {
	down    map[flow.Link]bool
	out, in [][]neighbour // by router
	// distances to a router from every other, plus 1. Zero is out of reach.
	distances map[int][]int32
}

type neighbour struct {
	link   flow.Link
	router int32
}

func newDetours(t Topology) *detours {
	d := &detours{down: map[flow.Link]bool{}, out: make([][]neighbour, t.Routers()), in: make([][]neighbour, t.Routers()), distances: map[int][]int32{}}
	for id, link := range AllLinks(t) {
		d.out[link.From], d.in[link.To] = append(d.out[link.From], neighbour{id, int32(link.To)}), append(d.in[link.To], neighbour{id, int32(link.From)})
	}
	return d
}

func (d *detours) set(link flow.Link, down bool) {
	if d.down[link] != down {
		d.down[link] = down
		clear(d.distances)
	}
}

func (d *detours) blocks(route []flow.Link) bool {
	return slices.ContainsFunc(route, func(link flow.Link) bool { return d.down[link] })
}

func (d *detours) distancesTo(router int) []int32 {
	const mostKept = 1 << 25
	if known := d.distances[router]; known != nil {
		return known
	} else if len(d.distances)*len(d.in) > mostKept {
		clear(d.distances)
	}
	distances, queue := make([]int32, len(d.in)), []int32{int32(router)}
	distances[router] = 1
	for i := 0; i < len(queue); i++ {
		for _, before := range d.in[queue[i]] {
			if distances[before.router] == 0 && !d.down[before.link] {
				distances[before.router], queue = distances[queue[i]]+1, append(queue, before.router)
			}
		}
	}
	d.distances[router] = distances
	return distances
}

// route appends a shortest path between two routers. A hash picks among equal ones, so that pairs spread over them.
func (d *detours) route(path []flow.Link, from, to int, hash uint64) ([]flow.Link, bool) {
	distances := d.distancesTo(to)
	for at := int32(from); distances[at] > 1; {
		best, lowest := neighbour{}, ^uint64(0)
		for _, next := range d.out[at] {
			if distances[next.router] == distances[at]-1 && !d.down[next.link] {
				if draw := splitmix.Mix(hash + uint64(next.link)*splitmix.Gamma); draw <= lowest {
					best, lowest = next, draw
				}
			}
		}
		path, at = append(path, best.link), best.router
	}
	return path, distances[from] > 0
}

// routeOf puts into n.route the fixed route between two nodes, or a detour if that has a link
// down. With none, the run fails.
func (n *Network) routeOf(from, to int) []flow.Link {
	n.route = n.topology.Route(n.route[:0], from, to)
	if n.detours != nil && n.detours.blocks(n.route) {
		hash := splitmix.Mix(uint64(from)<<32 | uint64(to))
		var found bool
		n.route, found = n.detours.route(n.route[:0], n.topology.RouterOf(from), n.topology.RouterOf(to), hash)
		if !found {
			n.failUnreachable(from, to)
		}
	}
	return n.route
}

func (n *Network) failUnreachable(from, to int) {
	n.engine.Fail(fmt.Errorf("at virtual time %v node %d cannot reach node %d: every way has a link that is down", n.engine.Now(), from, to))
}

// RequireConnected fails the run unless some nodes can all reach each other.
func (n *Network) RequireConnected(count int, node func(i int) int) {
	for i := 1; n.detours != nil && i < count; i++ {
		if n.detours.distancesTo(n.topology.RouterOf(node(0)))[n.topology.RouterOf(node(i))] == 0 {
			n.failUnreachable(node(i), node(0))
			return
		}
	}
}
