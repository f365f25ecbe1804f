package lab

import (
	"context"
	"slices"
	"sync"
)

// A queue lets a few work and some more wait, first come first served.
type queue struct {
	workers, mostWaiting int

	mutex sync.Mutex
	line  []*ticket // the first are at work
}

type ticket struct {
	*queue
	moved chan struct{}
}

// join returns nil if the queue is full. The ticket must leave.
func (q *queue) join() *ticket {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.line) >= q.workers+q.mostWaiting {
		return nil
	}
	t := &ticket{q, make(chan struct{}, 1)}
	q.line = append(q.line, t)
	return t
}

// wait reports each place among those who wait, from 1, and returns false if ctx ends before its turn.
func (t *ticket) wait(ctx context.Context, report func(place int)) bool {
	for {
		t.mutex.Lock()
		place := slices.Index(t.line, t) - t.workers + 1
		t.mutex.Unlock()
		if place <= 0 {
			return true
		}
		report(place)
		select {
		case <-t.moved:
		case <-ctx.Done():
			return false
		}
	}
}

func (t *ticket) leave() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	i := slices.Index(t.line, t)
	t.line = slices.Delete(t.line, i, i+1)
	for _, behind := range t.line[i:] {
		select {
		case behind.moved <- struct{}{}:
		default:
		}
	}
}
