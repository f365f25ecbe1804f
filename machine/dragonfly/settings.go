package dragonfly

import (
	"fmt"
	"slices"

	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// Read builds the dragonfly that the [machine] table describes. It returns nil after noting a problem.
func Read(keys *settings.Table, _ int) machine.Topology {
	count := func(name, help string) int {
		return settings.Int(name, help).Default(1).AtLeast(1).AtMost(machine.MaxNodes).Read(keys)
	}
	config := Config{
		Groups:         count("groups", "groups in the machine"),
		Chassis:        count("chassis", "chassis in a group; with 1, its routers are joined all-to-all"),
		Routers:        count("routers", "routers in a chassis"),
		NodesPerRouter: count("nodes_per_router", "nodes on a router"),
		RoutersPerNode: count("routers_per_node", "neighbouring routers over which the interfaces of a node are spread; it must divide `interfaces` and `routers`"),
		Interfaces:     count("interfaces", "network interfaces of a node"), // which the Spec has declared and checked
		Routing:        settings.Choice("routing", "how routes are chosen", routings...).Default(Minimal).Read(keys),
		Bias:           settings.Number("minimal_bias", "in adaptive routing, overload on a detour counts 1 + this times as much as on a minimal path").Default(0).AtLeast(0).AtMost(1e9).Read(keys),
	}
	rate := settings.Rate("link_bandwidth", "of each link, in each direction, unless its class has a rate of its own").Read(keys)
	config.Green = readClass(keys, "green", "two routers of a chassis; by default 1", rate)
	config.Black = readClass(keys, "black", "two chassis at each slot; by default 1", rate)
	config.Blue = readClass(keys, "blue", "two groups; by default 48 for groups of 6 x 16 routers, else about one port a router", rate)
	listed := settings.List(settings.Int("service_nodes", "nodes that jobs do not get").AtLeast(0)).Read(keys)
	perGroup := settings.List(settings.Int("service_per_group", "how many service nodes each group has, those listed included; the list repeats").AtLeast(0)).Read(keys)
	if config.Routing != Adaptive {
		keys.Unused("unless the routing is adaptive", "minimal_bias")
	}
	if !keys.OK() || !config.fitRoutersPerNode(keys) {
		return nil
	}
	shape, err := New(config)
	if err != nil {
		keys.Reject(keys.FirstGiven("groups", "chassis", "routers", "nodes_per_router"), "makes a machine that is not possible: "+err.Error(), "use a smaller shape")
		return nil
	}
	if !keys.Given("service_nodes") { // a preset's, on a machine that the user may have made smaller
		listed = slices.DeleteFunc(listed, func(node int) bool { return node >= shape.Nodes() })
	}
	config.ServiceNodes = shape.padServiceNodes(listed, perGroup, keys.Given("service_per_group"))
	d, err := New(config)
	if err != nil {
		keys.Reject(keys.FirstGiven("service_nodes", "service_per_group"), "does not fit the machine: "+err.Error(), fmt.Sprintf("keep to nodes 0 to %d, and leave some for jobs", shape.Nodes()-1))
		return nil
	}
	return d
}

// fitRoutersPerNode refuses the user's own count if it does not divide the machine. A preset's follows a machine that the user has changed.
func (c *Config) fitRoutersPerNode(keys *settings.Table) (ok bool) {
	fitting := min(c.RoutersPerNode, c.Interfaces)
	for c.Interfaces%fitting != 0 || c.Routers%fitting != 0 {
		fitting--
	}
	if fitting != c.RoutersPerNode && keys.Given("routers_per_node") {
		keys.Reject("routers_per_node", fmt.Sprintf("cannot be %d: it must divide both `interfaces`, which is %d, and `routers`, which is %d", c.RoutersPerNode, c.Interfaces, c.Routers),
			fmt.Sprintf("use %d, or change those", fitting))
		return false
	}
	c.RoutersPerNode = fitting
	return true
}

func readClass(keys *settings.Table, colour, between string, rate sim.Rate) LinkClass {
	const mostLinks = 1 << 16
	key := settings.Rate(colour+"_bandwidth", "of each "+colour+" link; by default link_bandwidth")
	class := LinkClass{
		Links:     settings.Int(colour+"_links", "links between "+between).AtLeast(1).AtMost(mostLinks).Read(keys),
		Bandwidth: key.Read(keys),
	}
	// The user's link_bandwidth also replaces a preset's rates for the classes.
	if !keys.Given(key.Name) && (keys.Given("link_bandwidth") || class.Bandwidth == sim.Unlimited) {
		class.Bandwidth = rate
	}
	return class
}

// padServiceNodes brings each group up to its count. Service nodes come in whole
// blades, so it takes the neighbours of the listed ones first, and then the group's first nodes.
// A count that is not the user's own takes at most half of a group.
func (d *Dragonfly) padServiceNodes(listed, perGroup []int, usersOwn bool) []int {
	if perGroup == nil || slices.ContainsFunc(listed, func(node int) bool { return node >= d.Nodes() }) {
		return listed
	}
	groupSize := d.perGroup * d.config.NodesPerRouter
	taken, counts := make([]bool, d.Nodes()), make([]int, d.config.Groups)
	var nodes []int
	take := func(node int, always bool) {
		group := node / groupSize
		wanted := perGroup[group%len(perGroup)]
		if !usersOwn {
			wanted = min(wanted, groupSize/2)
		}
		if !taken[node] && (always || counts[group] < wanted) {
			taken[node], nodes = true, append(nodes, node)
			counts[group]++
		}
	}
	for _, node := range listed {
		take(node, true)
	}
	for _, node := range listed {
		for position := range d.config.NodesPerRouter {
			take(node-node%d.config.NodesPerRouter+position, false)
		}
	}
	for node := range d.Nodes() {
		take(node, false)
	}
	return nodes
}
