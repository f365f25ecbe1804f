package mpi

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/record"
	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
)

// A runner is a rank as it goes through a collective, message by message, on the
// engine's stack. The rank itself is resumed only at the end.
type runner rank

// stepping is where a rank is in a collective.
type stepping struct {
	call *call // the latest
	// A step's message is matched here without a mailbox, unless several wait or are waited for.
	wanted  envelope // zero if none is
	early   *message
	spilled int32 // early messages in the mailbox

	index, step int32 // the first is the rank's in the call's communicator
	phase       uint8
	action      schedule.Action
	active      bool
	overlapping bool // more messages are waited for in the mailbox
}

// joining is how a rank enters its next collectives.
type joining struct {
	join    func() *call
	repeats int
	// A short cut for repeated barriers and fences: once join has set itself to nil, the remaining
	// calls alternate between these two signatures, and need not touch the rank's stack.
	barriers [2]*signature
}

// perform blocks the caller through the collective that join enters, and returns
// its payload. Join too runs on the engine's stack, which lets most ranks keep
// the smallest stack that Go has.
func (c *Comm) perform(join func() *call) payload { return c.repeat(1, join) }

// repeat performs several collectives without resuming the caller between them.
func (c *Comm) repeat(times int, join func() *call) payload {
	r := c.self
	r.checkNoOpenSet()
	r.index, r.join, r.repeats = int32(c.index), join, times
	r.process.Block(r, (*runner)(r))
	data := r.call.payload
	r.call = nil
	return data
}

func (u *runner) Warm() {
	prefetch.Object(&u.joining)
	prefetch.Target(&u.join)
}

// Fire starts the collective, unless the rank still has operations to finish first.
func (u *runner) Fire() {
	defer u.process.Catch()
	if !u.active {
		if u.join != nil {
			u.call = u.join()
		} else {
			u.call = u.rejoin()
		}
		u.active, u.phase, u.step = true, 0, 0
	}
	if u.pending == 0 {
		u.advance()
	}
}

func (u *runner) advance() {
	c := u.call
	switch {
	case c.inHardware:
		c.enterHardware(u)
		return
	case c.plan.Phases == nil:
		c.parked = append(c.parked, u)
		return
	}
	defer u.process.Catch()
	at := schedule.Position{Rank: int(u.index), Size: c.group.size, Root: c.signature.root}
	for int(u.phase) < len(c.plan.Phases) {
		u.pending++ // so that what completes at once does not call back in
		u.startSteps(at, c.plan.Phases[u.phase])
		if u.pending--; u.pending > 0 {
			return
		}
	}
	u.finish()
}

func (u *runner) finish() {
	u.active, u.overlapping = false, false
	u.call.leave()
	if u.repeats--; u.repeats > 0 {
		u.world.engine.After(0, u)
		return
	}
	u.join = nil
	u.process.Wake()
}

// startSteps starts the next step, and those that overlap it.
func (u *runner) startSteps(at schedule.Position, p schedule.Phase) {
	u.action = p.Action
	for {
		s, ok := p.Steps(at, int(u.step))
		if !ok {
			u.phase, u.step = u.phase+1, 0
			return
		}
		u.step++
		if s.To != schedule.Nobody {
			u.send(s)
		}
		if s.From != schedule.Nobody {
			u.expect(envelope{u.call.group.collectiveContext(), int32(s.From), u.call.number})
		}
		if !s.Overlaps {
			return
		}
	}
}

func (u *runner) send(s schedule.Step) {
	r, c, w := (*rank)(u), u.call, u.world
	m := r.newMessage(envelope{c.group.collectiveContext(), u.index, c.number}, c.group.worldRank(s.To), c.payload.pack(int(u.index), u.action, s.Span))
	if m.holdsSender {
		u.pending++
	}
	switch at := u.process.Now(); {
	case !m.holdsSender && !s.Overlaps && m.toNode == u.node:
		m.arriveAhead(at.Add(w.network.LocalPacketTime(m.content.size)))
	case at > w.engine.Now():
		w.engine.At(at, m)
	default:
		m.Fire()
	}
}

// expect looks for a step's message, or leaves the rank waiting for it.
func (u *runner) expect(e envelope) {
	r, now := (*rank)(u), u.process.Now()
	u.pending++
	var m *message
	if u.early != nil && u.early.envelope == e {
		m, u.early = u.early, nil
	} else if u.spilled > 0 {
		if m = u.mailbox.unexpected.takeWanted(e); m != nil {
			u.spilled--
		}
	}
	switch {
	case m != nil:
		m.match(now)
	case u.wanted == envelope{}:
		u.wanted, u.wantedSince = e, now
	default:
		u.overlapping = true
		r.ownMailbox().posted.add(e, &request{notBefore: now})
	}
}

// offer matches a step's message with the rank's wait for it, or keeps it until there is one.
func (u *runner) offer(m *message) {
	if u.wanted == m.envelope {
		u.wanted = envelope{}
		m.match(u.wantedSince)
		return
	}
	if u.overlapping {
		if req := u.mailbox.posted.takeWanting(m.envelope); req != nil {
			m.match(req.notBefore)
			return
		}
	}
	if u.early == nil && u.spilled == 0 {
		u.early = m
		return
	}
	u.spilled++
	(*rank)(u).ownMailbox().unexpected.add(m.envelope, m)
}

func (u *runner) received(from int32, body content, notBefore sim.Time, local bool) {
	r := (*rank)(u)
	r.chargeReceive(notBefore, local)
	u.unpack(from, body)
	r.finishOne()
}

func (u *runner) unpack(from int32, body content) {
	defer u.process.Catch()
	u.call.payload.unpack(int(u.index), u.action, int(from), body)
	if u.action.Combines() {
		(*rank)(u).spend(record.Compute, u.world.config.ReduceBandwidth.TimeFor(body.size))
	}
}
