package sim

import (
	"errors"
	"fmt"
	"slices"

	"hpcsim/internal/base/coroutine"
	"hpcsim/internal/base/panics"
	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/record"
)

// A Process is a blocking function that runs against the virtual clock.
// Sleep, Block and Abort may be called only by that function.
type Process struct {
	door[privateProcess]
	clock     Time
	engine    *Engine
	id        int32
	kindIndex int16
	blocked   bool // and not woken yet
	mode      mode
	body      func(*Process)
	waiting   Wait // what it last blocked for
	begin     Event
	coroutine coroutine.Coroutine // of a stackless process, only while it has borrowed one
	stack     prefetch.Stack
}

// A Wait says what a blocked process waits for. It is asked only after a deadlock.
type Wait interface {
	// Describe completes the sentence "rank 3 waits …". Waits that give the same
	// class, which leaves out peers, are reported together.
	Describe() (class, detail string)
}

// Spawn starts a process at the present time. Messages name it by kind and id, as in "rank 3".
func (e *Engine) Spawn(kind string, id int, body func(*Process)) *Process {
	return e.SpawnIn(new(Process), kind, id, body)
}

// SpawnIn is Spawn in memory that the caller provides, next to its own state of the process.
//
// Deprecated: exported only for the ranks of package mpi. Use [Engine.Spawn].
func (e *Engine) SpawnIn(p *Process, kind string, id int, body func(*Process)) *Process {
	if !slices.Contains(e.kinds, kind) {
		e.kinds = append(e.kinds, kind)
	}
	*p = Process{engine: e, body: body, kindIndex: int16(slices.Index(e.kinds, kind)), id: int32(id)}
	e.processes = append(e.processes, p)
	e.At(e.Now(), (*resumption)(p))
	return p
}

// String returns the name of the process.
func (p *Process) String() string { return fmt.Sprintf("%s %d", p.kind(), p.id) }

func (p *Process) kind() string { return p.engine.kinds[p.kindIndex] }

// ID returns the number that the process was spawned with.
func (p *Process) ID() int { return int(p.id) }

// Now returns the time of the process: the engine's, or later after a Charge.
func (p *Process) Now() Time { return max(p.clock, p.engine.Now()) }

// Charge adds d to the time of the process without switching away from it,
// which is much cheaper than Sleep. The process then runs ahead of the engine,
// so whatever it does to others must be scheduled at its own Now.
func (p *Process) Charge(d Time) { p.ChargeFor(record.Compute, d) }

// ChargeFor is Charge for hpcsim's own models, whose time need not be computing.
//
// Deprecated: only hpcsim's own models can tell a recorder of their time. Use [Process.Charge].
func (p *Process) ChargeFor(cause record.Cause, d Time) {
	if now := p.Now(); d >= 0 && d < Never-now && p.engine.recorder == nil {
		p.clock = now + d
	} else {
		p.chargeUnusual(cause, d)
	}
}

func (p *Process) chargeUnusual(cause record.Cause, d Time) {
	if d < 0 {
		panic(fmt.Sprintf("a negative time, %v, cannot be spent", d))
	}
	if p.clock = p.Now().Add(d); p.clock == Never {
		p.engine.Fail(ErrTimeOverflow)
	} else {
		p.thread().Spend(cause, int64(p.clock-d), int64(p.clock))
	}
}

// Sleep blocks for d. Afterwards the process and the engine agree on the time.
func (p *Process) Sleep(d Time) {
	if p.engine.current != p {
		p.refuseToBlock()
	}
	p.Charge(d)
	p.engine.At(p.clock, (*resumption)(p))
	p.suspend()
}

// Block suspends the process until Wake. If begin is not nil, it fires as soon
// as the process is suspended. Work done there runs on the engine's stack,
// which keeps a million coroutine stacks small.
func (p *Process) Block(wait Wait, begin Event) {
	if p.engine.current != p {
		p.refuseToBlock()
	}
	p.begin = begin
	p.beginWait(wait)
	p.suspend()
	if p.engine.recorder != nil {
		p.noteUnblocked(wait)
	}
}

func (p *Process) beginWait(wait Wait) {
	p.waiting, p.blocked, p.clock = wait, wait != nil, p.Now()
	if p.engine.recorder != nil {
		p.thread().Block(int64(p.clock))
	}
}

// Wake resumes a blocked process at the present instant. It does nothing to one that is not blocked.
func (p *Process) Wake() {
	if p.blocked {
		p.blocked = false
		if p.engine.queue.isShort() { // the queue warms only the events that are further back
			(*resumption)(p).Warm()
		}
		p.engine.At(p.engine.Now(), (*resumption)(p))
	}
}

// Abort ends the run with err, naming the process, its time and the line of the user's code that it stands at. It does not return.
func (p *Process) Abort(err error) {
	if p.clock = p.Now(); p.engine.err == nil {
		p.engine.aborted = p
	}
	p.engine.Fail(fmt.Errorf("%v at virtual time %v: %w", p, p.clock, err))
	panic(unwinding{})
}

// Catch, when deferred, turns a panic into a failure of the run that is blamed
// on p. Events that call a user's code on behalf of a process defer it.
func (p *Process) Catch() {
	value, e := recover(), p.engine
	switch {
	case value == nil:
	case value != unwinding{}:
		place, _ := panics.Place()
		e.Fail(&PanicError{Process: p.String(), Time: p.Now(), Value: fmt.Sprint(value), Place: place})
	case e.hiddenPanic == nil && e.ctx.Err() == nil && !errors.As(e.err, new(*PanicError)):
		// The unwinding may have replaced a panic of the user's, whose frames are then still on the stack.
		if place, found := panics.Place(); found {
			e.hiddenPanic = &PanicError{Process: p.String(), Time: p.clock, Value: "a deferred call that blocked or failed hid the message", Place: place}
		} else if e.aborted == p {
			p.blameUsersLine()
		}
	}
}

// StopIfCancelled ends the process if the run's context has ended. Long loops that never block call it.
func (p *Process) StopIfCancelled() {
	if p.engine.cancelled() {
		panic(unwinding{})
	}
}

// unwinding is the private panic that ends a process early.
type unwinding struct{}

func (p *Process) suspend() {
	p.stack = prefetch.Here()
	if !p.coroutine.Suspend() {
		panic(unwinding{})
	}
}

// refuseToBlock is not inlined, to keep small the frames that every blocked process holds.
//
//go:noinline
func (p *Process) refuseToBlock() {
	if p.mode == stepping {
		panic(fmt.Sprintf("%v has no stack to wait on; make this call within WithStack", p))
	}
	panic(fmt.Sprintf("only %v itself can make it wait, and not another process or a callback such as an operator", p))
}

func (p *Process) run() {
	defer p.Catch()
	p.body(p)
}

// resumption keeps Fire out of the methods of Process.
type resumption Process

func (r *resumption) Warm() {
	if r.mode == parked {
		prefetch.Through(r.waiting)
	} else if r.mode != asleep {
		r.coroutine.Warm()
		r.stack.Frames()
	}
}

func (r *resumption) Fire() {
	p := (*Process)(r)
	if p.mode != onOwnStack {
		p.step()
		return
	}
	if !p.coroutine.Started() {
		p.coroutine.Start(p.run)
	}
	if !p.resume() {
		p.end()
	}
}

// resume runs the coroutine until it suspends itself, or returns false when it has returned.
func (p *Process) resume() (alive bool) {
	p.engine.current = p
	alive = p.coroutine.Resume()
	p.engine.current = nil
	if begin := p.begin; alive && begin != nil {
		p.begin = nil
		begin.Fire()
	}
	return alive
}

func (p *Process) end() {
	p.body = nil
	p.engine.ended++
	if p.engine.recorder != nil {
		p.thread().End()
	}
}
