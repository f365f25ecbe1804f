package sim

import (
	"math/bits"
	"slices"
)

// NextEvent returns the time of the first pending event that matters, or [Never]. It looks at all that come before that one.
func (of privateEngine) NextEvent(matters func(Event) bool) Time {
	e, q := of.Owner, &of.Owner.queue
	counts := func(event Event) bool {
		if o, ok := event.(*observed); ok {
			event = o.Event
		}
		return matters(event)
	}
	if slices.ContainsFunc(q.current[q.read:], counts) || slices.ContainsFunc(e.instantEnd, counts) {
		return q.now
	}
	first := Never
	for level, mask := range q.occupied[:] {
		for ; mask != 0 && first == Never; mask &= mask - 1 {
			first = q.buckets[level][bits.TrailingZeros64(mask)].first(counts)
		}
	}
	return first
}

// first returns the earliest time in the bucket of an event that matters.
func (b *bucket) first(matters func(Event) bool) Time {
	first := Never
	for at, event := range b.all {
		if at < first && matters(event) {
			if first = at; first == b.earliest {
				break
			}
		}
	}
	return first
}
