package fattree

import (
	"fmt"
	"math"
	"strings"

	"hpcsim/machine"
	"hpcsim/sim/settings"
)

// Read builds the fat tree that the [machine] table describes. It returns nil after noting a problem.
func Read(keys *settings.Table, _ int) machine.Topology {
	count := func(name, help string) settings.Key[int] {
		return settings.Int(name, help).AtLeast(1).AtMost(machine.MaxNodes)
	}
	config := Config{
		Levels:        count("levels", "levels of switches").Default(2).AtMost(maxLevels).Read(keys),
		Radix:         count("radix", "ports of a switch; an even number").AtLeast(2).Required().Read(keys),
		NodesPerLeaf:  count("nodes_per_leaf", "nodes on a switch of the lowest level; by default half the radix, or all of it with one level").Read(keys),
		Nodes:         count("nodes", "nodes that are installed; by default all that the tree has room for").Read(keys),
		LinkBandwidth: settings.Rate("link_bandwidth", "of each link between switches, in each direction").Read(keys),
		Routing:       settings.Choice("routing", "how routes are chosen", routings...).Default(Deterministic).Read(keys),
	}.withDefaults()
	taper := settings.Number("taper", "a leaf's nodes for each of its uplinks; 1 does not block, and 2 halves the bisection").Default(1).AtLeast(1).Read(keys)
	if !keys.OK() {
		return nil
	} else if config.Radix%2 != 0 {
		keys.Reject("radix", fmt.Sprintf("cannot be %d: a switch has as many ports up as down", config.Radix), fmt.Sprintf("use an even number, such as %d", config.Radix+1))
		return nil
	}
	if config.Levels == 1 {
		keys.Unused("on a single switch", "taper", "link_bandwidth", "routing")
	} else if config.Uplinks = uplinksFor(keys, config.NodesPerLeaf, taper); config.Uplinks == 0 {
		return nil
	}
	if !keys.Given("nodes") { // a preset's, in a tree that the user may have made smaller
		config.Nodes = int(min(float64(config.Nodes), config.capacity()))
	}
	tree, err := New(config)
	switch {
	case err == nil:
		return tree
	case config.NodesPerLeaf+config.Uplinks > config.Radix:
		keys.Reject(keys.FirstGiven("nodes_per_leaf", "radix", "taper"), "does not fit: "+err.Error(), "use fewer nodes_per_leaf, more taper or a larger radix")
	case float64(config.Nodes) > config.capacity():
		keys.Reject("nodes", "does not fit the tree: "+err.Error(), "use fewer nodes, more levels or a larger radix")
	default:
		keys.Reject(keys.FirstGiven("levels", "radix", "nodes_per_leaf"), "makes a tree that is not possible: "+err.Error(), "use fewer levels or a smaller radix")
	}
	return nil
}

// uplinksFor returns 0 after noting a taper that gives no whole number of them. It lets 1.33 stand for 4:3.
func uplinksFor(keys *settings.Table, nodesPerLeaf int, taper float64) int {
	const slack = 0.005
	exact := float64(nodesPerLeaf) / taper
	if math.Abs(math.Round(exact)-exact) <= slack*exact {
		return int(math.Round(exact))
	}
	var nearest []string
	for uplinks := math.Ceil(exact); uplinks >= max(math.Floor(exact), 1); uplinks-- {
		nearest = append(nearest, fmt.Sprintf("%.4g", float64(nodesPerLeaf)/uplinks))
	}
	keys.Reject(keys.FirstGiven("taper", "nodes_per_leaf", "radix"), fmt.Sprintf("leaves %.4g uplinks for the %d nodes of a leaf, which is not a whole number", exact, nodesPerLeaf),
		"use a taper of "+strings.Join(nearest, " or ")+", or change nodes_per_leaf")
	return 0
}
