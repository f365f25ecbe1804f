package fattree

import (
	"fmt"
	"math"
)

// uplinksFor returns the fewest uplinks with which a leaf has at most some taper, and whether it then has just that. It lets 1.33 stand for 4:3.
func uplinksFor(downlinks int, taper float64) (uplinks int, isExact bool) {
	const slack = 0.005
	exact := float64(downlinks) / taper
	if math.Abs(math.Round(exact)-exact) <= slack*exact {
		return int(math.Round(exact)), true
	}
	return int(math.Ceil(exact)), false
}

// shrinkLeaves moves nodes off the leaves until their uplinks have ports.
func (c *Config) shrinkLeaves(taper float64) (note string) {
	before := *c
	for c.NodesPerLeaf+c.Uplinks > c.Radix {
		c.NodesPerLeaf--
		c.Uplinks, _ = uplinksFor(c.NodesPerLeaf, taper)
	}
	return fmt.Sprintf("with a taper of %.4g a leaf would need %d ports and has %d, so it takes %d %s instead of %d, and there are more leaves",
		taper, before.NodesPerLeaf+before.Uplinks, c.Radix, c.NodesPerLeaf, c.plugs(), before.NodesPerLeaf)
}

// addLevels adds the levels that the nodes need.
func (c *Config) addLevels() {
	for c.Levels > 1 && c.Levels < maxLevels && c.Radix > 2 && c.room() < float64(max(c.Nodes, 1)) {
		c.Levels++
	}
}

// plugs names what the downward ports of a leaf lead to.
func (c Config) plugs() string {
	if c.Interfaces > 1 {
		return "interfaces"
	}
	return "nodes"
}

// Notes say where the tree differs from what its keys asked for.
func (f *FatTree) Notes() []string { return f.notes }
