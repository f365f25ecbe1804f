package sim

import "hpcsim/internal/base/prefetch"

// A large run waits on memory as much as it computes, so the queue prefetches for the events that will fire soon.

// A deepWarmer is an Event that goes on from what its Warm has loaded, one pointer further at each depth from 0.
// It returns false at the last.
type deepWarmer interface{ WarmDeeper(depth int) bool }

// How many events ahead of the present one the steps of warming are.
const far, near, nearest = 12, 7, 3

const (
	fewestPending = 512 // for warming to be worth its while
	mostTogether  = 192 // events whose memory stays in the cache
)

// warming is how far the queue has prefetched.
type warming struct {
	warmed      int // events of the present instant
	warmedUntil Time
	soon        []Event
	deep        []deepWarmer
}

// isShort reports whether an event pushed for now would come up before it has been warmed.
func (q *queue) isShort() bool { return len(q.current)-q.read <= near }

// warmNext takes one step for each of three events that follow the first.
func warmNext(events []Event) {
	if w, ok := events[nearest].(deepWarmer); ok {
		w.WarmDeeper(0)
	}
	if len(events) > far {
		prefetch.Behind(&events[far])
	}
	if len(events) > near {
		if w, ok := events[near].(prefetch.Warmer); ok {
			w.Warm()
		}
	}
}

// warmFirst prepares the events of a new instant that are too near for warmNext.
func (q *queue) warmFirst() {
	if q.warmed = 0; q.now <= q.warmedUntil && len(q.current) <= mostTogether {
		q.warmed = len(q.current)
	} else if q.pending >= fewestPending && len(q.current) > nearest {
		q.warmTogether(q.current[:min(len(q.current), near)])
	}
}

// warmAhead prepares the events of the next instants, once they are few enough to stay in the cache.
func (q *queue) warmAhead(b *bucket) {
	if q.pending < fewestPending || b.latest <= q.warmedUntil || b.hasMoreChunks(mostTogether/chunkSize) {
		return
	}
	q.soon = q.soon[:0]
	for _, event := range b.all {
		if q.soon = append(q.soon, event); len(q.soon) > mostTogether {
			return
		}
	}
	q.warmedUntil = b.latest
	q.warmTogether(q.soon)
}

func (b *bucket) hasMoreChunks(than int) bool {
	c := b.head
	for ; c != b.tail && than > 1; than-- {
		c = c.next
	}
	return c != b.tail
}

// warmTogether takes all the events one step at a time, so that their loads overlap.
func (q *queue) warmTogether(events []Event) {
	for i := range events {
		prefetch.Behind(&events[i])
	}
	deep := q.deep[:0]
	for _, event := range events {
		if w, ok := event.(prefetch.Warmer); ok {
			w.Warm()
		}
		if w, ok := event.(deepWarmer); ok {
			deep = append(deep, w)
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
