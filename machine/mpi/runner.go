package mpi

import (
	"hpcsim/internal/record"
	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
)

// A runner takes one rank through one collective, message by message, on the engine's stack.
// A rank has one for each collective that it has in flight.
type runner struct {
	rank *rank
	call *call

	// A step's message is matched here without a mailbox, unless the runner waits for several.
	wantedSince           sim.Time
	wantedFrom            int32
	wants, wantsInMailbox bool

	active       bool  // from joining the call to leaving it
	inBackground bool  // the rank goes on meanwhile
	index        int32 // the rank's in the call's communicator
	pending      int32 // messages, puts and gets that must end before the next step
	step         int32
	phase        uint8
	action       schedule.Action
}

// runnerOf returns the rank's runner for a step's message. In the background it is nil until the
// rank has started the call. Otherwise it may still be in an earlier one.
func (r *rank) runnerOf(e envelope) *runner {
	if e.traffic() == blockingSteps {
		return &r.blocking
	}
	return r.world.background.runnerOf(r, e)
}

// now returns the time of the processor that works for the runner.
func (u *runner) now() sim.Time {
	if u.inBackground {
		return u.rank.backgroundNow()
	}
	return u.rank.process.Now()
}

func (u *runner) spend(cause record.Cause, d sim.Time) {
	switch r := u.rank; {
	case u.inBackground:
		r.spendInBackground(cause, d)
	case r.world.config.Processor == nil: // which spares a call
		r.process.ChargeFor(cause, d)
	default:
		r.spend(cause, d)
	}
}

func (u *runner) spendIfAny(cause record.Cause, d sim.Time) {
	if d > 0 {
		u.spend(cause, d)
	}
}

func (u *runner) position() schedule.Position {
	return schedule.Position{Rank: int(u.index), Size: u.call.group.size, Root: u.call.signature.root}
}

func (u *runner) Fire() { u.advance() }

// advance takes steps until one has to wait, or none is left.
func (u *runner) advance() {
	defer u.rank.process.Catch()
	c := u.call
	switch {
	case c.inHardware:
		c.enterHardware(u)
		return
	case c.plan.Phases == nil:
		c.waiting = append(c.waiting, u)
		return
	}
	at := u.position()
	if u.phase == 0 && u.step == 0 {
		u.spendIfAny(record.Overhead, u.rank.world.config.steps.entryTime(&c.signature))
	}
	for int(u.phase) < len(c.plan.Phases) {
		if c.dense != nil && int(u.phase) == c.dense.FirstPhase {
			c.dense.enter(u)
			return
		}
		u.pending++ // so that what completes at once does not call back in
		u.startSteps(at, c.plan.Phases[u.phase])
		if u.pending--; u.pending > 0 {
			return
		}
	}
	u.finish()
}

// finishOne ends one of the things that the runner waits for, and lets it go on after the last.
func (u *runner) finishOne() {
	if u.pending--; u.pending != 0 {
		return
	}
	if u.inBackground {
		u.act()
		u.rank.world.engine.After(0, u)
	} else {
		u.rank.becomeReady()
	}
}

func (u *runner) finish() {
	u.active, u.wantsInMailbox = false, false
	u.call.leave(1)
	if u.inBackground {
		u.rank.world.background.finish(u)
	} else {
		u.rank.finishBlocking()
	}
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
		if u.call.empty != nil {
			s = u.withoutEmpty(s)
		}
		if s.To != schedule.Nobody {
			u.send(s)
		}
		if s.From != schedule.Nobody {
			u.expect(int32(s.From))
		}
		if !s.Overlaps {
			return
		}
	}
}

func (u *runner) send(s schedule.Step) {
	c, w := u.call, u.rank.world
	m, terms := u.rank.newMessage(c.envelope(u.index), c.group.worldRank(s.To), c.payload.pack(int(u.index), u.action, s.Span))
	if m.usesCache() {
		m.findInCache(c.buffersFor(int(u.index), u.action, s.Span, m.content.size))
	} else if c.loss > 0 && !m.isLocal() && !terms.fitsPacket {
		m.suffer(c.loss)
	}
	if c.plan.Algorithm == schedule.Bruck {
		u.spendIfAny(record.Compute, u.packTime(s.Span, m.content.size))
	}
	u.spend(record.Overhead, u.sendTime(m, terms))
	at := u.now()
	if w.engine.Recorder() != nil {
		m.noteSending(at)
	}
	if m.holdsSender {
		u.pending++
	}
	if c.plan.OncePerPair && !s.Overlaps && !m.needsHandshake() {
		m.standing = unannounced
	}
	switch {
	// In the background, a clock that ran ahead to one message would hold up the other collectives.
	case !m.holdsSender && !s.Overlaps && m.isLocal() && terms.fitsPacket && !u.inBackground:
		m.arriveAhead(at.Add(terms.passage))
	case at > w.engine.Now():
		w.engine.At(at, m)
	default:
		m.Fire()
	}
}

func (u *runner) received(from int32, body content, notBefore sim.Time, local bool) {
	if body.size == 0 && u.call.empty != nil {
		u.takeHandedOver(from, body)
		return
	}
	terms := u.rank.world.termsFor(body.size, local)
	if !u.inBackground {
		u.rank.catchUpTo(notBefore)
	}
	u.spend(record.Overhead, u.receiveTime(body.size, local, terms))
	u.unpack(from, body, terms.combine)
	u.finishOne()
}

func (u *runner) unpack(from int32, body content, combining sim.Time) {
	defer u.rank.process.Catch()
	u.call.payload.unpack(int(u.index), u.action, int(from), body)
	if u.action.Combines() {
		u.spend(record.Compute, combining)
	} else if u.action == schedule.ForwardBlocks {
		u.spendIfAny(record.Compute, u.rank.world.config.steps.packBandwidth.TimeFor(body.size))
	}
}
