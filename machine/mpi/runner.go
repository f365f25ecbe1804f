package mpi

import "hpcsim/internal/prefetch"

// A runner takes one rank through a collective, message by message, on the
// engine's stack. The rank itself is resumed only at the end.
type runner struct {
	comm        member // a copy, to spare a cache miss at every message
	requests    [2]request
	join        func() *call
	repeats     int
	call        *call // the latest
	active      bool
	phase, step int32
	action      action
}

// perform blocks the caller through the collective that join enters, and returns
// its payload. Join too runs on the engine's stack, which lets most ranks keep
// the smallest stack that Go has.
func (c *Comm) perform(join func() *call) payload { return c.repeat(1, join) }

// repeat performs several collectives without resuming the caller between them.
func (c *Comm) repeat(times int, join func() *call) payload {
	u := &c.self.runner
	u.comm, u.join, u.repeats = *c.member, join, times
	c.self.process.Block(c.self, u)
	data := u.call.payload
	u.call = nil
	return data
}

func (u *runner) Warm() {
	u.comm.self.warm()
	prefetch.Closure(&u.join)
}

// Fire starts the collective, unless the rank still has operations to finish first.
func (u *runner) Fire() {
	r := u.comm.self
	defer r.process.Catch()
	if !u.active {
		u.call = u.join()
		u.active, u.phase, u.step = true, 0, 0
	}
	if r.pending == 0 {
		u.advance()
	}
}

func (u *runner) advance() {
	r, c := u.comm.self, u.call
	switch c.algorithm {
	case "":
		c.parked = append(c.parked, u)
		return
	case Hardware, instant:
		c.enterHardware(u)
		return
	}
	defer r.process.Catch()
	at := position{u.comm.index, c.group.size, c.signature.root}
	for int(u.phase) < len(c.phases) {
		r.pending++ // so that what completes at once does not call back in
		u.startSteps(at, c.phases[u.phase])
		if r.pending--; r.pending > 0 {
			return
		}
	}
	u.finish()
}

func (u *runner) finish() {
	u.active = false
	u.call.leave()
	if u.repeats--; u.repeats > 0 {
		u.comm.self.world.engine.After(0, u)
		return
	}
	u.join = nil
	u.comm.self.process.Wake()
}

// startSteps starts the next step, and those that overlap it.
func (u *runner) startSteps(at position, p phase) {
	u.action = p.action
	for {
		s, ok := p.steps(at, int(u.step))
		if !ok {
			u.phase, u.step = u.phase+1, 0
			return
		}
		u.step++
		if s.to != nobody {
			u.send(s)
		}
		if s.from != nobody {
			req := u.newRequest(receivingStep)
			req.envelope = envelope{u.call.group.collectiveContext(), int32(s.from), u.call.number}
			u.comm.self.post(req)
		}
		if !s.overlaps {
			return
		}
	}
}

func (u *runner) newRequest(kind requestKind) *request {
	req := &u.requests[kind-sendingStep]
	if req.awaited { // only steps that overlap need more than the runner's own two
		req = new(request)
	}
	*req = request{rank: u.comm.self, kind: kind, awaited: true}
	req.rank.pending++
	return req
}

func (u *runner) send(s step) {
	r, c := u.comm.self, u.call
	body := c.payload.pack(u.comm.index, u.action, s.span)
	m := u.comm.send(c.group.collectiveContext(), s.to, c.number, body, u.newRequest(sendingStep))
	switch at := r.process.Now(); {
	case m.send == nil && !s.overlaps && r.world.job.NodeOf(c.group.worldRank(s.to)) == r.node:
		m.arriveAhead(at.Add(r.world.network.LocalPacketTime(body.size)))
	case at > r.world.engine.Now():
		r.world.engine.At(at, m)
	default:
		m.Fire()
	}
}

func (u *runner) received(req *request) {
	r := u.comm.self
	defer r.process.Catch()
	u.call.payload.unpack(u.comm.index, u.action, int(req.envelope.source), req.content)
	if u.action == combineWhole || u.action == combineHalf || u.action == combineRound {
		r.process.Charge(r.world.config.ReduceBandwidth.TimeFor(req.content.size))
	}
}
