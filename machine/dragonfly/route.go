package dragonfly

import (
	"math/bits"
	"math/rand/v2"

	"hpcsim/machine"
	"hpcsim/sim/flow"
)

// A Routing is a rule for choosing paths.
type Routing string

const (
	// Minimal takes one shortest route with at most one blue link.
	Minimal Routing = "minimal"
	// Valiant splits a transfer evenly over detours by random routers: of the group if it stays in one, else of any.
	Valiant Routing = "valiant"
	// Adaptive splits a transfer over minimal paths and such detours, by their load.
	Adaptive Routing = "adaptive"
)

var routings = []Routing{Minimal, Valiant, Adaptive}

// Real routers draw two minimal paths and two detours for every packet. A
// transfer draws once, so it draws that many for each of its parts, up to these.
const (
	maxMinimalPaths = 4
	maxDetours      = 8
)

func (d *Dragonfly) hopsBetween(from, to place) int {
	if from.group != to.group {
		hops, _ := d.global.shortest(from, to)
		return hops
	}
	hops := 0
	if from.chassis != to.chassis {
		hops++
	}
	if from.slot != to.slot {
		hops++
	}
	return hops
}

// Hops returns the number of links between routers on the minimal route between two nodes.
func (d *Dragonfly) Hops(from, to int) int {
	return d.hopsBetween(d.placeOf(d.RouterOf(from)), d.placeOf(d.RouterOf(to)))
}

// Route appends the minimal route between two nodes to path. It takes green
// links before black ones. Of equally short blue links, a hash of the nodes picks one.
func (d *Dragonfly) Route(path []flow.Link, from, to int) []flow.Link {
	hash := (uint64(d.standIn(from, 0))<<32 | uint64(d.standIn(to, 0))) * 0x9E3779B97F4A7C15
	hash = (hash ^ hash>>32) * 0xBF58476D1CE4E5B9
	return d.shortestRoute(path, d.placeOf(d.RouterOf(from)), d.placeOf(d.RouterOf(to)), uint32(hash>>32), greenFirst)
}

// An order says, in one bit for each group on the way, whether the black link comes before the green one.
type order uint32

const greenFirst order = 0

func (d *Dragonfly) shortestRoute(path []flow.Link, from, to place, pick uint32, o order) []flow.Link {
	if from.group == to.group {
		return d.withinGroup(path, from, to, o)
	}
	_, bundles := d.global.shortest(from, to)
	for skip := pick % uint32(bits.OnesCount64(bundles)); skip > 0; skip-- {
		bundles &= bundles - 1
	}
	return d.overBundle(path, from, to, bits.TrailingZeros64(bundles), o)
}

func (d *Dragonfly) overBundle(path []flow.Link, from, to place, bundle int, o order) []flow.Link {
	path = d.withinGroup(path, from, d.global.gateway(from.group, to.group, bundle), o)
	path = append(path, d.blueLink(from.group, to.group, bundle))
	return d.withinGroup(path, d.global.gateway(to.group, from.group, bundle), to, o>>1)
}

func (d *Dragonfly) withinGroup(path []flow.Link, at, to place, o order) []flow.Link {
	if o&1 != 0 && at.chassis != to.chassis {
		path, at.chassis = append(path, d.blackLink(at, to.chassis)), to.chassis
	}
	if at.slot != to.slot {
		path, at.slot = append(path, d.greenLink(at, to.slot)), to.slot
	}
	if at.chassis != to.chassis {
		path = append(path, d.blackLink(at, to.chassis))
	}
	return path
}

// Spreading says how transfers are split.
func (d *Dragonfly) Spreading() machine.Spreading {
	switch d.config.Routing {
	case Valiant:
		return machine.Spreading{Even: true}
	case Adaptive:
		return machine.Spreading{ByLoad: true, Bias: d.config.Bias}
	}
	return machine.Spreading{}
}

// Paths appends the candidates for a transfer.
func (d *Dragonfly) Paths(paths []machine.Path, from, to, parts int, random *rand.Rand) []machine.Path {
	a, b := d.placeOf(d.RouterOf(from)), d.placeOf(d.RouterOf(to))
	var path *machine.Path
	if d.config.Routing != Valiant {
		paths, path = machine.AppendPath(paths, false)
		path.Links = d.Route(path.Links, from, to)
		paths = d.otherMinimalPaths(paths, a, b, min(2*parts, maxMinimalPaths)-1, random)
	}
	first, choices := 0, d.Routers()
	if a.group == b.group {
		first, choices = a.group*d.perGroup, d.perGroup
	}
	// One router is drawn from each of equal stretches, so that the detours seldom share links.
	start, detours := random.IntN(choices), min(2*parts, maxDetours)
	for i := range detours {
		draw := random.Uint64()
		within := int(draw>>40) % choices
		by := d.placeOf(first + (start+(i*choices+within)/detours)%choices)
		paths, path = machine.AppendPath(paths, true)
		path.Links = d.shortestRoute(path.Links, a, by, uint32(draw>>4)&0xffff, order(draw))
		path.Links = d.shortestRoute(path.Links, by, b, uint32(draw>>20)&0xffff, order(draw>>2))
	}
	return paths
}

// otherMinimalPaths are the other way round within a group, or other blue links between two.
func (d *Dragonfly) otherMinimalPaths(paths []machine.Path, from, to place, count int, random *rand.Rand) []machine.Path {
	var path *machine.Path
	if from.group == to.group {
		if d.hopsBetween(from, to) == 2 {
			paths, path = machine.AppendPath(paths, false)
			path.Links = d.withinGroup(path.Links, from, to, ^greenFirst)
		}
		return paths
	}
	for range count {
		paths, path = machine.AppendPath(paths, false)
		path.Links = d.overBundle(path.Links, from, to, random.IntN(d.global.bundles), order(random.Uint32()))
	}
	return paths
}
