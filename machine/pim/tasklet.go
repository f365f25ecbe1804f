package pim

import (
	"fmt"

	"hpcsim/internal/base/coroutine"
	"hpcsim/internal/record"
	"hpcsim/machine/pim/internal/dpucode"
)

// A Tasklet is one hardware thread of a DPU, as its kernel sees it.
type Tasklet struct {
	// owed is instructions whose Go code has run, and whose time has not passed yet.
	owed  int
	paid  int64
	id    int
	costs *arithmeticCosts
	pipe  *pipeline

	// unrolled is true in a loop whose addresses are constants.
	unrolled bool

	wantsDMA           bool
	latency, occupancy int64

	coroutine coroutine.Coroutine
	ended     bool
	// waiting is what the tasklet is asleep or spinning on, and place is where, once a deadlock has been found.
	waiting fmt.Stringer
	place   string
	shake   handshake
	// thread is nil unless the kernel is compiled.
	thread *dpucode.Thread
}

// ID returns the tasklet's number, from 0.
func (t *Tasklet) ID() int { return t.id }

// Count returns how many tasklets the program has.
func (t *Tasklet) Count() int { return len(t.pipe.tasklets) }

// mostOwed bounds how far a tasklet's code runs ahead of the others, so that one which polls a variable sees it change.
const mostOwed = 2048

// Charge accounts for some instructions. Many small charges take the same time as their sum.
func (t *Tasklet) Charge(instructions int) {
	t.owed += instructions
	if uint(instructions) > mostOwed || t.owed > mostOwed {
		t.payLarge(instructions)
	}
}

func (t *Tasklet) payLarge(instructions int) {
	const mostAtOnce = 1 << 40
	if instructions < 0 || int64(instructions) > mostAtOnce || t.pipe.now > lastTick {
		t.fail(badCharge, "%d instructions cannot be charged: a charge is from 0 to 2^40, and a launch lasts at most 2^47 cycles", instructions)
	}
	t.pay()
}

// pay lets the time of the owed instructions pass.
func (t *Tasklet) pay() {
	t.paid += int64(t.owed)
	t.pipe.instructions += int64(t.owed)
	t.pipe.schedule(t, int64(t.owed)*ticksPerCycle)
	t.owed = 0
	t.giveWay()
}

// charged returns all the instructions of the tasklet so far.
func (t *Tasklet) charged() int64 { return t.paid + int64(t.owed) }

// spend is Charge for the steps of a primitive, which must then act at its own time.
func (t *Tasklet) spend(instructions int) {
	t.owed += instructions
	t.pay()
}

// sleep stops a tasklet that owes nothing until another wakes it.
func (t *Tasklet) sleep(reason fmt.Stringer) {
	t.pipe.runnable--
	t.pipe.note(t, "asleep", record.Idle)
	t.waiting = reason
	t.giveWay()
}

// giveWay returns when the pipeline chooses this tasklet again.
func (t *Tasklet) giveWay() {
	p := t.pipe
	if p.err != nil || t.place != "" { // a deferred call of a tasklet that is being stopped
		panic(unwinding{})
	}
	if p.chosen = p.advance(); p.chosen != t && !t.coroutine.Suspend() {
		t.place = t.kernelPlace()
		panic(unwinding{})
	}
}

// Cycles returns the DPU's cycle counter, which starts at 0 with each launch.
func (t *Tasklet) Cycles() int64 {
	t.spend(1)
	return t.pipe.now / ticksPerCycle
}

const logSize = 1 << 20

// Printf adds to the DPU's log, which [Set.Log] returns. It costs no time.
func (t *Tasklet) Printf(format string, args ...any) {
	t.pay()
	d := t.pipe.dpu
	d.log = fmt.Appendf(d.log, format, args...)
	if len(d.log) > logSize {
		t.fail(logFull, "a launch may print %d bytes", logSize)
	}
}

func (t *Tasklet) resume() (alive bool) {
	if !t.coroutine.Started() {
		t.coroutine.Start(t.run)
	}
	return t.coroutine.Resume()
}

func (t *Tasklet) unwind() { t.coroutine.Stop() }

func (t *Tasklet) run() {
	const untilNextStarts, untilKernel = 4, 16
	defer t.catch()
	t.spend(untilNextStarts)
	if t.id+1 < t.Count() {
		t.pipe.wake(&t.pipe.tasklets[t.id+1])
	}
	t.Charge(untilKernel)
	t.pipe.dpu.image.kernel(t)
	t.pay()
	t.ended = true
}
