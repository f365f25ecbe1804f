package dragonfly

import (
	"math/rand/v2"

	"hpcsim/machine"
	"hpcsim/sim/flow"
)

// Ports returns the dragonfly with a node for each interface, or nil if the interfaces of a node share a router.
func (d *Dragonfly) Ports() machine.Topology {
	if d.config.RoutersPerNode == 1 {
		return nil
	}
	return ports{d, d}
}

// ports takes the routers and the links from its dragonfly, and the summary too, since every router has as many interfaces as any other.
type ports struct {
	machine.Topology
	whole *Dragonfly
}

// standIn returns a node whose first interface is on the router of a port, and which therefore has its routes.
// The routers of a chassis form sets, and a node's interfaces go round its set, from the node's own router on.
func (p ports) standIn(port int) int {
	c := &p.whole.config
	node, iface := port/c.Interfaces, port%c.Interfaces
	inSet := p.whole.RouterOf(node) % c.RoutersPerNode
	return node + ((inSet+iface)%c.RoutersPerNode-inSet)*c.NodesPerRouter
}

func (p ports) Nodes() int            { return p.whole.Nodes() * p.whole.config.Interfaces }
func (p ports) RouterOf(port int) int { return p.whole.RouterOf(p.standIn(port)) }
func (p ports) Hops(from, to int) int { return p.whole.Hops(p.standIn(from), p.standIn(to)) }

func (p ports) Route(path []flow.Link, from, to int) []flow.Link {
	return p.whole.Route(path, p.standIn(from), p.standIn(to))
}

func (p ports) Spreading() machine.Spreading { return p.whole.Spreading() }

func (p ports) Paths(paths []machine.Path, from, to, parts int, random *rand.Rand) []machine.Path {
	return p.whole.Paths(paths, p.standIn(from), p.standIn(to), parts, random)
}
