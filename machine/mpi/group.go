package mpi

import (
	"encoding/binary"
	"hash/fnv"
	"slices"
)

// A Group is an ordered list of ranks of a communicator. It never changes, so ranks may share one.
type Group struct {
	ranks    []int
	index    map[int]int // nil if the ranks rise
	identity uint64
}

// NewGroup makes a group of distinct ranks.
func NewGroup(ranks []int) *Group {
	g := &Group{ranks: slices.Clone(ranks)}
	if !slices.IsSorted(ranks) {
		g.index = make(map[int]int, len(ranks))
	}
	hash := fnv.New64a()
	var buffer [8]byte
	for i, rank := range ranks {
		if _, twice := g.index[rank]; twice || i > 0 && rank == ranks[i-1] {
			panic("mpi: a group names a rank twice")
		}
		if g.index != nil {
			g.index[rank] = i
		}
		hash.Write(binary.LittleEndian.AppendUint64(buffer[:0], uint64(rank)))
	}
	g.identity = hash.Sum64()
	return g
}

// Size returns the number of ranks in the group.
func (g *Group) Size() int { return len(g.ranks) }

// Rank returns the rank at a place in the group.
func (g *Group) Rank(index int) int { return g.ranks[index] }

// Index returns the place of a rank in the group, or false if it has none.
func (g *Group) Index(rank int) (int, bool) {
	if n := len(g.ranks); g.index == nil && n > 0 && g.ranks[n-1]-g.ranks[0] == n-1 && g.ranks[0] <= rank && rank <= g.ranks[n-1] {
		return rank - g.ranks[0], true // they are consecutive
	} else if g.index == nil {
		return slices.BinarySearch(g.ranks, rank)
	}
	index, ok := g.index[rank]
	return index, ok
}
