package mpi

import (
	"hpcsim/internal/record"
	"hpcsim/sim"
)

// A Thread is a further processor of a rank, which computes while the rank goes on.
type Thread struct {
	owner *rank
	// worker has the owner's number and node, and a process of its own, on which Compute runs.
	worker rank
	comm   Comm
	number int
	busy   bool
}

// NewThread returns a thread of the caller. Its number, from 0 to 255, tells it from the caller's others.
func (c *Comm) NewThread(number uint8) *Thread {
	r := c.self
	t := &Thread{owner: r, worker: rank{world: r.world, id: r.id, node: r.node}, number: int(r.id)<<8 | int(number)}
	t.comm.member = &member{self: &t.worker, group: c.group, index: c.index}
	return t
}

// Icompute starts a [Comm.Compute] on the thread, whose last one must be complete.
func (t *Thread) Icompute(d sim.Time) *Request {
	t.owner.checkDuration(d)
	if t.busy {
		t.owner.abort("a thread is given work before it has finished the last")
	}
	t.busy = true
	r, start := &Request{request{rank: t.owner}}, t.owner.process.Now()
	t.owner.world.engine.SpawnIn(&t.worker.process, "thread", t.number, func(p *sim.Process) {
		p.ChargeFor(record.Latency, start-p.Now())
		t.comm.Compute(d)
		t.busy = false
		r.request.complete()
	})
	return r
}
