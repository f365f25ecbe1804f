package schedule

import (
	"fmt"

	"hpcsim/internal/base/prefetch"
	"hpcsim/sim"
)

// A Ledger follows blocks of data through a collective. The blocks themselves
// exist once, and messages name them. The ledger gives those messages their
// sizes, and proves that each rank sends only what it has and gets all it needs.
type Ledger struct {
	sums []sim.Bytes // a Fenwick tree of the blocks' sizes, since they become known one by one
	held []holding   // by rank
	sets *blockSets  // nil until some rank's blocks have a gap
	// alike counts the blocks that have the first size to be set. If that is all, their sums are products.
	alike     int
	firstSize sim.Bytes
}

// A holding is exactly the blocks that a rank has. Most algorithms keep them in one run.
// From the first gap on, they are in a set instead.
type holding struct {
	run Span
	set blockSet
}

// NewLedger returns a ledger in which no rank has any block.
func NewLedger(blocks, ranks int) Ledger {
	return Ledger{sums: make([]sim.Bytes, blocks+1), held: make([]holding, ranks)}
}

// Holdings returns what the ledger keeps for each rank, for prefetching.
func (l *Ledger) Holdings() prefetch.Array { return prefetch.ArrayOf(l.held) }

// All returns the span of every block.
func (l *Ledger) All() Span { return Blocks(0, len(l.sums)-1) }

// SetSize gives a block its size, once.
func (l *Ledger) SetSize(block int, size sim.Bytes) {
	if l.alike == 0 || size == l.firstSize {
		l.alike, l.firstSize = l.alike+1, size
	}
	for i := block + 1; i < len(l.sums); i += i & -i {
		l.sums[i] += size
	}
}

func (l *Ledger) sizeBelow(block int32) (size sim.Bytes) {
	for i := block; i > 0; i -= i & -i {
		size += l.sums[i]
	}
	return size
}

// SizeOf returns the bytes of some blocks.
func (l *Ledger) SizeOf(s Span) sim.Bytes {
	total := l.All().Count
	if l.alike == int(total) {
		return l.firstSize * sim.Bytes(s.Count)
	} else if end := s.First + s.Count; end > total {
		return l.sizeBelow(total) - l.sizeBelow(s.First) + l.sizeBelow(end-total)
	}
	return l.sizeBelow(s.First+s.Count) - l.sizeBelow(s.First)
}

// offset is how far block b lies after block a, going round the end if need be.
func (l *Ledger) offset(a, b int32) int32 {
	if b < a {
		return b - a + l.All().Count
	}
	return b - a
}

// IsEmpty reports whether a rank has no block yet.
func (l *Ledger) IsEmpty(rank int) bool { return l.held[rank].run.Count == 0 }

// Give notes that a rank has the blocks. It may have had some of them before.
func (l *Ledger) Give(rank int, s Span) {
	h, total := &l.held[rank], l.All().Count
	switch run := h.run; {
	case s.Count == 0:
	case h.set != noBlocks:
		h.set = l.sets.add(h.set, s)
	case run.Count == 0:
		h.run = s
	case l.offset(run.First, s.First) <= run.Count:
		h.run.Count = min(max(run.Count, l.offset(run.First, s.First)+s.Count), total)
	case l.offset(s.First, run.First) <= s.Count:
		h.run = Span{s.First, min(max(s.Count, l.offset(s.First, run.First)+run.Count), total)}
	default:
		if l.sets == nil {
			l.sets = newBlockSets(total)
		}
		h.set = l.sets.add(l.sets.add(noBlocks, run), s)
	}
}

func (l *Ledger) has(rank int, s Span) bool {
	h := l.held[rank]
	if h.set != noBlocks {
		return l.sets.contains(h.set, s)
	}
	return l.offset(h.run.First, s.First)+s.Count <= h.run.Count || h.run.Count == l.All().Count || s.Count == 0
}

// Require panics unless a rank has the blocks. That would be a fault in an algorithm.
func (l *Ledger) Require(rank int, s Span) {
	if !l.has(rank, s) {
		l.reportMissing(rank, s)
	}
}

// reportMissing is not inlined, since ranks call Require on their own small stacks.
//
//go:noinline
func (l *Ledger) reportMissing(rank int, s Span) {
	block := s.First
	for l.has(rank, Span{block, 1}) {
		block = (block + 1) % l.All().Count
	}
	panic(fmt.Sprintf("mpi: the algorithm needs block %d on rank %d of its communicator, which never got it", block, rank))
}
