package fattree

import (
	"math/rand/v2"

	"hpcsim/internal/base/splitmix"
	"hpcsim/machine"
	"hpcsim/sim/flow"
)

// A Routing is a rule for choosing among the shortest paths, which differ only in the switch where they turn.
type Routing string

const (
	// Deterministic turns at the switch whose place in its row is the destination modulo the row's length: D-mod-k.
	Deterministic Routing = "deterministic"
	// Hashed turns at a switch that is drawn once for each destination, as when the routing tables do not line up with the job.
	Hashed Routing = "hashed"
	// Adaptive splits a transfer over several such switches, by the load on the way.
	Adaptive Routing = "adaptive"
)

var routings = []Routing{Deterministic, Hashed, Adaptive}

// turningLevel returns the lowest level, from 0, at which two slots are in one subtree.
func (f *FatTree) turningLevel(from, to int) (i int) {
	for from/f.levels[i].span != to/f.levels[i].span {
		i++
	}
	return i
}

// Hops returns the number of links between switches on the way between two nodes.
func (f *FatTree) Hops(from, to int) int { return 2 * f.turningLevel(f.slot(from, 0), f.slot(to, 0)) }

// Route appends the fixed route between two nodes to path.
func (f *FatTree) Route(path []flow.Link, from, to int) []flow.Link {
	return f.route(path, f.slot(from, 0), f.slot(to, 0))
}

// route goes by the slot of the destination, and not by its node: those of one leaf then come down from different switches.
func (f *FatTree) route(path []flow.Link, from, to int) []flow.Link {
	if f.config.Routing == Hashed {
		return f.routeBy(path, from, to, int(splitmix.Mix(uint64(to))>>33))
	}
	return f.routeBy(path, from, to, to)
}

func (f *FatTree) routeBy(path []flow.Link, from, to, place int) []flow.Link {
	turn := f.turningLevel(from, to)
	for i := range turn {
		path = append(path, f.levels[i].uplink(from, place))
	}
	for i := turn - 1; i >= 0; i-- {
		path = append(path, f.levels[i].uplink(to, place)+1)
	}
	return path
}

// Spreading says how transfers are split.
func (f *FatTree) Spreading() machine.Spreading {
	return machine.Spreading{ByLoad: f.config.Routing == Adaptive}
}

// Paths appends the deterministic route, and two more for each part. Those leave
// the leaf by different ports, and go on by random ones.
func (f *FatTree) Paths(paths []machine.Path, from, to, parts int, random *rand.Rand) []machine.Path {
	return f.paths(paths, f.slot(from, 0), f.slot(to, 0), parts, random)
}

func (f *FatTree) paths(paths []machine.Path, from, to, parts int, random *rand.Rand) []machine.Path {
	paths, path := machine.AppendPath(paths, false)
	path.Links = f.route(path.Links, from, to)
	ports, row := f.config.Uplinks, f.levels[f.turningLevel(from, to)].width
	first := random.IntN(ports)
	for i := range min(2*parts, row) {
		paths, path = machine.AppendPath(paths, false)
		path.Links = f.routeBy(path.Links, from, to, (first+i)%ports+ports*random.IntN(row/ports))
	}
	return paths
}
