package mpi

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/base/private"
	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
)

// A message goes through the eager or the rendezvous protocol. It is its own event, and fills two cache lines.
type message struct {
	envelope envelope
	from, to *rank
	// The requests are nil in a step of a collective, and the receive also until it is matched.
	send, receive       *request
	fromNode, toNode    int32
	source, destination machine.Buffer
	stage               messageStage
	holdsSender         bool
	standing            standing
	needsReceipt        bool // its send is synchronous, and no handshake sees to that

	content  content
	noticeAt sim.Time // when the receiver first hears of a rendezvous, or of a message that arrived ahead or unmatched
	world    *World
	path     *record.Path // of its sender, if the run is recorded
	hits     float32      // the share of its bytes that a receiver on its node finds in cache
	// extra is the share of its bytes that it asks in addition of its node's memory, or of the way into another node. A cache makes it negative.
	extra float32
}

// content is what a message carries.
type content struct {
	value any
	size  sim.Bytes
	span  schedule.Span // the blocks that it stands for, in a collective
}

type messageStage uint8

const (
	leaving messageStage = iota
	announced
	travelling
	arrived
)

// A standing says how far a message has come in matching.
type standing uint8

const (
	unmatched   standing = iota
	unheard              // it waits in its receiver's arrivals
	unannounced          // a step that its receiver need not hear of before it has arrived
	matched
)

// newMessage returns a message that must fire once the sender has spent its overhead, and its terms.
func (r *rank) newMessage(e envelope, to int, body content) (*message, *terms) {
	w := r.world
	w.messages++
	m := w.spareMessages.Get()
	m.world, m.envelope, m.content = w, e, body
	m.from, m.fromNode, m.to, m.toNode = r, r.node, &w.ranks[to], int32(w.job.NodeOf(to))
	t := w.termsFor(body.size, m.isLocal())
	if m.holdsSender = t.holdsSender; !e.isStep() && m.usesCache() {
		m.findInCache(buffers{size: 2 * float64(body.size)})
	}
	return m, t
}

func (m *message) isLocal() bool { return m.fromNode == m.toNode }

func (m *message) needsHandshake() bool {
	return m.world.config.needsHandshake(m.content.size, m.isLocal())
}

func (m *message) Warm() {
	w := m.world
	if m.stage != leaving || m.standing != unannounced {
		prefetch.Object(m.to)
	}
	if m.stage == leaving {
		private.Of(w.network).WarmWay(int(m.fromNode), int(m.toNode), 0)
	} else if m.holdsSender {
		prefetch.Object(m.from)
	}
	if !m.envelope.isStep() {
		prefetch.Object(m.receive)
		prefetch.Object(m.send)
	} else if m.stage == travelling {
		m.warmData()
	}
}

// warmData starts to load what the two ranks of a step have in its call.
func (m *message) warmData() {
	g := m.world.communicators[m.envelope.context/contextsEach]
	place := m.envelope.tag - g.firstOpen
	if place < 0 || place >= len(g.open) {
		return
	}
	holdings := g.open[place].holdings
	if m.holdsSender {
		holdings.Element(int(m.envelope.source))
	}
	if m.standing != unmatched {
		if prefetch.LineBehind(&m.content.value); g.ranks == nil {
			holdings.Element(m.world.numberOf(m.to) - g.first)
		}
	}
}

func (m *message) WarmDeeper(int) bool {
	if m.stage == leaving && !m.needsHandshake() {
		private.Of(m.world.network).WarmWay(int(m.fromNode), int(m.toNode), 1)
	}
	return false
}

func (m *message) Fire() {
	switch w := m.world; m.stage {
	case travelling:
		m.arrive()
	default:
		if m.needsHandshake() {
			m.stage, m.noticeAt = announced, w.engine.Now().Add(w.signalTime(m.from, m.to, m.fromNode, m.toNode))
		} else {
			m.travel(0)
		}
		if m.standing != unannounced {
			m.enterMailbox()
		}
	}
}

// arriveAhead delivers a message now that arrives at a known, later time, and
// the receiver's clock runs ahead to that. It spares the two events of a packet
// within a node, where nothing can delay it and no wildcard can see the difference.
func (m *message) arriveAhead(at sim.Time) {
	m.stage, m.noticeAt = arrived, at
	m.enterMailbox()
}

func (m *message) match(postedAt sim.Time) {
	m.standing = matched
	switch m.stage {
	case announced:
		m.needsReceipt = false
		m.clear(postedAt)
	case arrived:
		m.deliver()
	}
}

// clear answers the announcement of a message, and lets its data come.
func (m *message) clear(postedAt sim.Time) {
	w := m.world
	cleared := max(m.noticeAt, postedAt).Add(w.config.handshakeTime(m.isLocal())).Add(w.signalTime(m.to, m.from, m.toNode, m.fromNode))
	if m.isLocal() {
		cleared = m.copyFrom(cleared)
	}
	m.travel(cleared - w.engine.Now())
}

func (m *message) travel(delay sim.Time) {
	w := m.world
	var t machine.Transfer // filled in place, since copying a literal stalls the processor
	t.From, t.To, t.Size, t.Delay, t.Source, t.Destination = int(m.fromNode), int(m.toNode), m.content.size, delay, m.source, m.destination
	if m.isLocal() {
		t.Cached = -float64(m.extra)
	} else {
		t.FromInterface, t.ToInterface = m.takeInterfaces()
		t.Intake = m.intake()
		w.config.protocol.putOnWire(&t)
	}
	m.stage = travelling
	w.network.Send(t, m)
}

func (m *message) arrive() {
	from, envelope, send, heldSender := m.from, m.envelope, m.send, m.holdsSender
	if m.needsReceipt {
		send, heldSender = nil, false
	}
	m.stage = arrived
	if m.standing == matched {
		m.deliver()
	} else if m.standing == unannounced {
		m.to.offerStep(m)
	} else if !envelope.isStep() {
		m.noticeAt = m.world.engine.Now()
		m.hear()
	}
	if send != nil {
		send.complete()
	} else if heldSender {
		from.runnerOf(envelope).finishOne()
	}
}

func (m *message) deliver() {
	// The fields are copied out, since the message is recycled before the receiver gets them.
	w, to, req := m.world, m.to, m.receive
	envelope, body, notBefore := m.envelope, m.content, m.noticeAt
	local := m.isLocal()
	if m.path != nil {
		m.noteDelivery()
	}
	if m.needsReceipt {
		m.sendReceipt()
	}
	*m = message{}
	w.spareMessages.Put(m)
	if req == nil {
		to.runnerOf(envelope).received(envelope.source, body, notBefore, local)
		return
	}
	req.envelope, req.content, req.owesOverhead, req.notBefore = envelope, body, true, notBefore
	req.local = local
	req.complete()
}
