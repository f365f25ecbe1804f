package mpi

type sharedValue struct {
	value  any
	takers int
}

// Shared returns a value that would come out the same on every rank, such as a
// plan made from an allgather. The first rank to ask computes it, and the rest
// get the same one, which none may change. Every rank must make the call, in
// the same order, but it sends nothing, takes no time and does not block.
// The function compute must not block either.
func Shared[T any](c *Comm, compute func() T) T {
	g, sequence := c.group, c.shares
	c.shares++
	entry := g.shared[sequence]
	if entry == nil {
		entry = &sharedValue{value: compute()}
		if g.shared == nil {
			g.shared = map[int]*sharedValue{}
		}
		g.shared[sequence] = entry
	}
	if entry.takers++; entry.takers == g.size {
		delete(g.shared, sequence)
	}
	value, ok := entry.value.(T)
	if !ok && entry.value != nil {
		c.self.abort("ranks disagree on a shared value: another made a %T, and this one expects a %T", entry.value, value)
	}
	return value
}
