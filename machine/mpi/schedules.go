package mpi

import "math/bits"

// A schedule is a pattern of communication. It gives a rank's k-th step, or
// false after the last. It knows who talks to whom, and nothing of the data.
type schedule func(at position, k int) (step, bool)

// A position is a rank in a communicator, seen from the root of a collective.
type position struct{ rank, size, root int }

// A step sends, receives, does both at once, or is empty.
type step struct {
	to, from int
	span     span // what is sent
	overlaps bool // the next step begins without waiting for this one
}

// A span is consecutive blocks of data, and may wrap round the end. Block i is
// rank i's share, or the i-th part of a long value.
type span struct{ first, count int32 }

const nobody = -1

var idle = step{to: nobody, from: nobody}

func blocks(first, count int) span { return span{int32(first), int32(count)} }
func sendTo(to int, s span) step   { return step{to: to, from: nobody, span: s} }
func receiveFrom(from int) step    { return step{to: nobody, from: from} }

func (p position) relative() int             { return (p.rank - p.root + p.size) % p.size }
func (p position) absolute(relative int) int { return (relative + p.root) % p.size }
func (p position) shifted(by int) int        { return ((p.rank+by)%p.size + p.size) % p.size }

// subtree returns the blocks of the binomial subtree of at most width ranks that starts at a relative rank.
func (p position) subtree(relative, width int) span {
	return blocks(p.absolute(relative), min(width, p.size-relative))
}

// binomialIn collects towards the root, the nearest child first.
func binomialIn(at position, k int) (step, bool) {
	me, mask := at.relative(), 1<<k
	switch {
	case mask >= at.size || me&(mask-1) != 0:
		return idle, false
	case me&mask != 0:
		return sendTo(at.absolute(me-mask), at.subtree(me, mask)), true
	case me+mask < at.size:
		return receiveFrom(at.absolute(me + mask)), true
	}
	return idle, true
}

// binomialOut spreads from the root, the furthest child first.
func binomialOut(at position, k int) (step, bool) {
	me := at.relative()
	mask := me & -me
	if me == 0 {
		mask = 1 << bits.Len(uint(at.size-1))
	}
	mask >>= k
	switch {
	case mask == 0:
		return idle, false
	case k == 0 && me != 0:
		return receiveFrom(at.absolute(me - mask)), true
	case k > 0 && me+mask < at.size:
		return sendTo(at.absolute(me+mask), at.subtree(me+mask, mask)), true
	}
	return idle, true
}

// linearIn has the root receive from each rank in turn.
func linearIn(at position, k int) (step, bool) {
	if at.rank != at.root {
		return sendTo(at.root, blocks(at.rank, 1)), k == 0
	}
	return receiveFrom(at.absolute(k + 1)), k+1 < at.size
}

// linearOut has the root send to each rank in turn.
func linearOut(at position, k int) (step, bool) {
	if at.rank != at.root {
		return receiveFrom(at.root), k == 0
	}
	to := at.absolute(k + 1)
	return sendTo(to, blocks(to, 1)), k+1 < at.size
}

// overlapped starts all the steps of a schedule at once.
func overlapped(steps schedule) schedule {
	return func(at position, k int) (step, bool) {
		s, ok := steps(at, k)
		s.overlaps = true
		return s, ok
	}
}

// fromZero runs a schedule as if rank 0 were the root.
func fromZero(steps schedule) schedule {
	return func(at position, k int) (step, bool) { return steps(position{at.rank, at.size, 0}, k) }
}

// toRoot passes a result from rank 0 to the root.
func toRoot(at position, k int) (step, bool) {
	if at.rank == 0 {
		return sendTo(at.root, span{}), k == 0 && at.root != 0
	}
	return receiveFrom(0), k == 0 && at.rank == at.root
}

// dissemination doubles what each rank has at every step, for any number of ranks. It is also Bruck's allgather.
func dissemination(at position, k int) (step, bool) {
	distance := 1 << k
	return step{to: at.shifted(-distance), from: at.shifted(distance), span: blocks(at.rank, min(distance, at.size-distance))}, distance < at.size
}

// ring passes a block to the next rank at every step, starting with block rank+offset.
func ring(offset int) schedule {
	return func(at position, k int) (step, bool) {
		return step{to: at.shifted(1), from: at.shifted(-1), span: blocks(at.shifted(offset-k), 1)}, k+1 < at.size
	}
}

// shift sends to the rank k+1 ahead.
func shift(at position, k int) (step, bool) {
	to := at.shifted(k + 1)
	return step{to: to, from: at.shifted(-k - 1), span: blocks(to, 1)}, k+1 < at.size
}

// pairwise swaps with one partner at a time, which needs a power of two. Otherwise it shifts.
func pairwise(at position, k int) (step, bool) {
	if at.size&(at.size-1) != 0 {
		return shift(at, k)
	}
	partner := at.rank ^ (k + 1)
	return step{to: partner, from: partner, span: blocks(partner, 1)}, k+1 < at.size
}

// bruckShift sends to the rank 2^k ahead, and names that distance as its span.
func bruckShift(at position, k int) (step, bool) {
	distance := 1 << k
	return step{to: at.shifted(distance), from: at.shifted(-distance), span: blocks(distance, 1)}, distance < at.size
}

// prefix sends to the rank 2^k ahead without wrapping round.
func prefix(at position, k int) (step, bool) {
	s, distance := idle, 1<<k
	if at.rank+distance < at.size {
		s.to = at.rank + distance
	}
	if at.rank >= distance {
		s.from = at.rank - distance
	}
	return s, distance < at.size
}

// chain passes from each rank to the next.
func chain(at position, k int) (step, bool) {
	switch {
	case k == 0 && at.rank > 0:
		return receiveFrom(at.rank - 1), true
	case k == 1 && at.rank+1 < at.size:
		return sendTo(at.rank+1, span{}), true
	}
	return idle, k < 2
}
