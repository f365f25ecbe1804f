package grid

import (
	"slices"

	"hpcsim/sim"
)

// A Border is a face, an edge or a corner of a rank's block, together with the opposite one.
type Border struct {
	Offset []int // of the neighbour, along each dimension; the first that is not 0 is 1
	Size   sim.Bytes
}

// Offsets returns those of the borders that cross at most some of the given dimensions at once. The faces come first.
func (g Grid) Offsets(dimensions []int, mostCrossed int) (all [][]int) {
	type partial struct {
		offset []int
		next   int // place among the dimensions
	}
	level := []partial{{make([]int, len(g.Sides)), 0}}
	for crossed := range mostCrossed {
		var longer []partial
		for _, p := range level {
			for place := p.next; place < len(dimensions); place++ {
				for _, step := range []int{1, -1}[:min(crossed+1, 2)] {
					if d := dimensions[place]; g.Sides[d] > 1 {
						offset := slices.Clone(p.offset)
						offset[d] = step
						all, longer = append(all, offset), append(longer, partial{offset, place + 1})
					}
				}
			}
		}
		level = longer
	}
	return all
}

// Around returns what a rank swaps across some borders.
func (g Grid) Around(rank int, borders []Border) (faces []Face) {
	at := g.Place(rank)
	for i, b := range borders {
		for up := range 2 {
			neighbour, exists := 0, true
			for d, side := range g.Sides {
				next := at[d] + (2*up-1)*b.Offset[d]
				wrapped := (next + side) % side
				neighbour, exists = neighbour*side+wrapped, exists && (g.Periodic || wrapped == next)
			}
			if exists {
				faces = append(faces, Face{neighbour, 2*i + up, b.Size})
			}
		}
	}
	return faces
}
