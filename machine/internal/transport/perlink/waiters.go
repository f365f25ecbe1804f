package perlink

import (
	"hpcsim/internal/base/heap"
	"hpcsim/internal/base/prefetch"
)

// waiters are transfers by the value of served at which they end. Few ever leave out of turn, so they
// are told their slots only once one has: each would otherwise be a cache miss whenever the heap changes.
type waiters struct {
	entries    heap.Heap[*transfer]
	knowsSlots bool
}

func (w *waiters) plain() *heap.Plain[*transfer] { return (*heap.Plain[*transfer])(&w.entries) }

func (w *waiters) push(mark float64, t *transfer) {
	if w.knowsSlots = w.knowsSlots && len(w.entries) > 0; w.knowsSlots {
		w.entries.Push(mark, t)
	} else {
		w.plain().Push(mark, t)
	}
}

// pop takes out the first, and starts to load the next.
func (w *waiters) pop() (first *transfer) {
	if w.knowsSlots {
		first = w.entries.Remove(0)
	} else {
		first = w.plain().Pop()
	}
	if len(w.entries) > 0 {
		prefetch.Whole(w.entries[0].Item)
	}
	return first
}

func (w *waiters) remove(t *transfer) {
	if !w.knowsSlots {
		for slot, entry := range w.entries {
			entry.Item.MovedTo(slot)
		}
		w.knowsSlots = true
	}
	w.entries.Remove(t.slot)
}
