package sim

// A Pool recycles the short-lived objects of one run, of which a large model
// makes millions. Unlike a sync.Pool it takes no locks. The zero Pool is ready to use.
type Pool[T any] struct{ free []*T }

// Get returns a new object, or a recycled one as it was left.
func (p *Pool[T]) Get() *T {
	last := len(p.free) - 1
	if last < 0 {
		return new(T)
	}
	item := p.free[last]
	p.free = p.free[:last]
	return item
}

// Put takes back an object that is no longer in use.
func (p *Pool[T]) Put(item *T) { p.free = append(p.free, item) }
