package pim

import (
	"context"
	"math"

	"hpcsim/internal/record"
)

const (
	// Time is kept in ticks, and progress in the same fraction of an instruction,
	// so that sharing the pipeline needs no floating point and ties never drift.
	ticksPerCycle = 1024
	lastTick      = 1 << 57
	// slots is a power of two above MaxTasklets. A due mark holds the tasklet's number below it.
	slots  = 32
	notDue = math.MaxInt64
)

// A pipeline runs one launch of one DPU. Each of R runnable tasklets gets an
// instruction every max(spacing, R) cycles, so one counter serves them all, and
// the work is in proportion to the waits and not to the instructions.
type pipeline struct {
	ctx      context.Context
	report   func(events int)
	log      *taskletLog // nil unless the DPU has a timeline
	dpu      *dpu
	tasklets []Tasklet
	spacing  int
	// now is in ticks. progress is what each tasklet would have executed by now, had it always been runnable.
	now, progress int64
	// due marks the progress at which each tasklet has paid what it owes.
	due [MaxTasklets]int64
	// runnable includes those that spin on a mutex.
	runnable int
	engine   dmaEngine
	// chosen is the tasklet whose code runs next, or nil if there is none.
	chosen       *Tasklet
	events       int
	instructions int64
	objects      syncObjects
	// compiled is nil for a kernel in Go, and profile also unless the run is recorded.
	compiled *compiledLaunch
	profile  *launchProfile
	err      error
}

// schedule lets a runnable tasklet go on after some progress.
func (p *pipeline) schedule(t *Tasklet, progress int64) {
	p.due[t.id] = (p.progress+progress)*slots + int64(t.id)
}

func (p *pipeline) wake(t *Tasklet) {
	p.note(t, "run", record.Computing)
	p.runnable++
	p.schedule(t, 0)
}

// advance moves the clock to when some tasklet's code goes on, and returns that tasklet.
func (p *pipeline) advance() *Tasklet {
	const eventsBetweenChecks = 1024
	if p.events++; p.events%eventsBetweenChecks == 0 {
		p.report(eventsBetweenChecks)
		if p.ctx.Err() != nil {
			p.err = context.Cause(p.ctx)
			return nil
		}
	}
	for {
		first := int64(notDue)
		for _, mark := range p.due[:len(p.tasklets)] {
			first = min(first, mark)
		}
		period, dueAt := int64(max(p.spacing, p.runnable)), int64(notDue)
		if first != notDue {
			dueAt = p.now + (first/slots-p.progress)*period
		}
		if t, finish := p.engine.oldest(); t != nil && finish <= dueAt {
			p.engine.retire()
			p.now, p.progress = finish, p.progress+(finish-p.now)/period
			p.runnable++
			p.note(t, "run", record.Computing)
			return t
		} else if first == notDue {
			return nil
		}
		t := &p.tasklets[first%slots]
		p.now, p.progress, p.due[t.id] = dueAt, first/slots, notDue
		if !t.wantsDMA {
			return t
		}
		t.wantsDMA = false
		p.runnable--
		p.note(t, "DMA", record.InTransfer)
		p.engine.submit(t, p.now)
	}
}

func (p *pipeline) cycles() int64 { return (p.now + ticksPerCycle - 1) / ticksPerCycle }

// run starts the first tasklet, and returns when all have ended or one has failed.
func (p *pipeline) run() error {
	defer func() {
		for i := range p.tasklets {
			p.tasklets[i].unwind()
		}
	}()
	for i := range p.due {
		p.due[i] = notDue
	}
	p.wake(&p.tasklets[0])
	for p.chosen = p.advance(); p.chosen != nil && p.err == nil; {
		if alive := p.chosen.resume(); !alive && p.err == nil {
			p.runnable--
			p.note(p.chosen, "", "")
			p.chosen = p.advance()
		}
	}
	if p.err != nil {
		return p.err
	}
	return p.deadlock()
}
