package mpi

import (
	"math/bits"
	"slices"

	"hpcsim/internal/base/prefetch"
)

// finishOne ends one of the operations that the rank waits for, and lets it go on after the last.
func (r *rank) finishOne() {
	if r.pending--; r.pending == 0 {
		r.becomeReady()
	}
}

// becomeReady lets the rank, or the collective that it is blocked in, go on at the present instant.
func (r *rank) becomeReady() {
	if r.world.engine.Recorder() != nil {
		r.process.Thread().Act()
	}
	ready := &r.world.ready
	if len(ready.ids) == 0 {
		r.world.engine.After(0, ready)
	}
	ready.ids = append(ready.ids, r.id)
}

// readyRanks lets the ranks whose waits ended together go on in the order of
// their numbers. That is also their order in memory, and that of their links,
// so a large job runs from the processor's caches far more often.
type readyRanks struct {
	world      *World
	ids, spare []int32
	// marks has a bit for each rank, and marked one for each word of those.
	marks, marked []uint64
}

func (q *readyRanks) Fire() {
	ids := q.ids
	q.ids, q.spare = q.spare[:0], ids
	q.sort(ids)
	for i, id := range ids {
		if later := i + 8; later < len(ids) {
			prefetch.Object(&q.world.ranks[ids[later]])
		}
		if soon := i + 3; soon < len(ids) {
			q.world.ranks[ids[soon]].warmStep()
		}
		if r := &q.world.ranks[id]; r.blocking.active {
			r.blocking.advance()
		} else {
			r.process.Wake()
		}
	}
}

// warmStep starts to load what the rank's next step of a collective reads.
func (r *rank) warmStep() {
	if u := &r.blocking; u.active {
		if u.call.holdings.Element(int(u.index)); r.early != nil {
			prefetch.Object(r.early)
		}
	}
}

// sort uses bitmaps, unless very few of the ranks are ready.
func (q *readyRanks) sort(ids []int32) {
	const fewest, inWord = 12, 64
	words := len(q.world.ranks)/inWord + 1
	if slices.IsSorted(ids) {
		return
	} else if len(ids) < max(words/inWord/16, fewest) {
		slices.Sort(ids)
		return
	} else if q.marks == nil {
		q.marks, q.marked = make([]uint64, words), make([]uint64, words/inWord+1)
	}
	for _, id := range ids {
		word := uint32(id) / inWord
		q.marks[word] |= 1 << (uint32(id) % inWord)
		q.marked[word/inWord] |= 1 << (word % inWord)
	}
	ids = ids[:0]
	for i, words := range q.marked {
		for ; words != 0; words &= words - 1 {
			word := inWord*i + bits.TrailingZeros64(words)
			for mark := q.marks[word]; mark != 0; mark &= mark - 1 {
				ids = append(ids, int32(inWord*word+bits.TrailingZeros64(mark)))
			}
			q.marks[word] = 0
		}
	}
	clear(q.marked)
}
