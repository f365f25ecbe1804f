package schedule

import "math/bits"

func (p Position) relative() int             { return p.wrapped(p.Rank - p.Root) }
func (p Position) absolute(relative int) int { return p.wrapped(relative + p.Root) }
func (p Position) shifted(by int) int        { return p.wrapped(p.Rank + by) }

// wrapped goes round the ends of the communicator. It seldom needs to divide.
func (p Position) wrapped(rank int) int {
	if rank < 0 {
		rank += p.Size
	} else if rank >= p.Size {
		rank -= p.Size
	}
	if uint(rank) < uint(p.Size) {
		return rank
	}
	return (rank%p.Size + p.Size) % p.Size
}

// subtree returns the blocks of the binomial subtree of at most width ranks that starts at a relative rank.
func (p Position) subtree(relative, width int) Span {
	return Blocks(p.absolute(relative), min(width, p.Size-relative))
}

// doubled returns 2^k, or more than any number of ranks. A pattern may be asked for a step far beyond its last.
func doubled(k int) int { return 1 << min(k, 30) }

// binomialIn collects towards the root, the nearest child first.
func binomialIn(at Position, k int) (Step, bool) {
	me, mask := at.relative(), doubled(k)
	switch {
	case mask >= at.Size || me&(mask-1) != 0:
		return idle, false
	case me&mask != 0:
		return sendTo(at.absolute(me-mask), at.subtree(me, mask)), true
	case me+mask < at.Size:
		return receiveFrom(at.absolute(me + mask)), true
	}
	return idle, true
}

// binomialOut spreads from the root, the furthest child first.
func binomialOut(at Position, k int) (Step, bool) {
	me := at.relative()
	mask := me & -me
	if me == 0 {
		mask = 1 << bits.Len(uint(at.Size-1))
	}
	mask >>= k
	switch {
	case mask == 0:
		return idle, false
	case k == 0 && me != 0:
		return receiveFrom(at.absolute(me - mask)), true
	case k > 0 && me+mask < at.Size:
		return sendTo(at.absolute(me+mask), at.subtree(me+mask, mask)), true
	}
	return idle, true
}

// linearIn has the root receive from each rank in turn.
func linearIn(at Position, k int) (Step, bool) {
	if at.Rank != at.Root {
		return sendTo(at.Root, Blocks(at.Rank, 1)), k == 0
	}
	return receiveFrom(at.absolute(k + 1)), k+1 < at.Size
}

// linearOut has the root send to each rank in turn.
func linearOut(at Position, k int) (Step, bool) {
	if at.Rank != at.Root {
		return receiveFrom(at.Root), k == 0
	}
	to := at.absolute(k + 1)
	return sendTo(to, Blocks(to, 1)), k+1 < at.Size
}

// overlapped starts all the steps of a pattern at once.
func overlapped(steps Pattern) Pattern {
	return func(at Position, k int) (Step, bool) {
		s, ok := steps(at, k)
		s.Overlaps = true
		return s, ok
	}
}

// fromZero runs a pattern as if rank 0 were the root.
func fromZero(steps Pattern) Pattern {
	return func(at Position, k int) (Step, bool) { return steps(Position{at.Rank, at.Size, 0}, k) }
}

// toRoot passes a result from rank 0 to the root.
func toRoot(at Position, k int) (Step, bool) {
	if at.Rank == 0 {
		return sendTo(at.Root, Span{}), k == 0 && at.Root != 0
	}
	return receiveFrom(0), k == 0 && at.Rank == at.Root
}

// dissemination doubles what each rank has at every step, for any number of ranks. It is also Bruck's allgather.
func dissemination(at Position, k int) (Step, bool) {
	distance := doubled(k)
	return Step{To: at.shifted(-distance), From: at.shifted(distance), Span: Blocks(at.Rank, min(distance, at.Size-distance))}, distance < at.Size
}

// ring passes a block to the next rank at every step, starting with block rank+offset.
func ring(offset int) Pattern {
	return func(at Position, k int) (Step, bool) {
		return Step{To: at.shifted(1), From: at.shifted(-1), Span: Blocks(at.shifted(offset-k), 1)}, k+1 < at.Size
	}
}

// shift sends to the rank k+1 ahead.
func shift(at Position, k int) (Step, bool) {
	to := at.shifted(k + 1)
	return Step{To: to, From: at.shifted(-k - 1), Span: Blocks(to, 1)}, k+1 < at.Size
}

// pairwise swaps with one partner at a time, which needs a power of two. Otherwise it shifts.
func pairwise(at Position, k int) (Step, bool) {
	if at.Size&(at.Size-1) != 0 {
		return shift(at, k)
	}
	partner := at.Rank ^ (k + 1)
	return Step{To: partner, From: partner, Span: Blocks(partner, 1)}, k+1 < at.Size
}

// bruckShift sends to the rank 2^k ahead, and names that distance as its span.
func bruckShift(at Position, k int) (Step, bool) {
	distance := doubled(k)
	return Step{To: at.shifted(distance), From: at.shifted(-distance), Span: Blocks(distance, 1)}, distance < at.Size
}

// prefix sends to the rank 2^k ahead without wrapping round.
func prefix(at Position, k int) (Step, bool) {
	s, distance := idle, doubled(k)
	if at.Rank+distance < at.Size {
		s.To = at.Rank + distance
	}
	if at.Rank >= distance {
		s.From = at.Rank - distance
	}
	return s, distance < at.Size
}

// chain passes from each rank to the next.
func chain(at Position, k int) (Step, bool) {
	switch {
	case k == 0 && at.Rank > 0:
		return receiveFrom(at.Rank - 1), true
	case k == 1 && at.Rank+1 < at.Size:
		return sendTo(at.Rank+1, Span{}), true
	}
	return idle, k < 2
}

// scattered exchanges with a batch of ranks at a time. The rank itself counts as the first of its first batch.
func scattered(batch int) Pattern {
	return func(at Position, k int) (Step, bool) {
		to := at.shifted(-k - 1)
		return Step{To: to, From: at.shifted(k + 1), Span: Blocks(to, 1), Overlaps: (k+2)%batch != 0}, k+1 < at.Size
	}
}

// neighborExchange swaps with the left and the right neighbour in turn, two blocks at a time.
// That needs an even number of ranks. Otherwise it is a ring.
func neighborExchange(at Position, k int) (Step, bool) {
	if at.Size%2 == 1 {
		return ring(0)(at, k)
	}
	side := 1 - (at.Rank+k)%2*2
	s := Step{To: at.shifted(side), From: at.shifted(side), Span: Blocks(at.Rank, 1)}
	if k > 0 {
		s.Span = Blocks(at.shifted(-side*(k&^1))&^1, 2)
	}
	return s, k < at.Size/2
}

// doublingFromRoot swaps all that a rank has with the rank 2^k away, counting from the root.
// That needs a power of two. Otherwise it is a dissemination.
func doublingFromRoot(at Position, k int) (Step, bool) {
	if Corners(at.Size) != at.Size {
		return dissemination(at, k)
	}
	me := at.relative()
	partner := at.absolute(me ^ 1<<k)
	return Step{To: partner, From: partner, Span: Blocks(at.absolute(me>>k<<k), 1<<k)}, doubled(k) < at.Size
}

// invitedIn has the root invite each rank in turn, with an empty message, to send its block.
func invitedIn(at Position, k int) (Step, bool) {
	switch {
	case at.Rank == at.Root:
		return Step{To: at.absolute(k + 1), From: at.absolute(k + 1)}, k+1 < at.Size
	case k == 0:
		return receiveFrom(at.Root), true
	}
	return sendTo(at.Root, Blocks(at.Rank, 1)), k == 1
}

// segmentedRing cuts each rank's part into segments, and goes round the ring once for each to combine it.
// The finished parts then go round whole.
func segmentedRing(segments int) []Phase {
	combine := func(at Position, k int) (Step, bool) {
		round := k / (at.Size - 1)
		s, _ := ring(0)(at, k%(at.Size-1))
		s.Span = Blocks(int(s.Span.First)*segments+round, 1)
		return s, round < segments
	}
	collect := func(at Position, k int) (Step, bool) {
		s, ok := ring(1)(at, k)
		s.Span = Blocks(int(s.Span.First)*segments, segments)
		return s, ok
	}
	return []Phase{{combine, CombineSegment}, {collect, PassBlocks}}
}
