package reduction

import (
	"context"
	"fmt"
	"slices"
)

// An array is what a rank sends to be reduced, or several of those combined. A small run carries the
// numbers. A large one defers them: its arrays only record whose data the messages combined, and in which
// order, and the arithmetic is done when a result is needed. It then needs memory for a few arrays, not for one a rank.
type array[T any] struct {
	values      []T // nil if they are deferred
	left, right *array[T]
	// joined is the latest combination of joinedTo and this one.
	joined, joinedTo *array[T]
	rank, ranks      int32 // without halves, it is that many consecutive ranks', added up in turn from rank
}

func deferredArray[T any](rank int) *array[T] { return &array[T]{rank: int32(rank), ranks: 1} }

// An operator combines arrays, element by element.
type operator[T any] struct {
	identity T
	merge    func(a, b T) T
}

func (o *operator[T]) combine(a, b *array[T]) *array[T] {
	if b.joinedTo == a { // both partners of an exchange make the same pair, and so does the next collective
		return b.joined
	} else if a.values == nil {
		b.joinedTo, b.joined = a, &array[T]{rank: a.rank, ranks: a.ranks + b.ranks}
		if a.left != nil || b.ranks != 1 || b.rank != a.rank+a.ranks {
			b.joined.left, b.joined.right = a, b
		}
		return b.joined
	}
	if len(a.values) != len(b.values) {
		panic(fmt.Sprintf("arrays of %d and %d elements cannot be combined", len(a.values), len(b.values)))
	}
	both := &array[T]{values: slices.Clone(a.values), ranks: a.ranks + b.ranks}
	o.mergeInto(both.values, b.values)
	return both
}

func (o *operator[T]) mergeInto(into, other []T) {
	for i, value := range other {
		into[i] = o.merge(into[i], value)
	}
}

func (o *operator[T]) reset(values []T) []T {
	for i := range values {
		values[i] = o.identity
	}
	return values
}

// A recipe says how each rank makes its array for one reduction.
type recipe[T any] struct {
	*operator[T]
	length int
	// fold adds the values of a rank's threads, by what that rank has learnt so far.
	fold func(into []T, rank int)
}

func (r recipe[T]) arrayOf(rank int) *array[T] {
	a := &array[T]{values: r.reset(make([]T, r.length)), ranks: 1}
	r.fold(a.values, rank)
	return a
}

// valuesOf returns the numbers of an array, and works them out if they were deferred. If ctx ends, they are incomplete.
func (r recipe[T]) valuesOf(ctx context.Context, a *array[T]) []T {
	if a.values != nil {
		return a.values
	}
	return (&evaluation[T]{recipe: r, ctx: ctx}).of(a)
}

type evaluation[T any] struct {
	recipe[T]
	ctx     context.Context
	stopped bool
	work    int // elements since the last check
	spare   [][]T
	rest    []*array[T] // right halves that are still to be added
}

func (e *evaluation[T]) of(a *array[T]) (result []T) {
	if last := len(e.spare) - 1; last >= 0 {
		result, e.spare = e.spare[last], e.spare[:last]
	} else {
		result = make([]T, e.length)
	}
	e.reset(result)
	// A long wave is a long chain of left halves, so those are walked in a loop.
	outer := len(e.rest)
	for ; a.left != nil; a = a.left {
		e.rest = append(e.rest, a.right)
	}
	for e.addRanks(result, a); len(e.rest) > outer; {
		last := len(e.rest) - 1
		if a, e.rest = e.rest[last], e.rest[:last]; a.ranks == 1 || e.stopped {
			e.addRanks(result, a)
			continue
		}
		other := e.of(a)
		e.mergeInto(result, other)
		e.spare = append(e.spare, other)
	}
	return result
}

func (e *evaluation[T]) addRanks(into []T, a *array[T]) {
	const betweenChecks = 1024
	for rank := a.rank; rank < a.rank+a.ranks && !e.stopped; rank++ {
		e.fold(into, int(rank))
		if e.work += e.length + 1; e.work >= betweenChecks {
			e.work, e.stopped = 0, e.ctx.Err() != nil
		}
	}
}
