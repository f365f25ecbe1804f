package mpi

import (
	"hpcsim/internal/prefetch"
	"hpcsim/machine"
	"hpcsim/sim"
)

// A message goes through the eager or the rendezvous protocol. It is its own event.
type message struct {
	envelope            envelope
	from, to            *rank
	content             content
	source, destination machine.Buffer
	stage               messageStage
	noticeAt            sim.Time // when the receiver first hears of a rendezvous, or of a message that arrived ahead

	send    *request // nil once the sender is free
	receive *request // nil until it is matched
}

// content is what a message carries.
type content struct {
	value any
	size  sim.Bytes
	span  span // the blocks that it stands for, in a collective
}

type messageStage uint8

const (
	leaving messageStage = iota
	announced
	travelling
	arrived
)

// send charges the sender's overhead, and returns a message that must fire at the sender's time.
func (c *member) send(context int32, to, tag int, body content, req *request) *message {
	r, w := c.self, c.self.world
	r.process.Charge(w.config.SendOverhead)
	w.messages++
	m := w.spareMessages.Get()
	*m = message{envelope: envelope{context, int32(c.index), tag}, from: r, to: c.group.rank(to), content: body, send: req}
	if !w.config.NeedsHandshake(body.size) && body.size <= w.network.Spec().PacketSize {
		m.send = nil // the interface has taken it
		req.complete()
	}
	return m
}

func (m *message) Warm() {
	prefetch.Object(m.to)
	prefetch.Object(&m.to.mailbox)
	prefetch.Object(m.from)
	prefetch.Object(m.receive)
	prefetch.Object(m.send)
}

func (m *message) Fire() {
	if m.stage == travelling {
		m.arrive()
		return
	}
	if w := m.from.world; w.config.NeedsHandshake(m.content.size) {
		m.stage, m.noticeAt = announced, w.engine.Now().Add(w.network.Latency(m.from.node, m.to.node))
	} else {
		m.travel(0)
	}
	m.enterMailbox()
}

// arriveAhead delivers a message now that arrives at a known, later time, and
// the receiver's clock runs ahead to that. It spares the two events of a packet
// within a node, where nothing can delay it and no wildcard can see the difference.
func (m *message) arriveAhead(at sim.Time) {
	m.stage, m.noticeAt = arrived, at
	m.enterMailbox()
}

func (m *message) enterMailbox() {
	if req := m.to.mailbox.posted.takeWanting(m.envelope); req != nil {
		m.match(req)
	} else {
		m.to.mailbox.unexpected.add(m.envelope, m)
	}
}

func (m *message) travel(delay sim.Time) {
	m.stage = travelling
	m.from.world.network.Send(machine.Transfer{From: m.from.node, To: m.to.node, Size: m.content.size, Delay: delay, Source: m.source, Destination: m.destination}, m)
}

// post looks for a message for a receive, or leaves it waiting for one.
func (r *rank) post(req *request) {
	req.notBefore = r.process.Now()
	if m := r.mailbox.unexpected.takeWanted(req.envelope); m != nil {
		m.match(req)
	} else {
		r.mailbox.posted.add(req.envelope, req)
	}
}

func (m *message) match(req *request) {
	m.receive = req
	switch w := m.from.world; m.stage {
	case announced:
		cleared := max(m.noticeAt, req.notBefore).Add(w.config.HandshakeOverhead).Add(w.network.Latency(m.to.node, m.from.node))
		m.travel(cleared - w.engine.Now())
	case arrived:
		m.deliver()
	}
}

func (m *message) arrive() {
	send := m.send
	m.stage, m.send = arrived, nil
	if m.receive != nil {
		m.deliver()
	}
	if send != nil {
		send.complete()
	}
}

func (m *message) deliver() {
	req := m.receive
	req.envelope, req.content, req.owesOverhead, req.notBefore = m.envelope, m.content, true, m.noticeAt
	m.content.value = nil
	req.rank.world.spareMessages.Put(m)
	req.complete()
}
