package flow

import "hpcsim/internal/base/heap"

const notQueued = -1

// repairQueue holds the links that may be out of order, by the rate at which they would start to differ.
type repairQueue struct{ heap.Heap[*link] }

func (l *link) MovedTo(slot int) { l.slot = int32(slot) }

// lower queues a link, or moves it forward if it is queued with a higher key.
func (q *repairQueue) lower(l *link, key float64) {
	if l.slot == notQueued {
		q.Push(key, l)
	} else if key < q.Heap[l.slot].Key {
		q.Replace(int(l.slot), key, l)
	}
}

func (q *repairQueue) pop() *link {
	top := q.Remove(0)
	top.slot = notQueued
	return top
}
