// Package dragonfly is the Cray XC's Aries network, at any size.
//
// Nodes attach to routers. Green links join all the routers of a chassis, black
// links join the routers in one slot of all the chassis of a group, and blue
// links join every two groups. Nodes are numbered by group, then chassis, then
// slot, then position on the router.
//
// With one chassis a group is all-to-all, as in Slingshot, and a minimal route has at most three hops.
//
// How traffic shares the links is up to the [machine.NetworkModel].
package dragonfly

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A Config describes a dragonfly.
type Config struct {
	Groups, Chassis, Routers, NodesPerRouter int // each within the one before
	// Green and Black give the links between two routers, and Blue those between two groups.
	Green, Black, Blue LinkClass
	Routing            Routing // by default Minimal
	// Bias is that of [machine.Spreading], for adaptive routing.
	Bias float64
	// ServiceNodes are not given to jobs.
	ServiceNodes []int
	// RoutersPerNode, if above 1, spreads the Interfaces of a node over so many neighbouring routers. It must divide
	// both Interfaces and Routers. A router keeps as many interfaces as NodesPerRouter nodes have.
	RoutersPerNode, Interfaces int
}

// A LinkClass is parallel links of one kind. Links 0 stands for 1, or for blue ones about a port a router.
type LinkClass struct {
	Links     int
	Bandwidth sim.Rate // of each
}

var (
	_ machine.Topology   = (*Dragonfly)(nil)
	_ machine.Spreader   = (*Dragonfly)(nil)
	_ machine.Hierarchy  = (*Dragonfly)(nil)
	_ machine.Multihomed = (*Dragonfly)(nil)
)

// A Dragonfly is a [machine.Topology], and also a [machine.Spreader], a [machine.Hierarchy] and [machine.Multihomed].
// It never changes, so runs may share it.
type Dragonfly struct {
	config   Config
	perGroup int // routers
	global   globalWiring
	compute  []int

	firstBlack, firstBlue, links int
}

const (
	maxRouters = 1 << 16
	maxLinks   = 1 << 26
)

// New checks a Config and builds its dragonfly.
func New(c Config) (*Dragonfly, error) {
	c.Routing, c.RoutersPerNode = cmp.Or(c.Routing, Minimal), cmp.Or(c.RoutersPerNode, 1)
	routers := float64(c.Groups) * float64(c.Chassis) * float64(c.Routers)
	switch {
	case min(c.Groups, c.Chassis, c.Routers, c.NodesPerRouter, c.RoutersPerNode) < 1 || min(c.Green.Links, c.Black.Links, c.Blue.Links) < 0:
		return nil, errors.New("every count must be at least 1")
	case routers > maxRouters || routers*float64(c.NodesPerRouter) > machine.MaxNodes:
		return nil, fmt.Errorf("it has more than the limit of %d routers or %d nodes", maxRouters, machine.MaxNodes)
	case c.RoutersPerNode > 1 && (c.Interfaces < 1 || c.Interfaces%c.RoutersPerNode != 0 || c.Routers%c.RoutersPerNode != 0):
		return nil, fmt.Errorf("the %d routers of a node must divide its %d interfaces and the %d routers of a chassis", c.RoutersPerNode, c.Interfaces, c.Routers)
	case !slices.Contains(routings, c.Routing):
		return nil, fmt.Errorf("there is no routing %q", c.Routing)
	}
	c.Green.Links, c.Black.Links, c.Blue.Links = max(c.Green.Links, 1), max(c.Black.Links, 1), cmp.Or(c.Blue.Links, usualBlueLinks(c))
	d := &Dragonfly{config: c, perGroup: c.Chassis * c.Routers, global: newGlobalWiring(c)}
	d.firstBlack = d.Routers() * c.Routers
	d.firstBlue = d.firstBlack + d.Routers()*c.Chassis
	if d.links = d.firstBlue + c.Groups*c.Groups*d.global.bundles; d.links > maxLinks {
		return nil, fmt.Errorf("it has more than the limit of %d links", maxLinks)
	}
	isService := make([]bool, d.Nodes())
	for _, node := range c.ServiceNodes {
		if node < 0 || node >= d.Nodes() {
			return nil, fmt.Errorf("it has no node %d to be a service node", node)
		}
		isService[node] = true
	}
	for node, service := range isService {
		if !service {
			d.compute = append(d.compute, node)
		}
	}
	if d.compute == nil {
		return nil, errors.New("all its nodes are service nodes")
	}
	return d, nil
}

// String describes the shape and the routing.
func (d *Dragonfly) String() string {
	c, spread := d.config, ""
	if c.RoutersPerNode > 1 {
		spread = fmt.Sprintf(", each node on %d routers", c.RoutersPerNode)
	}
	if d.Routers() == 1 {
		return fmt.Sprintf("one switch with %d nodes", c.NodesPerRouter)
	} else if c.Chassis == 1 && c.Routers > 1 {
		return fmt.Sprintf("dragonfly of %d all-to-all groups x %d routers x %d nodes%s, %s routing", c.Groups, c.Routers, c.NodesPerRouter, spread, c.Routing)
	}
	return fmt.Sprintf("dragonfly of %d groups x %d chassis x %d routers x %d nodes%s, %s routing", c.Groups, c.Chassis, c.Routers, c.NodesPerRouter, spread, c.Routing)
}

// Nodes returns the number of nodes, service nodes included.
func (d *Dragonfly) Nodes() int { return d.Routers() * d.config.NodesPerRouter }

// ComputeNodes returns the nodes that are not service nodes.
func (d *Dragonfly) ComputeNodes() []int { return d.compute }

// Routers returns the number of routers.
func (d *Dragonfly) Routers() int { return d.config.Groups * d.perGroup }

// RouterOf returns the router of a node's first interface.
func (d *Dragonfly) RouterOf(node int) int {
	return int(uint32(d.standIn(node, 0)) / uint32(d.config.NodesPerRouter))
}

// A place is a router by its address.
type place struct{ group, chassis, slot int }

func (d *Dragonfly) placeOf(router int) place {
	row, slots, chassis := uint32(router)/uint32(d.config.Routers), uint32(d.config.Routers), uint32(d.config.Chassis)
	return place{int(row / chassis), int(row % chassis), int(uint32(router) % slots)}
}

func (d *Dragonfly) routerAt(p place) int {
	return p.group*d.perGroup + p.chassis*d.config.Routers + p.slot
}

// Address appends the group, chassis and slot of a node to buffer.
func (d *Dragonfly) Address(buffer []int, node int) []int {
	p := d.placeOf(d.RouterOf(node))
	return append(buffer, p.group, p.chassis, p.slot)
}

// Links bounds the link numbers.
func (d *Dragonfly) Links() int { return d.links }

func (d *Dragonfly) greenLink(from place, slot int) flow.Link {
	return flow.Link(d.routerAt(from)*d.config.Routers + slot)
}

func (d *Dragonfly) blackLink(from place, chassis int) flow.Link {
	return flow.Link(d.firstBlack + d.routerAt(from)*d.config.Chassis + chassis)
}

func (d *Dragonfly) blueLink(from, to, bundle int) flow.Link {
	return flow.Link(d.firstBlue + (from*d.config.Groups+to)*d.global.bundles + bundle)
}

// Link describes a link. Parallel links between two routers act as one.
func (d *Dragonfly) Link(id flow.Link) (machine.Link, bool) {
	var from, to place
	var class LinkClass
	var name string
	switch i, c := int(id), d.config; {
	case i < d.firstBlack:
		from, class, name = d.placeOf(i/c.Routers), c.Green, "green"
		to = place{from.group, from.chassis, i % c.Routers}
	case i < d.firstBlue:
		i -= d.firstBlack
		from, class, name = d.placeOf(i/c.Chassis), c.Black, "black"
		to = place{from.group, i % c.Chassis, from.slot}
	default:
		pair, bundle := (i-d.firstBlue)/d.global.bundles, (i-d.firstBlue)%d.global.bundles
		g, h := pair/c.Groups, pair%c.Groups
		if g == h {
			return machine.Link{}, false
		}
		from, to = d.global.gateway(g, h, bundle), d.global.gateway(h, g, bundle)
		class, name = LinkClass{d.global.cables(bundle), c.Blue.Bandwidth}, "blue"
	}
	return machine.Link{
		From: d.routerAt(from), To: d.routerAt(to),
		Cables: class.Links, Bandwidth: class.Bandwidth * sim.Rate(class.Links), Class: name,
	}, from != to
}
