package storage

import (
	"fmt"
	"slices"

	"hpcsim/machine"
	"hpcsim/sim/settings"
)

// A psetLayout is the Blue Gene's I/O wiring: midplanes that are all wired
// alike, cut into blocks of nodes, psets, which each have one I/O node.
type psetLayout struct {
	pset, midplane []int
	bridges        [][]int // coordinates within a midplane
}

func readPsetLayout(keys *settings.Table) psetLayout {
	return psetLayout{
		pset:     settings.List(settings.Int("pset", "sides of the block of nodes that share an I/O node").AtLeast(1)).Read(keys),
		midplane: settings.List(settings.Int("midplane", "sides of the block in which the bridge positions repeat").AtLeast(1)).Read(keys),
		bridges:  settings.List(settings.List(settings.Int("bridge_coordinates", "positions of the bridges within a midplane").AtLeast(0))).Read(keys),
	}
}

// psets is a layout applied to one partition.
type psets struct {
	psetLayout
	dims  []int
	count int

	bridgeNodes, bridgePsets []int
	firstBridge              []int // of each pset, and one past the last
}

func (l psetLayout) tile(keys *settings.Table, topology machine.Topology) *psets {
	grid, _ := topology.(machine.Grid)
	wrongLength := func(list []int) bool { return grid == nil || len(list) != len(grid.Dims()) }
	if wrongLength(l.pset) || wrongLength(l.midplane) || slices.ContainsFunc(l.bridges, wrongLength) {
		keys.Reject(keys.FirstGiven("pset", "midplane", "bridge_coordinates"), fmt.Sprintf("does not fit a %v", topology),
			"give pset, midplane and each of bridge_coordinates an entry for every dimension, or list machine.storage.bridges instead")
		return nil
	}
	p := &psets{psetLayout: l, dims: grid.Dims(), count: 1, firstBridge: []int{0}}
	for d := range p.dims {
		p.count *= p.along(d)
	}
	for pset := range p.count {
		p.addBridges(pset)
		if len(p.bridgeNodes) == p.firstBridge[pset] {
			keys.Reject(keys.FirstGiven("bridge_coordinates", "pset", "midplane"), fmt.Sprintf("leaves pset %d without a bridge", pset),
				"give at least one position in every pset of a midplane")
			return nil
		}
		p.firstBridge = append(p.firstBridge, len(p.bridgeNodes))
	}
	return p
}

// along returns the number of psets along a dimension.
func (p *psets) along(d int) int { return (p.dims[d]-1)/p.pset[d] + 1 }

// addBridges finds the positions that lie in a pset. Where the machine's edge cuts a pset short,
// they wrap into what is left.
func (p *psets) addBridges(pset int) {
	corner := make([]int, len(p.dims))
	for d, rest := len(corner)-1, pset; d >= 0; d-- {
		corner[d], rest = rest%p.along(d)*p.pset[d], rest/p.along(d)
	}
positions:
	for _, position := range p.bridges {
		node := 0
		for d, side := range p.dims {
			offset := position[d] - corner[d]%p.midplane[d]
			if offset < 0 || offset >= p.pset[d] {
				continue positions
			}
			node = node*side + corner[d] + offset%(side-corner[d])
		}
		p.bridgeNodes, p.bridgePsets = append(p.bridgeNodes, node), append(p.bridgePsets, pset)
	}
}

func (p *psets) of(node int) (pset int) {
	for d, weight := len(p.dims)-1, 1; d >= 0; d-- {
		pset += node % p.dims[d] / p.pset[d] * weight
		node, weight = node/p.dims[d], weight*p.along(d)
	}
	return pset
}

// bridgeOf picks among the bridges of a node's pset by the first dimension in
// which one is nearer, going round a midplane. On the Blue Gene/Q's positions
// that gives each bridge 64 nodes, and each node a nearest bridge.
func (p *psets) bridgeOf(node int) int {
	pset := p.of(node)
	best, least := 0, -1
	for bridge := p.firstBridge[pset]; bridge < p.firstBridge[pset+1]; bridge++ {
		// The distances as digits, the first dimension's weighing most.
		remoteness, here, there := 0, node, p.bridgeNodes[bridge]
		for d, weight := len(p.dims)-1, 1; d >= 0; d-- {
			side := p.dims[d]
			straight := max(here%side-there%side, there%side-here%side)
			remoteness += min(straight, max(p.midplane[d]-straight, 0)) * weight
			here, there, weight = here/side, there/side, weight*side
		}
		if least < 0 || remoteness < least {
			best, least = bridge, remoteness
		}
	}
	return best
}
