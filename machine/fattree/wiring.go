package fattree

import (
	"math/rand/v2"

	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A Wiring says which leaves the interfaces of a node are cabled to.
type Wiring string

const (
	// ByNode gives a node one port of a leaf, however many interfaces it has.
	ByNode Wiring = "by-node"
	// ByRail gives a block of nodes a leaf for each interface: interface i of all its nodes goes to its leaf i.
	ByRail Wiring = "by-rail"
	// InOrder gives each interface a port too, but fills one leaf after another, so that those of a node are side by side.
	InOrder Wiring = "in-order"
)

var wirings = []Wiring{ByNode, ByRail, InOrder}

// A slot is a downward port of a leaf. They are numbered leaf by leaf, and the tree routes between them.

// slot returns where an interface of a node is plugged in.
func (f *FatTree) slot(node, iface int) int {
	if c := &f.config; c.Interfaces > 1 {
		return c.slot(node, iface)
	}
	return node
}

func (c *Config) slot(node, iface int) int {
	if c.Wiring == InOrder {
		return node*c.Interfaces + iface
	}
	block, within := node/c.NodesPerLeaf, node%c.NodesPerLeaf
	return (block*c.Interfaces+iface)*c.NodesPerLeaf + within
}

// leavesInBlock returns how many leaves serve the same nodes.
func (c Config) leavesInBlock() int {
	if c.Wiring == ByRail {
		return c.Interfaces
	}
	return 1
}

// slotsUsed returns how many of the slots below a number hold an interface. Only the last block can have gaps.
func (c Config) slotsUsed(below int) int {
	rest := c.Nodes % c.NodesPerLeaf
	full := (c.Nodes - rest) * c.Interfaces
	if c.Wiring == ByRail && below > full {
		below = full + (below-full)/c.NodesPerLeaf*rest + min((below-full)%c.NodesPerLeaf, rest)
	}
	return min(below, c.Nodes*c.Interfaces)
}

// Ports returns the tree with a node for each interface, or nil if a node has only one port.
func (f *FatTree) Ports() machine.Topology {
	if f.config.Interfaces == 1 {
		return nil
	}
	return ports{f, f}
}

// ports takes the routers, the links and the summary from its tree.
type ports struct {
	machine.Topology
	tree *FatTree
}

func (p ports) slot(port int) int {
	return p.tree.slot(port/p.tree.config.Interfaces, port%p.tree.config.Interfaces)
}

func (p ports) Nodes() int            { return p.tree.Nodes() * p.tree.config.Interfaces }
func (p ports) RouterOf(port int) int { return p.slot(port) / p.tree.config.NodesPerLeaf }
func (p ports) Hops(from, to int) int { return 2 * p.tree.turningLevel(p.slot(from), p.slot(to)) }

func (p ports) Route(path []flow.Link, from, to int) []flow.Link {
	return p.tree.route(path, p.slot(from), p.slot(to))
}

func (p ports) UniformBandwidth() sim.Rate   { return p.tree.UniformBandwidth() }
func (p ports) Spreading() machine.Spreading { return p.tree.Spreading() }

func (p ports) Paths(paths []machine.Path, from, to, parts int, random *rand.Rand) []machine.Path {
	return p.tree.paths(paths, p.slot(from), p.slot(to), parts, random)
}
