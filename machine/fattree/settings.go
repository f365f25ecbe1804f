package fattree

import (
	"cmp"
	"fmt"

	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// Read builds the fat tree that the [machine] table describes. It returns nil after noting a problem.
func Read(keys *settings.Table, jobNodes int) machine.Topology {
	count := func(name, help string) settings.Key[int] {
		return settings.Int(name, help).AtLeast(1).AtMost(machine.MaxNodes)
	}
	// The Spec has declared and checked this key.
	interfaces := settings.Int("interfaces", "network interfaces of a node").Default(1).Read(keys)
	config := Config{
		Levels:        count("levels", "levels of switches; unless you give it, more are added if the nodes need them").Default(2).AtMost(maxLevels).Read(keys),
		Radix:         count("radix", "ports of a switch; an even number").AtLeast(2).Required().Read(keys),
		NodesPerLeaf:  count("nodes_per_leaf", "nodes on a switch of the lowest level, or interfaces unless `wiring` is by-node; by default half the radix, or all of it with one level").Read(keys),
		Nodes:         count("nodes", "nodes that are installed; by default all that the tree has room for").Read(keys),
		Wiring:        settings.Choice("wiring", "whether a node has one port of a leaf, each interface goes to the leaf of its rail, or the interfaces fill the leaves in order", wirings...).Default(ByNode).Read(keys),
		Interfaces:    interfaces,
		LinkBandwidth: settings.Rate("link_bandwidth", "of each link between switches, in each direction").Read(keys),
		Routing:       settings.Choice("routing", "how routes are chosen", routings...).Default(Deterministic).Read(keys),
	}.withDefaults()
	taper := settings.Number("taper", "a leaf's ports down for each port up; 1 does not block, and 2 halves the bisection").Default(1).AtLeast(1).Read(keys)
	if !keys.OK() {
		return nil
	} else if config.Radix%2 != 0 {
		keys.Reject("radix", fmt.Sprintf("cannot be %d: a switch has as many ports up as down", config.Radix), fmt.Sprintf("use an even number, such as %d", config.Radix+1))
		return nil
	} else if config.Levels == 1 && config.leavesInBlock() > 1 {
		keys.Reject(keys.FirstGiven("levels", "wiring"), "leaves the rails of a tree of one level with nothing to join them", `use 2 levels, or wiring = "in-order" for a single switch`)
		return nil
	}
	notes := append(config.fit(keys, taper, jobNodes), config.fitWiring(keys, interfaces)...)
	tree, err := New(config)
	switch {
	case err == nil:
		tree.notes = notes
		return tree
	case config.NodesPerLeaf+config.Uplinks > config.Radix:
		keys.Reject(keys.FirstGiven("nodes_per_leaf", "radix", "taper"), "does not fit: "+err.Error(), "use fewer nodes_per_leaf, more taper or a larger radix")
	case float64(max(config.Nodes, 1)) > config.room():
		keys.Reject(keys.FirstGiven("nodes", "levels", "radix", "interfaces"), "does not fit the tree: "+err.Error(), "use fewer nodes, more levels or a larger radix")
	default:
		keys.Reject(keys.FirstGiven("levels", "nodes", "radix", "nodes_per_leaf"), "makes a tree that is not possible: "+err.Error(), "use fewer levels or nodes, or a smaller radix")
	}
	return nil
}

// fit settles the nodes, the levels and the ports of a leaf, and says where they differ from what was asked
// for. The nodes do not depend on the taper, so that a sweep of that compares like with like.
func (c *Config) fit(keys *settings.Table, taper float64, jobNodes int) (notes []string) {
	levels := c.Levels
	followsJob := c.Nodes == 0 && c.Levels > 1 && !keys.Given("levels") && float64(jobNodes) > c.room()
	if followsJob {
		c.Nodes = jobNodes
	}
	if !keys.Given("levels") && (keys.Given("nodes") || followsJob || c.Interfaces > 1) {
		c.addLevels()
	}
	if _, isStated := keys.Peek("levels"); !isStated {
		levels = c.Levels
	}
	if !keys.Given("nodes") { // a preset's, in a tree that the user may have made smaller
		c.Nodes = int(min(float64(c.Nodes), c.room()))
	}
	if c.Levels == 1 {
		keys.Unused("on a single switch", "taper", "link_bandwidth", "routing")
		return nil
	}
	c.Uplinks, _ = uplinksFor(c.NodesPerLeaf, taper)
	isPossible := c.NodesPerLeaf < c.Radix && c.capacity() <= machine.MaxNodes && float64(c.Nodes) <= c.room()
	if c.NodesPerLeaf+c.Uplinks > c.Radix && keys.Given("taper") && isPossible {
		c.Nodes = cmp.Or(c.Nodes, int(c.room()))
		notes = append(notes, c.shrinkLeaves(taper))
		c.addLevels()
	}
	if _, isExact := uplinksFor(c.NodesPerLeaf, taper); !isExact {
		notes = append(notes, fmt.Sprintf("a taper of %.4g gives no whole number of uplinks for the %d %s of a leaf, so it has %d, which is a taper of %.3g",
			taper, c.NodesPerLeaf, c.plugs(), c.Uplinks, float64(c.NodesPerLeaf)/float64(c.Uplinks)))
	}
	if c.Levels > levels {
		notes = append(notes, fmt.Sprintf("the tree has %d levels instead of %d, to make room for its %d nodes", c.Levels, levels, c.Nodes))
	}
	return notes
}

// fitWiring keeps a change of wiring from silently changing what link_bandwidth stands for.
func (c *Config) fitWiring(keys *settings.Table, interfaces int) []string {
	hasRails := settings.Bool("rails", "whether each interface has a network of its own").Default(false).Read(keys)
	switch {
	case interfaces == 1:
		keys.Unused("on nodes with one interface", "wiring")
	case c.Levels == 1:
	case c.Wiring == ByNode && keys.Given("wiring") && !hasRails:
		return []string{fmt.Sprintf(`wired by node, the %d interfaces of a node count as one port of a leaf, with one uplink at most; wiring = "in-order" gives each its own`, interfaces)}
	case c.Wiring != ByNode && hasRails && !keys.Given("rails") && !keys.Given("link_bandwidth") && c.LinkBandwidth != sim.Unlimited:
		c.LinkBandwidth /= sim.Rate(interfaces)
		return []string{fmt.Sprintf("the preset's link_bandwidth is that of %d rails together, so a cable of this wiring has %v", interfaces, c.LinkBandwidth)}
	}
	return nil
}
