package torus

import (
	"maps"
	"slices"

	"hpcsim/sim/flow"
)

// LastLink returns the last link of the route between two different nodes.
func (t *Torus) LastLink(from, to int) flow.Link {
	for place := len(t.order) - 1; ; place-- {
		d := t.order[place]
		dim := t.dims[d]
		here, there := dim.coordinate(from), dim.coordinate(to)
		if here == there {
			continue
		}
		direction, tied := dim.direction(here, there)
		if tied && t.breaksTiesByParity {
			direction = t.parity(to + (here-there)*dim.stride)
		}
		before := (there - 1 + 2*direction + dim.side) % dim.side
		return t.linkID(to+(before-there)*dim.stride, d, direction)
	}
}

// Inflows splits the nodes by the dimensions that routes correct last. A route ends in the last one in
// which its ends differ, on a link that depends on the receiver only through that coordinate and its parity.
func (t *Torus) Inflows(nodes []int, visit func(senders, receivers []int)) {
	var split func(indices []int, place int)
	split = func(indices []int, place int) {
		if place < 0 || len(indices) < 2 {
			return
		}
		dim, groups := t.dims[t.order[place]], map[int][]int{}
		for _, i := range indices {
			groups[dim.coordinate(nodes[i])] = append(groups[dim.coordinate(nodes[i])], i)
		}
		for _, at := range slices.Sorted(maps.Keys(groups)) {
			senders := slices.DeleteFunc(slices.Clone(indices), func(i int) bool { return dim.coordinate(nodes[i]) == at })
			for parity := range 2 {
				receivers := slices.DeleteFunc(slices.Clone(groups[at]), func(i int) bool { return t.parity(nodes[i]) != parity })
				if len(senders) > 0 && len(receivers) > 0 {
					visit(senders, receivers)
				}
			}
			split(groups[at], place-1)
		}
	}
	all := make([]int, len(nodes))
	for i := range all {
		all[i] = i
	}
	split(all, len(t.order)-1)
}
