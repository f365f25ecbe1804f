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
	plain := *d
	plain.config.RoutersPerNode = 1
	return ports{d, d, &plain}
}

// ports takes the routers and the links from its dragonfly, and the summary too, since every router has as many interfaces as any other.
type ports struct {
	machine.Topology
	whole *Dragonfly
	// plain is the same network with every node on one router.
	plain *Dragonfly
}

// standIn returns a node of the plain dragonfly that is on the router of a node's interface, and so has its routes.
// The routers of a chassis form sets, whose nodes all have their first interface on the first router, and so on.
func (d *Dragonfly) standIn(node, iface int) int {
	c := &d.config
	if c.RoutersPerNode == 1 {
		return node
	}
	return node + (iface%c.RoutersPerNode-node/c.NodesPerRouter%c.RoutersPerNode)*c.NodesPerRouter
}

func (p ports) standIn(port int) int {
	return p.whole.standIn(port/p.whole.config.Interfaces, port%p.whole.config.Interfaces)
}

func (p ports) Nodes() int            { return p.whole.Nodes() * p.whole.config.Interfaces }
func (p ports) RouterOf(port int) int { return p.plain.RouterOf(p.standIn(port)) }
func (p ports) Hops(from, to int) int { return p.plain.Hops(p.standIn(from), p.standIn(to)) }

func (p ports) Route(path []flow.Link, from, to int) []flow.Link {
	return p.plain.Route(path, p.standIn(from), p.standIn(to))
}

func (p ports) Spreading() machine.Spreading { return p.whole.Spreading() }

func (p ports) Paths(paths []machine.Path, from, to, parts int, random *rand.Rand) []machine.Path {
	return p.plain.Paths(paths, p.standIn(from), p.standIn(to), parts, random)
}
