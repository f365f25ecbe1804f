// Package fattree is a folded Clos network of switches that all have one radix.
//
// Nodes attach to the leaves, in the order of their numbers or [ByRail]. A switch between
// the leaves and the top has half its ports down and half up, and one at the top
// has all down. Only the leaves taper. Switches are numbered by level, from the leaves.
//
// How traffic shares the links is up to the [machine.NetworkModel].
package fattree

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A Config describes a fat tree.
type Config struct {
	Levels, Radix int
	// NodesPerLeaf and Uplinks are the ports of a leaf. With 0, each is half
	// the radix, and the one switch of a single level has a node on every port.
	NodesPerLeaf, Uplinks int
	// Nodes, unless it is 0, leaves out the later nodes, and the switches that only they need.
	Nodes int
	// Wiring is by default ByNode. Any other gives each of a node's Interfaces a port, and NodesPerLeaf then counts those.
	Wiring        Wiring
	Interfaces    int
	LinkBandwidth sim.Rate
	Routing       Routing // by default Deterministic
}

var (
	_ machine.Topology       = (*FatTree)(nil)
	_ machine.Spreader       = (*FatTree)(nil)
	_ machine.DistanceSummer = (*FatTree)(nil)
	_ machine.Uniform        = (*FatTree)(nil)
	_ machine.Multihomed     = (*FatTree)(nil)
)

// A FatTree is a [machine.Topology], and also a [machine.Spreader], a [machine.DistanceSummer], [machine.Uniform] and [machine.Multihomed].
// It never changes, so runs may share it.
type FatTree struct {
	config          Config
	levels          []level
	routers, cables int
	notes           []string
}

// A level is the tops of some subtrees, each of which is a row of switches above consecutive slots.
type level struct {
	span, width int // the slots of a full subtree, and the switches at its top
	subtrees    int
	uplinks     int // of each switch
	// firstRouter numbers its switches, and firstCable those that lead up from them.
	firstRouter, firstCable int
}

const (
	maxLevels = 16
	maxCables = 1 << 24
)

func (c Config) withDefaults() Config {
	if c.Levels == 1 {
		c.NodesPerLeaf = cmp.Or(c.NodesPerLeaf, c.Radix)
	} else {
		c.NodesPerLeaf, c.Uplinks = cmp.Or(c.NodesPerLeaf, c.Radix/2), cmp.Or(c.Uplinks, c.Radix/2)
	}
	c.Routing, c.Wiring = cmp.Or(c.Routing, Deterministic), cmp.Or(c.Wiring, ByNode)
	if c.Wiring == ByNode || c.Interfaces == 0 {
		c.Interfaces = 1
	}
	return c
}

// children returns how many subtrees, or at the leaves how many slots, a subtree of a level joins.
func (c Config) children(level int) int {
	switch level {
	case 0:
		return c.NodesPerLeaf
	case c.Levels - 1:
		return c.Radix
	case 1:
		// Only whole blocks, or the rails of one would differ in their distances, and a ring would cross itself.
		if block := c.leavesInBlock(); block <= c.Radix/2 {
			return c.Radix / 2 / block * block
		}
	}
	return c.Radix / 2
}

// capacity returns the slots of the full tree, which may be too many for an int.
func (c Config) capacity() float64 {
	slots := 1.0
	for level := range c.Levels {
		slots *= float64(c.children(level))
	}
	return slots
}

// room returns the nodes of the full tree. Wired by rail, that has only whole blocks.
func (c Config) room() float64 {
	if c.Wiring == ByRail {
		block := float64(c.NodesPerLeaf)
		return math.Floor(c.capacity()/block/float64(c.Interfaces)) * block
	}
	return math.Floor(c.capacity() / float64(c.Interfaces))
}

// New checks a Config and builds its tree.
func New(c Config) (*FatTree, error) {
	c = c.withDefaults()
	switch {
	case c.Levels < 1 || c.Levels > maxLevels || min(c.NodesPerLeaf, c.Uplinks, c.Nodes, c.Interfaces) < 0:
		return nil, fmt.Errorf("it needs 1 to %d levels, and no count below 0", maxLevels)
	case c.Radix < 2 || c.Radix%2 != 0:
		return nil, errors.New("the radix must be even, and at least 2")
	case c.NodesPerLeaf+c.Uplinks > c.Radix:
		return nil, fmt.Errorf("a leaf needs %d ports, and has %d", c.NodesPerLeaf+c.Uplinks, c.Radix)
	case c.capacity() > machine.MaxNodes:
		return nil, fmt.Errorf("it has room for %.4g %s, and the limit is %d", c.capacity(), c.plugs(), machine.MaxNodes)
	case float64(max(c.Nodes, 1)) > c.room():
		return nil, fmt.Errorf("it has room for only %.0f nodes", c.room())
	case !slices.Contains(wirings, c.Wiring):
		return nil, fmt.Errorf("there is no wiring %q", c.Wiring)
	case !slices.Contains(routings, c.Routing):
		return nil, fmt.Errorf("there is no routing %q", c.Routing)
	}
	c.Nodes = cmp.Or(c.Nodes, int(c.room()))
	f := &FatTree{config: c}
	span, width := 1, 1
	for i := range c.Levels {
		span *= c.children(i)
		l := level{span: span, width: width, subtrees: f.lastSlot()/span + 1, uplinks: c.children(i), firstRouter: f.routers, firstCable: f.cables}
		if i == c.Levels-1 {
			l.uplinks = 0
		} else if i == 0 {
			l.uplinks = c.Uplinks
		}
		f.levels, width = append(f.levels, l), width*l.uplinks
		f.routers += l.subtrees * l.width
		if f.cables += l.subtrees * width; f.cables > maxCables {
			return nil, fmt.Errorf("it has more than the limit of %d cables", maxCables)
		}
	}
	return f, nil
}

func (f *FatTree) lastSlot() int { return f.slot(f.config.Nodes-1, f.config.Interfaces-1) }

// String describes the shape and the routing.
func (f *FatTree) String() string {
	c := f.config
	if c.Levels == 1 {
		return fmt.Sprintf("fat tree of one switch with %d nodes", c.Nodes)
	}
	details := ""
	if c.leavesInBlock() > 1 {
		details = fmt.Sprintf(" on %d rails", c.Interfaces)
	} else if c.Interfaces > 1 {
		details = fmt.Sprintf(" with %d ports each", c.Interfaces)
	}
	if c.NodesPerLeaf != c.Uplinks {
		details += fmt.Sprintf(", tapered %.3g:1", float64(c.NodesPerLeaf)/float64(c.Uplinks))
	}
	return fmt.Sprintf("fat tree of %d levels, radix %d and %d nodes%s, %s routing", c.Levels, c.Radix, c.Nodes, details, c.Routing)
}

// Nodes returns the number of nodes.
func (f *FatTree) Nodes() int { return f.config.Nodes }

// Routers returns the number of switches.
func (f *FatTree) Routers() int { return f.routers }

// RouterOf returns the leaf of a node's first interface.
func (f *FatTree) RouterOf(node int) int { return f.slot(node, 0) / f.config.NodesPerLeaf }

// Links returns the number of links: for each cable one up, and then one down.
func (f *FatTree) Links() int { return 2 * f.cables }

// UniformBandwidth returns the bandwidth of every link.
func (f *FatTree) UniformBandwidth() sim.Rate { return f.config.LinkBandwidth }

// uplink returns the link from a slot's subtree of this level towards a switch, at any level above, with
// the given place in its row. Port p of the switch at place j leads to the one at j + p × width.
func (l *level) uplink(slot, place int) flow.Link {
	cables := l.width * l.uplinks
	return flow.Link(2 * (l.firstCable + slot/l.span*cables + place%cables))
}

// Link describes a link.
func (f *FatTree) Link(id flow.Link) (machine.Link, bool) {
	cable, i := int(id)/2, 0
	for cable >= f.levels[i+1].firstCable {
		i++
	}
	below, above := f.levels[i], f.levels[i+1]
	subtree, place := (cable-below.firstCable)/above.width, (cable-below.firstCable)%above.width
	link := machine.Link{
		From:   below.firstRouter + subtree*below.width + place%below.width,
		To:     above.firstRouter + subtree*below.span/above.span*above.width + place,
		Cables: 1, Bandwidth: f.config.LinkBandwidth, Class: classes[i],
	}
	if id%2 == 1 {
		link.From, link.To = link.To, link.From
	}
	return link, true
}

var classes = func() (names [maxLevels]string) {
	for i := range names {
		names[i] = fmt.Sprintf("L%d-L%d", i+1, i+2)
	}
	return names
}()
