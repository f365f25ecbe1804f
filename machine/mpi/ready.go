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
	marks      []uint64
}

func (q *readyRanks) Fire() {
	ids := q.ids
	q.ids, q.spare = q.spare[:0], ids
	q.sort(ids)
	for i, id := range ids {
		if later, soon := i+8, i+3; later < len(ids) {
			prefetch.Object(&q.world.ranks[ids[later]])
			if u := &q.world.ranks[ids[soon]].blocking; u.active {
				u.call.group.latest.Element(int(u.index))
			}
		}
		if r := &q.world.ranks[id]; r.blocking.active {
			r.blocking.advance()
		} else {
			r.process.Wake()
		}
	}
}

// sort uses a bitmap when a good share of all the ranks is ready.
func (q *readyRanks) sort(ids []int32) {
	words := (len(q.world.ranks) + 63) / 64
	if len(ids) < max(words/8, 16) {
		slices.Sort(ids)
		return
	} else if q.marks == nil {
		q.marks = make([]uint64, words)
	}
	for _, id := range ids {
		q.marks[id/64] |= 1 << (id % 64)
	}
	ids = ids[:0]
	for word, mark := range q.marks {
		for q.marks[word] = 0; mark != 0; mark &= mark - 1 {
			ids = append(ids, int32(64*word+bits.TrailingZeros64(mark)))
		}
	}
}
