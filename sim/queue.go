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
// in sequence, which matters with a million events pending.
type queue struct {
	now      Time
	current  bucket
	buckets  [levels][digits]bucket
	occupied [levels]uint64
	spare    *chunk

	pending     int
	warmedUntil Time
	deep        []deepWarmer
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
	next        *chunk
	read, write int
	entries     [chunkSize]entry
}

func (q *queue) push(e entry) {
	q.pending++
	b := &q.current
	if e.at != q.now {
		level := (bits.Len64(uint64(e.at^q.now)) - 1) / digitBits
		digit := (e.at >> (level * digitBits)) & (digits - 1)
		b = &q.buckets[level][digit]
		q.occupied[level] |= 1 << digit
		if b.head == nil {
			b.earliest, b.latest = e.at, e.at
		}
		b.earliest, b.latest = min(b.earliest, e.at), max(b.latest, e.at)
	}
	if b.head == nil {
		b.head = q.newChunk()
		b.tail = b.head
	} else if b.tail.write == chunkSize {
		b.tail.next = q.newChunk()
		b.tail = b.tail.next
	}
	b.tail.entries[b.tail.write] = e
	b.tail.write++
}

// pop returns the next event of the present instant, or nil.
func (q *queue) pop() Event {
	c := q.current.head
	if c == nil {
		return nil
	}
	event := c.entries[c.read].event
	q.pending--
	c.warm()
	if c.read++; c.read == c.write {
		q.current.head = c.next
		q.recycle(c)
	}
	return event
}

// advance moves on to the next instant that has events, once the present one has none.
func (q *queue) advance() bool {
	for level, mask := range q.occupied[:] {
		if mask == 0 {
			continue
		}
		digit := bits.TrailingZeros64(mask)
		b := q.buckets[level][digit]
		q.buckets[level][digit] = bucket{}
		q.occupied[level] &^= 1 << digit
		q.now = b.earliest
		if b.latest == q.now {
			q.current = b
			return true
		}
		q.warmAhead(&b)
		for c := b.head; c != nil; {
			q.pending -= c.write
			for _, e := range c.entries[:c.write] {
				q.push(e)
			}
			next := c.next
			q.recycle(c)
			c = next
		}
		return true
	}
	return false
}

func (q *queue) newChunk() *chunk {
	c := q.spare
	if c == nil {
		return new(chunk)
	}
	q.spare, c.next = c.next, nil
	return c
}

func (q *queue) recycle(c *chunk) {
	clear(c.entries[:c.write])
	c.read, c.write = 0, 0
	c.next, q.spare = q.spare, c
}
