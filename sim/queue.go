package sim

import (
	"math/bits"

	"hpcsim/internal/base/prefetch"
)

const (
	digitBits = 6
	digits    = 1 << digitBits
	levels    = (63 + digitBits - 1) / digitBits
	chunkSize = 64
	// From coldLevel on, buckets fill too slowly to stay in the cache.
	coldLevel, entriesAhead = 3, 3
)

// queue is a radix heap. An event waits in the bucket named by the highest
// base-64 digit in which its time differs from now, and moves to a lower level
// as now catches up. Equal times always share a bucket, and buckets keep their
// order, so ties need no sequence number. Unlike a binary heap it reads memory
// in sequence, which matters with a million events pending. Many events of one
// time move as one [batch].
type queue struct {
	now Time
	// current holds the events of the present instant, of which those before read have been taken.
	current []Event
	read    int
	pending int
	warming

	buckets  [levels][digits]bucket
	occupied [levels]uint64
	spare    []*chunk
	batches  batches
}

type entry struct {
	at    Time
	event Event
}

type bucket struct {
	head, tail       *chunk
	filled           int // entries of tail; the other chunks are full
	earliest, latest Time
}

type chunk struct {
	entries [chunkSize]entry
	next    *chunk // in any but a bucket's tail
}

// in returns the entries that one of a bucket's chunks holds, and the chunk that follows.
func (b *bucket) in(c *chunk) (entries []entry, next *chunk) {
	if c == b.tail {
		return c.entries[:b.filled], nil
	}
	return c.entries[:], c.next
}

func (q *queue) push(at Time, event Event) {
	q.pending++
	if at == q.now {
		q.pushNow(event)
		return
	}
	switch g := q.batches.gatheringFor(at); {
	case g.at != at:
		g.at, g.alone = at, 1
	case g.alone < mostAlone:
		g.alone++
	case g.alone == mostAlone:
		g.alone, g.last = mostAlone+1, q.batches.begin(event)
		event = g.last
	case g.last.length == batchSize:
		g.last.next = q.batches.begin(event)
		g.last = g.last.next
		return
	default:
		g.last.events[g.last.length] = event
		g.last.length++
		return
	}
	q.file(at, event)
}

func (q *queue) pushNow(event Event) {
	if len(q.current) == cap(q.current) && q.read > len(q.current)/2 { // an instant may go on for ever
		q.dropTaken()
	}
	q.current = append(q.current, event)
}

func (q *queue) dropTaken() {
	left := copy(q.current, q.current[q.read:])
	clear(q.current[left:])
	q.current, q.read, q.warmed = q.current[:left], 0, 0
}

// file puts an event, or a batch, of a later time in its bucket.
func (q *queue) file(at Time, event Event) {
	level := uint(bits.Len64(uint64(at^q.now))-1) / digitBits
	digit := uint64(at) >> (level * digitBits & 63) % digits
	b := &q.buckets[level][digit]
	if b.head == nil {
		q.occupied[level] |= 1 << digit
		b.head, b.earliest, b.latest = q.newChunk(), at, at
		b.tail, b.filled = b.head, 0
	} else if b.earliest, b.latest = min(b.earliest, at), max(b.latest, at); b.filled == chunkSize {
		b.tail.next = q.newChunk()
		b.tail, b.filled = b.tail.next, 0
	}
	b.tail.entries[b.filled] = entry{at, event}
	if b.filled++; level >= coldLevel && b.filled%2 == 0 && b.filled < chunkSize-entriesAhead {
		prefetch.Line(&b.tail.entries[b.filled+entriesAhead]) // a store that misses the cache holds up all later ones
	}
}

// isOver reports whether the present instant has no event left.
func (q *queue) isOver() bool { return q.read == len(q.current) }

// pop returns the next event of the present instant, which must not be over.
func (q *queue) pop() Event {
	if ahead := q.read + nearest; ahead < len(q.current) && ahead >= q.warmed {
		warmNext(q.current[q.read:])
	}
	q.pending--
	q.read++
	return q.current[q.read-1]
}

// advance moves on to the next instant that has events, once the present one is over.
func (q *queue) advance() bool {
	const mostKept = 1 << 20
	if cap(q.current) > max(mostKept, 8*len(q.current)) { // as after the start of ten million processes
		q.current = nil
	}
	for i := 0; i < len(q.current); i++ { // mostly too few for clear
		q.current[i] = nil
	}
	q.current, q.read = q.current[:0], 0
	for level, mask := range q.occupied[:] {
		if mask != 0 {
			digit := bits.TrailingZeros64(mask)
			q.occupied[level] &^= 1 << digit
			q.open(&q.buckets[level][digit])
			return true
		}
	}
	return false
}

// open makes the first instant of a bucket the present, and files the rest at lower levels.
func (q *queue) open(b *bucket) {
	if q.now = b.earliest; b.latest > q.now {
		q.warmAhead(b)
	}
	c := b.head
	for b.head = nil; c != nil; {
		entries, next := b.in(c)
		if next != nil {
			prefetch.Whole(next)
		}
		for i := range entries {
			e := &entries[i]
			if e.at != q.now {
				q.file(e.at, e.event)
			} else if many, ok := e.event.(*batch); ok {
				q.current = q.batches.unpack(q.current, many)
			} else {
				q.current = append(q.current, e.event)
			}
			e.event = nil
		}
		q.spare, c = append(q.spare, c), next
	}
	q.warmFirst()
}

func (q *queue) newChunk() *chunk {
	last := len(q.spare) - 1
	if last < 0 {
		return new(chunk)
	}
	c := q.spare[last]
	q.spare = q.spare[:last]
	return c
}

// all yields the bucket's events with their times.
func (b *bucket) all(yield func(Time, Event) bool) {
	for c := b.head; c != nil; {
		var entries []entry
		entries, c = b.in(c)
		for _, e := range entries {
			many, ok := e.event.(*batch)
			if !ok && !yield(e.at, e.event) {
				return
			}
			for ; many != nil; many = many.next {
				for _, event := range many.events[:many.length] {
					if !yield(e.at, event) {
						return
					}
				}
			}
		}
	}
}
