package mpi

import (
	"hpcsim/internal/record"
	"hpcsim/sim"
)

// request is one operation under way.
type request struct {
	rank      *rank
	call      *call    // of a collective
	envelope  envelope // of a send, its source is the receiver
	content   content
	notBefore sim.Time // when a receive was posted; once it is done, the earliest it can end
	next      *request // in the list that the owner waits for

	kind         requestKind
	persistence  persistence
	done         bool
	awaited      bool
	inSet        bool // next is then the head of the set's list of complete requests
	owesOverhead bool
	local        bool // the message came from the same node
}

type requestKind uint8

const (
	sending requestKind = iota
	receiving
	accessingFile
	inCollective
	probing
	locking // or any other wait on a window; its content is a windowWait
	void    // cancelled, or persistent and never started
)

func (req *request) group() *communicator {
	return req.rank.world.communicators[req.envelope.context/contextsEach]
}

func (req *request) complete() {
	r := req.rank
	req.done = true
	if !req.awaited {
		return
	}
	if req.inSet {
		head := req.next
		req.next, head.next = head.next, req
	}
	req.settle()
	r.finishOne()
}

// settle charges the receive overhead, once the message is there and its rank is waiting for it.
func (req *request) settle() {
	if req.owesOverhead {
		req.owesOverhead = false
		req.rank.chargeReceive(req.notBefore, req.rank.world.termsFor(req.content.size, req.local).receive)
	}
}

// An Operation is a [*Request], a [*Pending] or a [Persistent].
type Operation interface{ state() *request }

// A Request is a send or a write under way.
type Request struct{ request request }

func (r *Request) state() *request {
	if r == nil || r.request.rank == nil {
		panic("mpi: a rank waits for an operation that was never started")
	}
	return &r.request
}

// Wait blocks until the operation is complete.
func (r *Request) Wait() {
	self := r.state().rank
	r.request.retire()
	self.await(&r.request)
	self.wait()
}

// Done is Test for an observer: it takes no time and changes nothing, so it may also be asked once a run has stopped.
func (r *Request) Done() bool { return r.state().done }

// pollTime keeps a rank that polls in a loop from stopping the clock.
const pollTime = 100 * sim.Nanosecond

// Test reports whether the operation is complete, without waiting for it.
// Polling in vain a second time at one instant costs 100 ns.
func (r *Request) Test() bool {
	req := r.state()
	if !req.rank.poll(func() bool { return req.done }) {
		return false
	}
	req.settle()
	req.retire()
	return true
}

// poll reports whether something is found by the rank's own time.
func (r *rank) poll(found func() bool) bool {
	if found() {
		return true
	}
	if r.polledAt > r.process.Now() {
		r.process.ChargeFor(record.Waiting, pollTime)
	}
	if r.process.Sleep(0); found() {
		return true
	}
	r.polledAt = r.process.Now() + 1
	return false
}

// A Pending is a receive or a read under way.
type Pending[T any] struct{ Request }

// A Status describes a message that was received.
type Status struct {
	Source, Tag int
	Size        sim.Bytes
}

// Wait blocks until the value is there, and returns it.
func (p *Pending[T]) Wait() (T, Status) {
	p.Request.Wait()
	return received[T](&p.request)
}

// Value returns what a receive got, once a [WaitSet] has handed it back.
func (p *Pending[T]) Value() T {
	if !p.request.done {
		panic("mpi: a receive has no value before it is complete")
	}
	value, _ := received[T](&p.request)
	return value
}

func received[T any](req *request) (T, Status) {
	value, ok := req.content.value.(T)
	if req.kind == void {
		return value, Status{Source: AnySource, Tag: AnyTag}
	}
	// A nil interface has no type to compare, so any interface type may receive it.
	if !ok && req.envelope.source != ProcNull && (req.content.value != nil || any(value) != nil) {
		req.rank.abort("the message from rank %d with tag %d has type %T, and was received as type %T",
			req.group().worldRank(int(req.envelope.source)), req.envelope.tag, req.content.value, value)
	}
	return value, Status{int(req.envelope.source), req.envelope.tag, req.content.size}
}
