package mpi

// IsendInto is [Isend] with a request that the caller provides, as in C, which spares an allocation.
// The request must be new, or complete.
func IsendInto[T any](c *Comm, to, tag int, value T, r *Request) {
	c.self.checkUnused(&r.request)
	c.isend(&r.request, to, tag, clone(value))
}

// IrecvInto is the same for [Irecv].
func IrecvInto[T any](c *Comm, from, tag int, p *Pending[T]) {
	c.self.checkUnused(&p.request)
	c.irecv(&p.request, from, tag)
}

func (r *rank) checkUnused(req *request) {
	if req.rank != nil && (!req.done || req.awaited) {
		r.abort("a request is used again while its operation is under way; wait for it first")
	}
}
