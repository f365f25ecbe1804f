package mpi

func (g *communicator) messageContext() int32    { return int32(2 * g.id) }
func (g *communicator) collectiveContext() int32 { return int32(2*g.id + 1) }

// Isend starts to send a value. The send is complete when the bytes are
// through, which above the eager limit needs a matching receive. One that fits a
// packet is complete at once.
func Isend[T any](c *Comm, to, tag int, value T) *Request { return c.isend(to, tag, clone(value)) }

func (c *Comm) isend(to, tag int, value any) *Request {
	c.checkRank("destination", to)
	if tag < 0 {
		c.self.abort("a message cannot have the negative tag %d", tag)
	}
	size := sizeOf(value)
	r := &Request{request{rank: c.self, group: c.group, kind: sending, envelope: envelope{source: int32(to), tag: tag}, content: content{size: size}}}
	m := c.send(c.group.messageContext(), to, tag, content{value: value, size: size}, &r.request)
	c.self.world.engine.At(c.Now(), m)
	return r
}

// Irecv starts to receive a value. From and tag may be [AnySource] and [AnyTag].
func Irecv[T any](c *Comm, from, tag int) *Pending[T] {
	p := new(Pending[T])
	c.irecv(&p.request, from, tag)
	return p
}

func (c *Comm) irecv(req *request, from, tag int) {
	if from != AnySource {
		c.checkRank("source", from)
	}
	if tag < AnyTag {
		c.self.abort("a message cannot have the negative tag %d", tag)
	}
	req.rank, req.group, req.kind, req.envelope = c.self, c.group, receiving, envelope{c.group.messageContext(), int32(from), tag}
	c.self.post(req)
}

// Send sends a value, and blocks until the send is complete.
func Send[T any](c *Comm, to, tag int, value T) { Isend(c, to, tag, value).Wait() }

// Recv blocks until a matching message is there, and returns it.
func Recv[T any](c *Comm, from, tag int) (T, Status) { return Irecv[T](c, from, tag).Wait() }

// Sendrecv sends and receives at once, with one tag, so a ring of ranks cannot deadlock.
func Sendrecv[T any](c *Comm, to, from, tag int, value T) T {
	incoming := Irecv[T](c, from, tag)
	WaitAll(Isend(c, to, tag, value), &incoming.Request)
	received, _ := incoming.Wait()
	return received
}
