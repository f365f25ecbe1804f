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
	if sequence == g.firstShared+len(g.shared) {
		fresh := new(sharedValue)
		g.shared = append(g.shared, fresh)
		fresh.value = compute()
	}
	entry := g.shared[sequence-g.firstShared]
	for entry.takers++; len(g.shared) > 0 && g.shared[0].takers == g.size; {
		g.shared[0], g.shared, g.firstShared = nil, g.shared[1:], g.firstShared+1
	}
	value, ok := entry.value.(T)
	if !ok && entry.value != nil {
		c.self.abort("ranks disagree on a shared value: another made a %T, and this one expects a %T", entry.value, value)
	}
	return value
}
