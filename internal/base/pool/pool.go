// Package pool recycles objects.
package pool

import "hpcsim/internal/base/prefetch"

// A Pool recycles the short-lived objects of one run, of which a large model
// makes millions. Unlike a sync.Pool it takes no locks. The zero Pool is ready to use.
type Pool[T any] struct {
	free  []*T
	fresh []T // new objects come in slabs, so that neighbours in time are neighbours in memory
	made  int
}

// Get returns a new object, or a recycled one as it was left.
func (p *Pool[T]) Get() (item *T) {
	if last := len(p.free) - 1; last >= 0 {
		item, p.free = p.free[last], p.free[:last]
		if last > 0 {
			prefetch.Whole(p.free[last-1])
		}
		return item
	}
	return p.make()
}

func (p *Pool[T]) make() (item *T) {
	if len(p.fresh) == 0 {
		const largestSlab = 512
		p.fresh = make([]T, min(p.made+4, largestSlab))
		p.made += len(p.fresh)
	}
	item, p.fresh = &p.fresh[0], p.fresh[1:]
	return item
}

// Put takes back an object that is no longer in use.
func (p *Pool[T]) Put(item *T) { p.free = append(p.free, item) }
