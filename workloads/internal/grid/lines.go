package grid

import (
	"slices"

	"hpcsim/machine/mpi"
)

// Stride returns how far apart the ranks of two neighbours along a dimension are.
func (g Grid) Stride(dimension int) int {
	stride := 1
	for _, side := range g.Sides[dimension+1:] {
		stride *= side
	}
	return stride
}

// Size returns the number of ranks in a line along some dimensions. With two of them, a line is a plane.
func (g Grid) Size(along []int) int {
	size := 1
	for _, d := range along {
		size *= g.Sides[d]
	}
	return size
}

// LineOf returns the number of a rank's line, whose ranks differ only along some dimensions.
func (g Grid) LineOf(rank int, along []int) (line int) {
	for d, at := range g.Place(rank) {
		if !slices.Contains(along, d) {
			line = line*g.Sides[d] + at
		}
	}
	return line
}

// Lines returns the ranks of each line.
func (g Grid) Lines(along []int) []*mpi.Group {
	ranks := g.Sides[0] * g.Stride(0)
	members := make([][]int, ranks/g.Size(along))
	for rank := range ranks {
		line := g.LineOf(rank, along)
		members[line] = append(members[line], rank)
	}
	groups := make([]*mpi.Group, len(members))
	for line := range groups {
		groups[line] = mpi.NewGroup(members[line])
	}
	return groups
}

// FirstLine returns the ranks of the line that begins with rank 0.
func (g Grid) FirstLine(along []int) []int {
	ranks := []int{0}
	for _, d := range along {
		var longer []int
		for _, rank := range ranks {
			for at := range g.Sides[d] {
				longer = append(longer, rank+at*g.Stride(d))
			}
		}
		ranks = longer
	}
	return ranks
}
