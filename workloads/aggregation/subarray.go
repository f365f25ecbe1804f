package aggregation

import (
	"fmt"
	"slices"

	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/internal/grid"
)

// A subarray is an array in row-major order, of which each rank of a grid has one block.
type subarray struct {
	array, grid []int
	elementSize sim.Bytes
}

func readSubarray(keys *settings.Table) subarray {
	return subarray{
		array:       settings.List(settings.Int("array", "subarray: elements along each dimension; the last varies fastest in the file").AtLeast(1)).Read(keys),
		grid:        settings.List(settings.Int("grid", "subarray: ranks along each dimension; by default as near to cubes as they go").AtLeast(1)).Read(keys),
		elementSize: settings.Size("element_size", "subarray: bytes of an element").Default(8).AtLeast(1).Read(keys),
	}
}

// check chooses the grid if none was given.
func (s *subarray) check(keys *settings.Table, ranks int) bool {
	switch {
	case len(s.array) == 0:
		keys.Reject("pattern", "needs the size of the array", "add its elements along each dimension, as in array = [512, 512, 512]")
	case len(s.array) > grid.MaxDimensions:
		keys.Reject("array", fmt.Sprintf("has %d dimensions, and the limit is %d", len(s.array), grid.MaxDimensions), "join dimensions that the grid does not cut")
	case s.grid == nil:
		s.grid = grid.Over(ranks, s.array)
		return true
	case len(s.grid) != len(s.array):
		keys.Reject("grid", fmt.Sprintf("has %d dimensions, and the array has %d", len(s.grid), len(s.array)), "give the ranks along each dimension of the array, with 1 where it is not cut")
	case product(s.grid) != float64(ranks):
		keys.Reject("grid", fmt.Sprintf("has %.0f ranks, and the job has %d", product(s.grid), ranks), "make them equal, or leave the grid out to have one chosen")
	default:
		return true
	}
	return false
}

func product(factors []int) float64 {
	result := 1.0
	for _, factor := range factors {
		result *= float64(factor)
	}
	return result
}

func (s subarray) bytes() float64 { return product(s.array) * float64(s.elementSize) }

// rowDimension returns the last dimension that is cut. A rank's elements from it onwards are consecutive in the file.
func (s subarray) rowDimension() int {
	last := len(s.grid) - 1
	for last > 0 && s.grid[last] == 1 {
		last--
	}
	return last
}

// rows returns the most extents that the ranks can have together.
func (s subarray) rows() float64 {
	last := s.rowDimension()
	return product(s.array[:last]) * float64(s.grid[last])
}

// block returns where a rank's block begins, and its lengths. The first ranks along a dimension get what is left over.
func (s subarray) block(rank int) (starts, lengths []int) {
	starts, lengths = grid.Grid{Sides: s.grid}.Place(rank), make([]int, len(s.array))
	for d, place := range starts {
		each, left := s.array[d]/s.grid[d], s.array[d]%s.grid[d]
		starts[d] = place*each + min(place, left)
		lengths[d] = (place+1)*each + min(place+1, left) - starts[d]
	}
	return starts, lengths
}

func (s subarray) bytesOf(rank int) sim.Bytes {
	_, lengths := s.block(rank)
	size := s.elementSize
	for _, length := range lengths {
		size *= sim.Bytes(length)
	}
	return size
}

// appendRows appends a rank's extents, in an array that begins at an offset.
func (s subarray) appendRows(chunks []Chunk, rank int, offset sim.Bytes) []Chunk {
	starts, lengths := s.block(rank)
	if slices.Contains(lengths, 0) {
		return chunks
	}
	strides, stride := make([]sim.Bytes, len(s.array)), s.elementSize
	for d, length := range slices.Backward(s.array) {
		strides[d], stride = stride, stride*sim.Bytes(length)
	}
	last := s.rowDimension()
	var walk func(d int, offset sim.Bytes)
	walk = func(d int, offset sim.Bytes) {
		if offset += sim.Bytes(starts[d]) * strides[d]; d == last {
			chunks = append(chunks, Chunk{offset, sim.Bytes(lengths[d]) * strides[d]})
			return
		}
		for i := range sim.Bytes(lengths[d]) {
			walk(d+1, offset+i*strides[d])
		}
	}
	walk(0, offset)
	return chunks
}

// generateSubarrays fills the layout of one shared file with an array for each segment, and a call for each array.
func (p pattern) generateSubarrays(l *layout) {
	var size sim.Bytes
	for rank := range l.fileOf {
		size += p.bytesOf(rank)
	}
	l.total = size * sim.Bytes(p.segments)
	file := &l.files[0]
	file.size, file.covered, file.calls, file.chunks = l.total, coverage{{p.offset, l.total}}, p.segments, int(p.rows())*p.segments
	l.accesses = func(rank int) (chunks []Chunk, counts []int) {
		for segment := range sim.Bytes(p.segments) {
			chunks = p.appendRows(chunks, rank, p.offset+segment*size)
		}
		return chunks, slices.Repeat([]int{len(chunks) / p.segments}, p.segments)
	}
}
