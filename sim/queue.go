package sim

import (
	"math/bits"
)

const (
	digitBits = 6
	digits    = 1 << digitBits
	levels    = (63 + digitBits - 1) / digitBits
	chunkSize = 64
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
	spare    *chunk
	batches  batches
}

type entry struct {
	at    Time
	event Event
}

type bucket struct {
	head, tail       *chunk
	earliest, latest Time
}

type chunk struct {
	next    *chunk
	length  int
	entries [chunkSize]entry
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
		b.tail = b.head
	} else if b.earliest, b.latest = min(b.earliest, at), max(b.latest, at); b.tail.length == chunkSize {
		b.tail.next = q.newChunk()
		b.tail = b.tail.next
	}
	c := b.tail
	c.entries[c.length] = entry{at, event}
	c.length++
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
		for i := range c.entries[:c.length] {
			e := &c.entries[i]
			if e.at != q.now {
				q.file(e.at, e.event)
			} else if many, ok := e.event.(*batch); ok {
				q.current = q.batches.unpack(q.current, many)
			} else {
				q.current = append(q.current, e.event)
			}
			e.event = nil
		}
		next := c.next
		c.length, c.next, q.spare = 0, q.spare, c
		c = next
	}
	q.warmFirst()
}

func (q *queue) newChunk() *chunk {
	c := q.spare
	if c == nil {
		return new(chunk)
	}
	q.spare, c.next = c.next, nil
	return c
}

// all yields the bucket's events with their times.
func (b *bucket) all(yield func(Time, Event) bool) {
	for c := b.head; c != nil; c = c.next {
		for _, e := range c.entries[:c.length] {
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
