package mpi

import "math/bits"

// The schedules here need a power of two. As in MPICH, the extra ranks first
// fold into a neighbour and later get the result from it. That keeps the order of the ranks.

type hypercube struct{ dims, corners, extra int }

func (p position) cube() hypercube {
	dims := bits.Len(uint(p.size)) - 1
	return hypercube{dims, 1 << dims, p.size - 1<<dims}
}

// cornerOf returns false for a rank that is folded away.
func (h hypercube) cornerOf(rank int) (int, bool) {
	if rank < 2*h.extra {
		return rank / 2, rank%2 == 0
	}
	return rank - h.extra, true
}

func (h hypercube) rankAt(corner int) int { return corner + min(corner, h.extra) }

func foldIn(at position, k int) (step, bool) {
	due := k == 0 && at.rank < 2*at.cube().extra
	if at.rank%2 == 1 {
		return sendTo(at.rank-1, blocks(at.rank, 1)), due
	}
	return receiveFrom(at.rank + 1), due
}

func foldOut(at position, k int) (step, bool) {
	s, due := foldIn(at, k)
	return step{to: s.from, from: s.to}, due
}

// doubling swaps with the corner 2^k away. Its span is the ranks heard from so far.
func doubling(at position, k int) (step, bool) {
	cube := at.cube()
	corner, in := cube.cornerOf(at.rank)
	if !in || k >= cube.dims {
		return idle, false
	}
	partner, low := cube.rankAt(corner^1<<k), corner>>k<<k
	first := cube.rankAt(low)
	return step{to: partner, from: partner, span: blocks(first, cube.rankAt(low+1<<k)-first)}, true
}

// kept returns the parts of a long value that a corner still has after some halvings.
func (h hypercube) kept(corner, halvings int) span {
	count := h.corners >> halvings
	return blocks(int(bits.Reverse32(uint32(corner))>>(32-halvings))*count, count)
}

// halving gives half of what a corner has to the corner 2^k away.
func halving(at position, k int) (step, bool) {
	s, ok := doubling(at, k)
	if ok {
		corner, _ := at.cube().cornerOf(at.rank)
		s.span = at.cube().kept(corner^1<<k, k+1)
	}
	return s, ok
}

// unhalving retraces halving, so that every corner gets all the parts.
func unhalving(at position, k int) (step, bool) {
	cube := at.cube()
	corner, in := cube.cornerOf(at.rank)
	dim := cube.dims - 1 - k
	if !in || dim < 0 {
		return idle, false
	}
	partner := cube.rankAt(corner ^ 1<<dim)
	return step{to: partner, from: partner, span: cube.kept(corner, dim+1)}, true
}

// unhalvingToZero retraces halving one way, so that only rank 0 gets all the parts.
func unhalvingToZero(at position, k int) (step, bool) {
	s, ok := unhalving(at, k)
	if !ok {
		return idle, false
	}
	corner, _ := at.cube().cornerOf(at.rank)
	switch corner >> (at.cube().dims - 1 - k) {
	case 0:
		return receiveFrom(s.from), true
	case 1:
		return sendTo(s.to, s.span), true
	}
	return idle, false
}
