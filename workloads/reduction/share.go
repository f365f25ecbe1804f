package reduction

import (
	"context"
	"runtime"
	"slices"

	"hpcsim/internal/base/cores"
)

// A share is an array on its way up the tree. While it is only the deferred data of consecutive ranks, it needs no memory of its own.
type share[T any] struct {
	array       *array[T] // or nil
	rank, ranks int32
}

func deferredShare[T any](rank int) share[T] { return share[T]{rank: int32(rank), ranks: 1} }

func (s share[T]) whole() *array[T] {
	if s.array == nil {
		return &array[T]{rank: s.rank, ranks: s.ranks}
	}
	return s.array
}

// join is combine for shares.
func (o *operator[T]) join(a, b share[T]) share[T] {
	if a.array == nil && b.array == nil && b.ranks == 1 && b.rank == a.rank+a.ranks {
		return share[T]{rank: a.rank, ranks: a.ranks + 1}
	}
	return share[T]{array: o.combine(a.whole(), b.whole())}
}

// valuesOnAllCores is valuesOf for a result that the simulation waits for. It adds in the same order. Each core gets a recipe of its own.
func valuesOnAllCores[T any](ctx context.Context, newRecipe func() recipe[T], a *array[T]) []T {
	const mostAtOnce = 8 // arrays in memory
	var rights []*array[T]
	for ; a.left != nil; a = a.left {
		rights = append(rights, a.right)
	}
	slices.Reverse(rights)
	own := newRecipe()
	result, sum := own.valuesOf(ctx, a), &evaluation[T]{recipe: own, ctx: ctx}
	for batch := range slices.Chunk(rights, min(2*runtime.GOMAXPROCS(0), mostAtOnce)) {
		parts := make([][]T, len(batch))
		cores.Each(ctx, len(batch), func(i int) {
			if batch[i].ranks > 1 {
				parts[i] = newRecipe().valuesOf(ctx, batch[i])
			}
		})
		for i, part := range parts {
			if part != nil {
				own.mergeInto(result, part)
			} else {
				sum.addRanks(result, batch[i])
			}
		}
	}
	return result
}
