package mpi

import "slices"

// A View is a list that all ranks share, so none can change it.
type View[T any] struct{ items []T }

// Len returns the number of items.
func (v View[T]) Len() int { return len(v.items) }

// At returns a copy of an item.
func (v View[T]) At(i int) T { return clone(v.items[i]) }

// Slice returns a copy of all the items. On every rank, that costs the square of their number.
func (v View[T]) Slice() []T {
	items := slices.Clone(v.items)
	for i := range items {
		items[i] = clone(items[i])
	}
	return items
}
