package sim

import "hpcsim/internal/base/prefetch"

// A large run waits on memory far more than it computes, so the queue prefetches for the events that will fire soon.

// A deepWarmer is an Event that goes on from what its Warm has loaded, one pointer further at each depth from 0.
// It returns false at the last.
type deepWarmer interface{ WarmDeeper(depth int) bool }

// How many events ahead of the present one the steps of warming are.
const far, near, nearest = 12, 7, 3

// isShort reports whether an event pushed for now would come up before it has been warmed.
func (q *queue) isShort() bool { return q.current.head == nil || q.current.head.ahead(near) == nil }

// warm prepares the next events of the present instant.
func (c *chunk) warm() {
	event := c.ahead(nearest)
	if event == nil {
		return
	} else if w, ok := (*event).(deepWarmer); ok {
		w.WarmDeeper(0)
	}
	if event := c.ahead(far); event != nil {
		prefetch.Behind(event)
	}
	if event := c.ahead(near); event != nil {
		if w, ok := (*event).(prefetch.Warmer); ok {
			w.Warm()
		}
	}
}

func (c *chunk) ahead(distance int) *Event {
	place := c.read + distance
	if place >= c.write && c.next != nil {
		c, place = c.next, place-c.write
	}
	if place >= c.write {
		return nil
	}
	return &c.entries[place].event
}

// warmAhead prepares the events of the next instants, once they are few enough to stay in the cache. It
// takes them all one step at a time, so that their loads overlap.
func (q *queue) warmAhead(b *bucket) {
	const fewestPending, mostChunks = 512, 3
	if q.pending < fewestPending || b.latest <= q.warmedUntil {
		return
	}
	chunks := 0
	for c := b.head; c != nil; c = c.next {
		if chunks++; chunks > mostChunks {
			return
		}
	}
	q.warmedUntil = b.latest
	for c := b.head; c != nil; c = c.next {
		for i := range c.write {
			prefetch.Behind(&c.entries[i].event)
		}
	}
	deep := q.deep[:0]
	for c := b.head; c != nil; c = c.next {
		for _, e := range c.entries[:c.write] {
			if w, ok := e.event.(prefetch.Warmer); ok {
				w.Warm()
			}
			if w, ok := e.event.(deepWarmer); ok {
				deep = append(deep, w)
			}
		}
	}
	q.deep = deep
	for depth := 0; len(deep) > 0; depth++ {
		unfinished := deep[:0]
		for _, w := range deep {
			if w.WarmDeeper(depth) {
				unfinished = append(unfinished, w)
			}
		}
		deep = unfinished
	}
}
