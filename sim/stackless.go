package sim

import (
	"fmt"

	"hpcsim/internal/base/coroutine"
)

// A stack is most of a process's memory, and nearly all that the garbage collector has to scan. A stackless
// process has none. Its body runs on the engine's, returns whenever it must wait, and is called again after that.

// A mode says where the code of a process runs.
type mode uint8

const (
	onOwnStack mode = iota
	stepping        // on the engine's stack
	parked
	asleep
	borrowing
)

// SpawnStackless is SpawnIn for a process without a stack. It ends once body returns and Waits is false.
func (of privateEngine) SpawnStackless(p *Process, kind string, id int, body func(*Process)) {
	of.Owner.SpawnIn(p, kind, id, body).mode = stepping
}

// Park is Block for a process that has no stack now, and returns true at once. For any other it returns false.
func (of privateProcess) Park(wait Wait) bool {
	p := of.Owner
	if p.hasStack() {
		return false
	}
	p.mode = parked
	p.beginWait(wait)
	return true
}

// CatchUp is Sleep(0). In a process that has no stack now it returns at once, and must end the step.
func (of privateProcess) CatchUp() {
	p := of.Owner
	if p.hasStack() {
		p.Sleep(0)
		return
	}
	p.Charge(0)
	p.mode = asleep
	p.engine.At(p.clock, (*resumption)(p))
}

// Waits reports whether the body of a stackless process must return, to be called again later.
func (of privateProcess) Waits() bool { return of.Owner.mode > stepping }

// WithStack calls a function that may block. A process without a stack borrows one for it, and waits if it does block.
func (of privateProcess) WithStack(blocking func()) {
	p := of.Owner
	if p.hasStack() {
		blocking()
		return
	}
	p.mode, p.coroutine = borrowing, p.engine.lender.lend(p, blocking)
	p.resumeBorrowed()
}

func (p *Process) hasStack() bool {
	if p.mode == stepping {
		return false
	} else if p.mode != onOwnStack && p.engine.current != p {
		panic(fmt.Sprintf("%v is waiting already; a call that blocks must be the last of its step", p))
	}
	return true
}

func (p *Process) step() {
	if p.mode == borrowing {
		if p.resumeBorrowed(); p.mode == borrowing {
			return
		}
	} else if p.mode == parked && p.engine.recorder != nil {
		p.noteUnblocked(p.waiting)
	}
	p.mode = stepping
	if p.run(); p.mode == stepping {
		p.end()
	}
}

// resumeBorrowed hands the stack back if its function has returned.
func (p *Process) resumeBorrowed() {
	if l := &p.engine.lender; p.resume() && l.returned {
		l.returned, l.spare = false, append(l.spare, p.coroutine)
		p.mode, p.coroutine = stepping, coroutine.Coroutine{}
	}
}

// A lender keeps the stacks that processes borrow. They are used again, so they grow only once.
type lender struct {
	spare    []coroutine.Coroutine
	borrower *Process
	blocking func() // that the next stack to be resumed is to call
	returned bool   // the function on the stack that was last resumed
}

func (l *lender) lend(p *Process, blocking func()) (stack coroutine.Coroutine) {
	l.borrower, l.blocking = p, blocking
	if last := len(l.spare) - 1; last >= 0 {
		stack, l.spare = l.spare[last], l.spare[:last]
		return stack
	}
	fresh := new(coroutine.Coroutine)
	fresh.Start(func() {
		for fresh.Suspend() && l.borrower.runBorrowed(l.blocking) {
			l.returned = true
		}
	})
	fresh.Resume()
	return *fresh
}

// runBorrowed returns false after a panic, which has failed the run.
func (p *Process) runBorrowed(blocking func()) (returned bool) {
	defer p.Catch()
	blocking()
	return true
}

func (l *lender) close() {
	for i := range l.spare {
		l.spare[i].Stop()
	}
	*l = lender{}
}
