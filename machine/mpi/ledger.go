package mpi

import (
	"fmt"

	"hpcsim/sim"
)

// A ledger follows blocks of data through a collective. The blocks themselves
// exist once, and messages name them. The ledger gives those messages their
// sizes, and proves that each rank sends only what it has and gets all it needs.
type ledger struct {
	sums []sim.Bytes // a Fenwick tree of the blocks' sizes, since they become known one by one
	held []holding   // by rank
}

// A holding is a run of blocks, and a count of stray ones that do not touch it.
type holding struct {
	span
	strays int32
}

func newLedger(blocks, ranks int) ledger {
	return ledger{sums: make([]sim.Bytes, blocks+1), held: make([]holding, ranks)}
}

func (l *ledger) all() span { return blocks(0, len(l.sums)-1) }

func (l *ledger) setSize(block int, size sim.Bytes) {
	for i := block + 1; i < len(l.sums); i += i & -i {
		l.sums[i] += size
	}
}

func (l *ledger) sizeBelow(block int32) (size sim.Bytes) {
	for i := block; i > 0; i -= i & -i {
		size += l.sums[i]
	}
	return size
}

func (l *ledger) sizeOf(s span) sim.Bytes {
	total := l.all().count
	if end := s.first + s.count; end > total {
		return l.sizeBelow(total) - l.sizeBelow(s.first) + l.sizeBelow(end-total)
	}
	return l.sizeBelow(s.first+s.count) - l.sizeBelow(s.first)
}

// offset is how far block b lies after block a, going round the end if need be.
func (l *ledger) offset(a, b int32) int32 {
	if b < a {
		return b - a + l.all().count
	}
	return b - a
}

// require stops the run unless a rank has the blocks. That would be a fault in an algorithm.
func (l *ledger) require(rank int, s span) {
	h := l.held[rank]
	if h.count+h.strays < l.all().count && l.offset(h.first, s.first)+s.count > h.count {
		panic(fmt.Sprintf("mpi: the algorithm needs blocks %v on a rank that has only %v", s, h))
	}
}

func (l *ledger) pack(rank int, a action, s span) content {
	if a == passAllBlocks {
		s = l.all()
	}
	l.require(rank, s)
	return content{size: l.sizeOf(s), span: s}
}

func (l *ledger) unpack(rank int, _ action, _ int, received content) {
	h, s, total := &l.held[rank], received.span, l.all().count
	switch {
	case h.count == 0:
		h.span = s
	case l.offset(h.first, s.first) <= h.count:
		h.count = min(max(h.count, l.offset(h.first, s.first)+s.count), total)
	case l.offset(s.first, h.first) <= s.count:
		h.span = span{s.first, min(max(s.count, l.offset(s.first, h.first)+h.count), total)}
	default:
		h.strays += s.count
	}
}

func (l *ledger) finishInHardware() {}

// partStart cuts length elements into parts that differ by at most one, the longer ones first.
func partStart(length, parts, part int) int {
	return length/parts*part + min(part, length%parts)
}
