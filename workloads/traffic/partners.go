package traffic

import (
	"fmt"
	"math"
	"math/bits"

	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// partnerRule returns the one node that each sends to. It returns nil if the pattern has no such rule, or does not fit the job.
func (f *flowPattern) partnerRule(keys *settings.Table, p *platform.Platform) func(node int) int {
	n := f.nodes
	switch f.name {
	case permutation:
		// One cycle, so that no node sends to itself.
		cycle, next := sim.NewStream(p.Seed, "flow pairs", 0).Perm(n), make([]int, n)
		for i, node := range cycle {
			next[node] = cycle[(i+1)%n]
		}
		return func(i int) int { return next[i] }
	case incast:
		return func(int) int { return 0 }
	case shift:
		return func(i int) int { return (i + f.shift%n) % n }
	case bisection:
		return func(i int) int { return (i + n/2) % n }
	case transpose:
		side := int(math.Sqrt(float64(n)))
		if side*side == n {
			return func(i int) int { return i%side*side + i/side }
		}
		f.rejectCount(keys, "a square number", max(side*side, 4))
	case bitComplement, bitReverse, shuffle:
		if n&(n-1) == 0 {
			return bitRule(f.name, n)
		}
		f.rejectCount(keys, "a power of two", 1<<(bits.Len(uint(n))-1))
	case tornado:
		return alongEachSide(sidesOfJob(p), func(side int) int { return (side+1)/2 - 1 })
	case neighbour:
		return alongEachSide(sidesOfJob(p), func(int) int { return 1 })
	case nextGroup:
		return nextGroupRule(keys, p)
	}
	return nil
}

func (f *flowPattern) rejectCount(keys *settings.Table, needed string, fitting int) {
	keys.Reject("pattern", fmt.Sprintf("cannot be %q on %d nodes, which is not %s", f.name, f.nodes, needed), fmt.Sprintf("give the job such a number, as in job.nodes = %d", fitting))
}

func bitRule(name patternName, nodes int) func(int) int {
	width := bits.Len(uint(nodes)) - 1
	switch name {
	case bitComplement:
		return func(i int) int { return nodes - 1 - i }
	case bitReverse:
		return func(i int) int { return int(bits.Reverse(uint(i)) >> (bits.UintSize - width)) }
	}
	return func(i int) int { return (i<<1 | i>>(width-1)) & (nodes - 1) }
}

// sidesOfJob returns those of the grid that the job's nodes form. Nodes that form none are one ring.
func sidesOfJob(p *platform.Platform) []int {
	nodes := p.Job.Nodes()
	grid, ok := p.Topology.(machine.Grid)
	if !ok {
		return []int{len(nodes)}
	}
	type plane struct{ dimension, at int }
	sides, seen, volume := make([]int, len(grid.Dims())), map[plane]bool{}, 1
	var coordinates []int
	for _, node := range nodes {
		coordinates = grid.Coordinates(coordinates[:0], node)
		for dimension, at := range coordinates {
			if !seen[plane{dimension, at}] {
				seen[plane{dimension, at}] = true
				sides[dimension]++
			}
		}
	}
	for _, side := range sides {
		volume *= side
	}
	if volume != len(nodes) {
		return []int{len(nodes)}
	}
	return sides
}

func alongEachSide(sides []int, steps func(side int) int) func(int) int {
	return func(from int) (to int) {
		for d, stride := len(sides)-1, 1; d >= 0; d, stride = d-1, stride*sides[d] {
			to += (from/stride + steps(sides[d])) % sides[d] * stride
		}
		return to
	}
}

// nextGroupRule pairs each node with the one in the same place of the job's next group.
func nextGroupRule(keys *settings.Table, p *platform.Platform) func(int) int {
	hierarchy, ok := p.Topology.(machine.Hierarchy)
	if !ok {
		keys.Reject("pattern", fmt.Sprintf("cannot be %q on a machine without groups", nextGroup), `use a dragonfly, or "tornado" for the worst case of a torus`)
		return nil
	}
	var groups [][]int
	var address []int
	last := -1
	for i, node := range p.Job.Nodes() {
		if address = hierarchy.Address(address[:0], node); address[0] != last {
			groups, last = append(groups, nil), address[0]
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], i)
	}
	if len(groups) < 2 {
		keys.Reject("pattern", fmt.Sprintf("cannot be %q for a job that lies in one group", nextGroup), `raise job.nodes, or set job.allocation = "random"`)
		return nil
	}
	partners := make([]int, len(p.Job.Nodes()))
	for g, group := range groups {
		next := groups[(g+1)%len(groups)]
		for place, i := range group {
			partners[i] = next[place%len(next)]
		}
	}
	return func(i int) int { return partners[i] }
}
