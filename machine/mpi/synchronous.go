package mpi

import "hpcsim/sim"

// Issend is [Isend] for a send that is not complete before a receive has matched it, whatever its size.
// A message without a handshake travels as usual, and its receiver sends back a receipt.
func Issend[T any](c *Comm, to, tag int, value T) *Request {
	r := new(Request)
	if m := c.isend(&r.request, to, tag, clone(value)); m != nil {
		m.makeSynchronous(&r.request)
	}
	return r
}

// Ssend sends a value, and blocks until a receive has matched it.
func Ssend[T any](c *Comm, to, tag int, value T) { Issend(c, to, tag, value).Wait() }

// makeSynchronous does nothing to a send to ProcNull, which has no message.
func (m *message) makeSynchronous(send *request) {
	if m != nil {
		m.send, m.needsReceipt, send.done = send, true, false
	}
}

// sendReceipt completes the send, one latency after the message is there and its receive is posted.
func (m *message) sendReceipt() {
	w := m.world
	leaves := max(w.engine.Now(), m.receive.notBefore)
	w.engine.At(leaves.Add(w.signalTime(m.to, m.from, m.toNode, m.fromNode)), sim.EventFunc(m.send.complete))
}
