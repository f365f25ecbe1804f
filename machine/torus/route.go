package torus

import (
	"math/rand/v2"

	"hpcsim/machine"
	"hpcsim/sim/flow"
)

// A Routing is a rule for choosing among the shortest paths.
type Routing string

const (
	// DimensionOrder corrects the first dimension first, and goes up when both ways round are equal.
	DimensionOrder Routing = "dimension-order"
	// BGQ is the Blue Gene/Q's deterministic routing. It corrects the longest
	// dimension first. Half way round a ring, the node that holds the packet sends
	// it up if its coordinates have an even sum, and down otherwise.
	BGQ Routing = "bgq"
	// Adaptive spreads a transfer by load over shortest paths that start in
	// different dimensions or go different ways round. Its fixed route is BGQ's.
	Adaptive Routing = "adaptive"
)

var routings = []Routing{DimensionOrder, BGQ, Adaptive}

// routeOrder follows the Blue Gene/Q's firmware, whose sort is not stable and
// whose tie test looks at dimension j, not at the entry that is now in place j.
func (t *Torus) routeOrder() []int {
	order := make([]int, len(t.dims))
	for d := range order {
		order[d] = d
	}
	if t.routing == DimensionOrder {
		return order
	}
	twiceLength := func(place int) int {
		if dim := t.dims[order[place]]; !dim.wraps {
			return 2 * dim.side
		}
		return t.dims[order[place]].side
	}
	for i := range order {
		for j := i + 1; j < len(order); j++ {
			if twiceLength(j) > twiceLength(i) || twiceLength(j) == twiceLength(i) && !t.dims[j].wraps {
				order[i], order[j] = order[j], order[i]
			}
		}
	}
	return order
}

func (d *dimension) distance(a, b int) int {
	straight := max(a-b, b-a)
	if d.wraps {
		return min(straight, d.side-straight)
	}
	return straight
}

// Hops returns the distance between two nodes.
func (t *Torus) Hops(from, to int) int {
	hops, fromRing, toRing := 0, 0, 0
	for d := range t.dims {
		dim := &t.dims[d]
		here, there := dim.perStride.of(from), dim.perStride.of(to)
		if here != there { // which they are not, up to the first dimension in which the nodes differ
			hops += dim.distance(here-fromRing*dim.side, there-toRing*dim.side)
		}
		fromRing, toRing = here, there
	}
	return hops
}

// Route appends the links between two nodes to path.
func (t *Torus) Route(path []flow.Link, from, to int) []flow.Link {
	path, _ = t.route(path, from, to, 0, false)
	return path
}

// route starts at a place in the order of the dimensions, and may break ties the other way. It
// reports whether there were any.
func (t *Torus) route(path []flow.Link, from, to, start int, contrary bool) (_ []flow.Link, hadTie bool) {
	linksOfNode := 2 * len(t.dims)
	for place := start; from != to; place++ {
		if place == len(t.order) {
			place = 0
		}
		d := t.order[place]
		dim := &t.dims[d]
		here, there := dim.coordinate(from), dim.coordinate(to)
		if here == there {
			continue
		}
		direction, tied := dim.direction(here, there)
		if tied && t.breaksTiesByParity {
			if direction, hadTie = t.parity(from), true; contrary {
				direction = up + down - direction
			}
		}
		atZero, apart := 2*d+direction+(from-here*dim.stride)*linksOfNode, dim.stride*linksOfNode
		for from += (there - here) * dim.stride; here != there; here = dim.next(here, direction) {
			path = append(path, flow.Link(atZero+here*apart))
		}
	}
	return path, hadTie
}

// Spreading says how transfers are split.
func (t *Torus) Spreading() machine.Spreading {
	return machine.Spreading{ByLoad: t.routing == Adaptive}
}

// Paths appends a shortest path that starts in each dimension to be corrected, and its mirror image if it has a tie.
func (t *Torus) Paths(paths []machine.Path, from, to, _ int, _ *rand.Rand) []machine.Path {
	add := func(start int, contrary bool) (hadTie bool) {
		var path *machine.Path
		paths, path = machine.AppendPath(paths, false)
		path.Links, hadTie = t.route(path.Links, from, to, start, contrary)
		return hadTie
	}
	for start, d := range t.order {
		if dim := &t.dims[d]; dim.coordinate(from) != dim.coordinate(to) && add(start, false) {
			add(start, true)
		}
	}
	return paths
}

// direction returns the shorter way, or up and true if both are as long.
func (d *dimension) direction(here, there int) (direction int, tied bool) {
	upwards := there - here
	if upwards < 0 {
		if !d.wraps {
			return down, false
		}
		upwards += d.side
	}
	if d.wraps && 2*upwards > d.side {
		return down, false
	}
	return up, d.wraps && 2*upwards == d.side
}

func (t *Torus) parity(node int) int {
	sum, ring := 0, 0
	for d := range t.dims {
		dim := &t.dims[d]
		upTo := dim.perStride.of(node)
		sum, ring = sum+upTo-ring*dim.side, upTo
	}
	return sum & 1
}

// next returns the coordinate one step on, round the ring if need be.
func (d *dimension) next(here, direction int) int {
	next := here + 1 - 2*direction
	if next < 0 {
		return d.side - 1
	} else if next == d.side {
		return 0
	}
	return next
}
