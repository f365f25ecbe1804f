// Package heap is a binary min-heap. It is written out because container/heap would box every item.
package heap

// An Item is told its slot whenever that changes, so that it can be found again.
type Item interface{ MovedTo(slot int) }

// An Entry is an item with the key that orders it.
type Entry[T any] struct {
	Key  float64
	Item T
}

// A Heap has the entry with the lowest key at slot 0.
type Heap[T Item] []Entry[T]

// Push adds an item.
func (h *Heap[T]) Push(key float64, item T) {
	*h = append(*h, Entry[T]{})
	h.Replace(len(*h)-1, key, item)
}

// Remove takes out the entry at a slot, and returns its item.
func (h *Heap[T]) Remove(slot int) T {
	end := len(*h) - 1
	removed, last := (*h)[slot].Item, (*h)[end]
	if *h = (*h)[:end]; slot != end {
		h.Replace(slot, last.Key, last.Item)
	}
	return removed
}

// Replace overwrites the entry at a slot, and restores the order.
func (h Heap[T]) Replace(slot int, key float64, item T) {
	settled := sift(h, slot, Entry[T]{key, item})
	top, moved := min(slot, settled), max(slot, settled)
	for ; moved > top; moved = (moved - 1) / 2 {
		h[moved].Item.MovedTo(moved)
	}
	h[top].Item.MovedTo(top)
}

// A Plain heap keeps the order that a Heap would, but never touches its items. Only the lowest can be taken out.
type Plain[T any] []Entry[T]

// Push adds an item.
func (h *Plain[T]) Push(key float64, item T) {
	*h = append(*h, Entry[T]{})
	sift(*h, len(*h)-1, Entry[T]{key, item})
}

// Pop takes out the entry with the lowest key, and returns its item.
func (h *Plain[T]) Pop() T {
	end := len(*h) - 1
	removed, last := (*h)[0].Item, (*h)[end]
	if *h = (*h)[:end]; end > 0 {
		sift(*h, 0, last)
	}
	return removed
}

// sift moves an entry from a slot, either up or down, and returns where it settles.
func sift[T any](h []Entry[T], slot int, e Entry[T]) int {
	for parent := (slot - 1) / 2; slot > 0 && e.Key < h[parent].Key; slot, parent = parent, (parent-1)/2 {
		h[slot] = h[parent]
	}
	for child := 2*slot + 1; child < len(h); slot, child = child, 2*child+1 {
		if child+1 < len(h) {
			child += oneIf(h[child+1].Key < h[child].Key)
		}
		if h[child].Key >= e.Key {
			break
		}
		h[slot] = h[child]
	}
	h[slot] = e
	return slot
}

// oneIf compiles without a branch, which the processor would guess wrongly half the time.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
