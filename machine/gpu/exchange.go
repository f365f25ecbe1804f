package gpu

import (
	"fmt"

	"hpcsim/machine/gpu/internal/nccl"
	"hpcsim/sim"
)

// An exchange is grouped sends and receives. A rank sends to all the peers in its node at once, and to the others in
// the order of the rounds. The chunks of one send follow each other on one way, so they move as one transfer.
type exchange struct {
	*round
	members []exchanger
	// Rounds from 1 to below local stay in a node, and all end at count.
	local, count int32
}

// An exchanger is one rank's part. As an event it tries to send.
type exchanger struct {
	owner *exchange
	pacer
	member     int32
	isAdmitted bool
	// open counts its sends and receives that are not over, and received those of the later rounds that are.
	open, received int32
	sum            uint64
	// blocked are the senders that wait for it to post a receive.
	blocked   []*exchanger
	isBlocked bool
}

func newExchange(r *round) *exchange {
	e := &exchange{round: r, members: make([]exchanger, len(r.tasks)), local: 1, count: 2}
	if rounds := r.plan.rounds; rounds != nil {
		e.local, e.count = int32(rounds.Local()), int32(rounds.Count())
	}
	spec := r.comm.job.network.Spec()
	for i := range e.members {
		m := &e.members[i]
		m.owner, m.member, m.open = e, int32(i), 2*(e.count-1)
		m.pacer = newPacer(float64(r.call.Size)*r.plan.stride, spec.InterfaceLatency.Add(spec.HopLatency), spec.InjectionBandwidth)
	}
	if r.call.Op == Send {
		e.members[0].open, e.members[1].open, e.members[1].started, e.members[1].landed = 1, 1, 1, 1
	}
	return e
}

func (e *exchange) peer(member, round int32) *exchanger {
	if e.plan.rounds == nil {
		return &e.members[(int(member)+1)%len(e.members)]
	}
	return &e.members[e.plan.rounds.To(int(member), int(round))]
}

func (e *exchange) admit(member int32) {
	m := &e.members[member]
	m.isAdmitted = true
	for round := int32(1); round < e.local; round++ {
		if peer := e.peer(member, round); peer.isAdmitted {
			m.send(peer, 1, false)
			peer.send(m, 1, false)
		}
	}
	m.Fire()
	m.unblock()
}

func (m *exchanger) unblock() {
	blocked := m.blocked
	m.blocked = nil
	for _, sender := range blocked {
		sender.isBlocked = false
		sender.Fire()
	}
}

func (m *exchanger) Fire() {
	e := m.owner
	j := e.comm.job
	self := &j.devices[e.comm.ranks[m.member]]
	for !m.isBlocked && e.local+m.started < e.count {
		peer := e.peer(m.member, e.local+m.started)
		// A rank posts receives for only so many rounds ahead, which keeps the ranks in step.
		if !peer.isAdmitted || m.started >= peer.received+nccl.Slots {
			m.isBlocked, peer.blocked = true, append(peer.blocked, m)
		} else if m.mayStart(j.engine, self.sendsUntil, m) {
			m.send(peer, e.plan.stride, true)
		} else {
			return
		}
	}
}

// A parcel is a send on its way. It fires when its transfer has ended, and again when it has arrived.
type parcel struct {
	from, to          *exchanger
	isPaced, isLanded bool
	latency, added    sim.Time
	notBefore         sim.Time
}

func (m *exchanger) send(peer *exchanger, sends float64, isPaced bool) {
	e := m.owner
	j, protocol := e.comm.job, e.plan.protocol
	from, to, wire := e.comm.seats[m.member], e.comm.seats[peer.member], float64(e.call.Size)*protocol.Inflation()
	p := &parcel{from: m, to: peer, isPaced: isPaced}
	var w way
	if from.node == to.node {
		w = j.within(from, to)
	} else {
		out, into := j.portsBetween(from, to, m.started)
		w = j.across(from, to, out, into, protocol)
		self := &j.devices[e.comm.ranks[m.member]]
		self.sendsUntil = j.engine.Now().Add(scaled(j.library.sendTime(e.call.Size), sends))
		p.notBefore = self.sendsUntil
	}
	if p.latency, p.added = w.latency, j.library.latencyOf(&w, protocol, wire); isPaced {
		m.start(j.engine.Now(), wire*sends)
	}
	j.transfers++
	j.move(&w, wire*sends, p)
}

// sendTime returns how long a send to another node keeps a GPU from beginning the next.
func (l *library) sendTime(size sim.Bytes) sim.Time {
	overhead := l.peerOverhead
	if size <= l.shortLimit {
		overhead += l.shortOverhead
	}
	return max(overhead, l.sendBandwidth.TimeFor(size))
}

// portsBetween returns the interfaces of a send. Where GPUs relay, it leaves by the one of the same number as it enters, and so stays on a rail.
func (c *node) portsBetween(from, to seat, turn int32) (out port, into int32) {
	first, count := c.interfacesOf(int(to.slot))
	into = int32(first) + turn%int32(count)
	if c.relays() && c.areLinked(int(from.slot), int(to.slot)) {
		return port{into, to.slot}, into
	}
	first, count = c.interfacesOf(int(from.slot))
	return port{int32(first) + turn%int32(count), from.slot}, into
}

func (p *parcel) Fire() {
	e := p.from.owner
	if engine := e.comm.job.engine; !p.isLanded {
		p.isLanded = true
		if engine.At(max(engine.Now().Add(p.added), p.notBefore), p); p.isPaced {
			p.from.land(engine.Now(), p.latency)
			p.from.Fire()
		}
		return
	}
	if p.to.sum += nccl.Token(int(p.from.member), int(p.to.member)); p.isPaced {
		p.to.received++
		p.to.unblock()
	}
	for _, m := range [...]*exchanger{p.from, p.to} {
		if m.open--; m.open == 0 {
			e.finish(m.member)
		}
	}
}

func (e *exchange) check() error {
	for i := range e.members {
		sum, before := e.members[i].sum, (i+len(e.members)-1)%len(e.members)
		switch {
		case e.call.Op == Send && i == 0:
		case e.plan.rounds != nil:
			if err := e.plan.rounds.CheckSum(i, sum); err != nil {
				return err
			}
		case sum != nccl.Token(before, i):
			return fmt.Errorf("%w: rank %d did not get the block of rank %d", ErrWrongAnswer, i, before)
		}
	}
	return nil
}
