package mpi

import (
	"hpcsim/internal/record"
	"hpcsim/machine"
)

// Isend starts to send a value. The send is complete when the bytes are
// through, which above the eager limit needs a matching receive. One that fits a
// packet is complete at once.
func Isend[T any](c *Comm, to, tag int, value T) *Request {
	return IsendBetween(c, to, tag, value, machine.Buffer{}, machine.Buffer{})
}

// IsendBetween is Isend for a value that is read from, or written to, a given kind of buffer, such
// as a slower memory tier.
func IsendBetween[T any](c *Comm, to, tag int, value T, source, destination machine.Buffer) *Request {
	c.self.checkBuffer(source)
	c.self.checkBuffer(destination)
	r := new(Request)
	if m := c.isend(&r.request, to, tag, clone(value)); m != nil {
		m.source, m.destination = source, destination
	}
	return r
}

func (c *Comm) checkDestination(to, tag int) {
	if to != ProcNull {
		c.checkRank("destination", to)
	}
	if tag < 0 {
		c.self.abort("a message cannot have the negative tag %d", tag)
	}
}

// isend returns nil for a send to ProcNull.
func (c *Comm) isend(req *request, to, tag int, value any) *message {
	if to == ProcNull {
		*req = c.nullRequest(sending)
		return nil
	}
	c.checkDestination(to, tag)
	size := sizeOf(value)
	*req = request{rank: c.self, kind: sending, envelope: envelope{c.group.context(pointToPoint), int32(to), tag}, content: content{size: size}}
	m, terms := c.self.newMessage(envelope{c.group.context(pointToPoint), int32(c.index), tag}, c.group.worldRank(to), content{value: value, size: size})
	m.content.span, req.content.span = m.world.serial(), m.world.serial()
	c.self.spend(record.Overhead, terms.send)
	m.noteSending(c.Now())
	req.done = !m.holdsSender
	if m.holdsSender {
		m.send = req
	}
	c.self.world.engine.At(c.Now(), m)
	return m
}

// Irecv starts to receive a value. From and tag may be [AnySource] and [AnyTag].
func Irecv[T any](c *Comm, from, tag int) *Pending[T] {
	p := new(Pending[T])
	c.irecv(&p.request, from, tag)
	return p
}

// pattern checks the source and the tag of a receive or a probe.
func (c *Comm) pattern(from, tag int) envelope {
	if from != AnySource && from != ProcNull {
		c.checkRank("source", from)
	}
	if tag < AnyTag {
		c.self.abort("a message cannot have the negative tag %d", tag)
	}
	return envelope{c.group.context(pointToPoint), int32(from), tag}
}

func (c *Comm) irecv(req *request, from, tag int) {
	if from == ProcNull {
		*req = c.nullRequest(receiving)
		return
	}
	*req = request{rank: c.self, kind: receiving, envelope: c.pattern(from, tag)}
	c.self.post(req)
}

func (c *Comm) nullRequest(kind requestKind) request {
	return request{rank: c.self, kind: kind, envelope: envelope{c.group.context(pointToPoint), ProcNull, AnyTag}, done: true}
}

// Cancel withdraws a receive, and reports whether it could. It cannot once a message has matched,
// and the receive then goes on as usual. A withdrawn one is complete, with the zero value and
// a status of [AnySource], [AnyTag] and no bytes.
func (p *Pending[T]) Cancel() bool {
	req := p.state()
	r := req.rank
	if req.kind != receiving && req.kind != void {
		r.abort("only the receive of a message can be cancelled")
	}
	r.process.Sleep(0) // what comes before the rank's own time must match first
	if req.done || !r.mailbox.posted.remove(req.envelope, req) {
		return false
	}
	req.kind = void
	req.complete()
	return true
}

// Send sends a value, and blocks until the send is complete.
func Send[T any](c *Comm, to, tag int, value T) {
	spare := &c.self.world.spareRequests
	req := spare.Get()
	c.isend(req, to, tag, clone(value))
	c.self.await(req)
	c.self.wait()
	spare.Put(req)
}

// Recv blocks until a matching message is there, and returns it.
func Recv[T any](c *Comm, from, tag int) (T, Status) {
	req := c.self.world.spareRequests.Get()
	c.irecv(req, from, tag)
	c.self.await(req)
	c.self.wait()
	return takeReceived[T](req)
}

// Sendrecv sends and receives at once, with one tag, so a ring of ranks cannot deadlock.
func Sendrecv[T any](c *Comm, to, from, tag int, value T) T {
	spare := &c.self.world.spareRequests
	outgoing, incoming := spare.Get(), spare.Get()
	c.irecv(incoming, from, tag)
	c.isend(outgoing, to, tag, clone(value))
	c.self.await(outgoing)
	c.self.await(incoming)
	c.self.wait()
	spare.Put(outgoing)
	value, _ = takeReceived[T](incoming)
	return value
}

// takeReceived ends a blocking receive, whose request is used again.
func takeReceived[T any](req *request) (T, Status) {
	value, status := received[T](req)
	req.content.value = nil
	req.rank.world.spareRequests.Put(req)
	return value, status
}
