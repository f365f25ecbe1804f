package aggregation

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"hpcsim/sim"
)

// A Chunk is a run of a file's bytes that one call writes or reads.
type Chunk struct{ Offset, Size sim.Bytes }

func (c Chunk) end() sim.Bytes { return c.Offset + c.Size }

// A coverage is the bytes of a file that are accessed, as rising extents that do not touch.
type coverage []Chunk

// within returns the covered parts of a range.
func (c coverage) within(r Chunk) (parts []Chunk) {
	for i := sort.Search(len(c), func(i int) bool { return c[i].end() > r.Offset }); i < len(c) && c[i].Offset < r.end(); i++ {
		if part := c[i].clip(r); part.Size > 0 {
			parts = append(parts, part)
		}
	}
	return parts
}

func (c coverage) holds(offset sim.Bytes) bool { return c.within(Chunk{offset, 1}) != nil }

func (c Chunk) clip(to Chunk) Chunk {
	start := max(c.Offset, to.Offset)
	return Chunk{start, max(min(c.end(), to.end())-start, 0)}
}

// coalesce joins the chunks that follow each other in the file, and drops empty ones.
func coalesce(chunks []Chunk) (extents []Chunk) {
	for _, chunk := range chunks {
		if last := len(extents) - 1; last >= 0 && extents[last].end() == chunk.Offset {
			extents[last].Size += chunk.Size
		} else if chunk.Size > 0 {
			extents = append(extents, chunk)
		}
	}
	return extents
}

// inFileOrder sorts chunks, and joins those that touch or overlap.
func inFileOrder(chunks []Chunk) coverage {
	byOffset := func(a, b Chunk) int { return cmp.Compare(a.Offset, b.Offset) }
	if !slices.IsSortedFunc(chunks, byOffset) {
		chunks = slices.SortedFunc(slices.Values(chunks), byOffset)
	}
	var joined coverage
	for _, chunk := range chunks {
		if last := len(joined) - 1; last >= 0 && chunk.Offset <= joined[last].end() {
			joined[last].Size = max(joined[last].Size, chunk.end()-joined[last].Offset)
		} else if chunk.Size > 0 {
			joined = append(joined, chunk)
		}
	}
	return joined
}

// An overlapError names two chunks that share a byte, by their ranks and their places in those ranks' lists.
type overlapError struct {
	ranks, places [2]int
	offset        sim.Bytes
}

func (e *overlapError) Error() string {
	return fmt.Sprintf("ranks %d and %d both declare byte %d", e.ranks[0], e.ranks[1], e.offset)
}

// cover joins the chunks of all ranks. None may start before start, or overlap another.
func cover[L ~[]Chunk](chunks []L, start sim.Bytes) (coverage, error) {
	type owned struct {
		Chunk
		rank, place int
	}
	count := 0
	for _, list := range chunks {
		count += len(list)
	}
	all := make([]owned, 0, count)
	for rank, list := range chunks {
		for place, chunk := range list {
			if chunk.Size > 0 {
				all = append(all, owned{chunk, rank, place})
			}
		}
	}
	slices.SortFunc(all, func(a, b owned) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.rank, b.rank), cmp.Compare(a.place, b.place))
	})
	sorted := make([]Chunk, len(all))
	for i, next := range all {
		if sorted[i] = next.Chunk; next.Offset < start {
			return nil, fmt.Errorf("rank %d declares byte %d, before the file's offset %d", next.rank, next.Offset, start)
		} else if i > 0 && next.Offset < all[i-1].end() {
			return nil, &overlapError{[2]int{all[i-1].rank, next.rank}, [2]int{all[i-1].place, next.place}, next.Offset}
		}
	}
	return coalesce(sorted), nil
}
