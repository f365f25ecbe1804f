package sim

import "math/bits"

// NextEvent returns the time of the first pending event that matters, or [Never]. It looks at all that come before that one.
//
// Deprecated: exported only for package machine, whose background traffic rests until something else happens.
func (e *Engine) NextEvent(matters func(Event) bool) Time {
	q := &e.queue
	first := q.current.first(q.now, matters)
	for _, event := range e.instantEnd {
		if matters(event) {
			return q.now
		}
	}
	for level, mask := range q.occupied[:] {
		for ; mask != 0 && first == Never; mask &= mask - 1 {
			b := &q.buckets[level][bits.TrailingZeros64(mask)]
			first = b.first(b.earliest, matters)
		}
	}
	return first
}

// first returns the earliest time in the bucket of an event that matters. None is before least.
func (b *bucket) first(least Time, matters func(Event) bool) Time {
	first := Never
	for c := b.head; c != nil && first != least; c = c.next {
		for _, e := range c.entries[c.read:c.write] {
			event := e.event
			if o, ok := event.(*observed); ok {
				event = o.Event
			}
			if e.at < first && matters(event) {
				first = e.at
			}
		}
	}
	return first
}
