package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"hpcsim/internal/base/progress"
	"hpcsim/internal/record"
)

// An Event is something that happens at one instant. Fire must not block.
type Event interface{ Fire() }

// EventFunc makes an Event of a function.
type EventFunc func()

// Fire calls f.
func (f EventFunc) Fire() { f() }

// ErrTimeOverflow ends a run that reaches the end of the clock.
var ErrTimeOverflow = errors.New("virtual time passed its limit of 106 days; check the units of the rates, sizes and times")

// An Engine runs one simulation. The zero Engine is ready to use.
type Engine struct {
	door[privateEngine]
	queue      queue
	instantEnd []Event
	joined     []*program // in the order of Join
	settingUp  *program   // whose code is running, before the events
	underWay   bool       // from the first event of a run until its processes are unwound
	processes  []*Process
	kinds      []string // of the processes
	ended      int      // processes
	current    *Process // whose code is running; nil in an event
	lender     lender
	fired      uint64
	ctx        context.Context
	recorder   *record.Recorder
	err        error
	aborted    *Process // whose Abort gave err, until the line of its call is found
	// hiddenPanic is the real cause of err, if a process was panicking when it blocked or failed.
	hiddenPanic error
}

// Now returns the present virtual time.
func (e *Engine) Now() Time { return e.queue.now }

// At schedules an event for time t, after those already scheduled for t.
func (e *Engine) At(t Time, event Event) {
	if t == Never || t < e.queue.now || e.recorder != nil {
		e.atUnusual(t, event)
	} else {
		e.queue.push(t, event)
	}
}

func (e *Engine) atUnusual(t Time, event Event) {
	switch {
	case t == Never:
		e.Fail(ErrTimeOverflow)
	case t < e.queue.now:
		panic(fmt.Sprintf("sim: an event is scheduled for %v, before the present %v", t, e.queue.now))
	default:
		e.queue.push(t, e.observe(t, event))
	}
}

// After schedules an event d from now.
func (e *Engine) After(d Time, event Event) { e.At(e.queue.now.Add(d), event) }

// AtInstantEnd fires an event once the present instant has no ordinary event
// left, so that a model can handle all the changes of an instant together.
func (e *Engine) AtInstantEnd(event Event) { e.instantEnd = append(e.instantEnd, event) }

// Fail ends the run after the present event. Run returns the first failure.
func (e *Engine) Fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// Running returns the number of processes that have not ended.
func (e *Engine) Running() int { return len(e.processes) - e.ended }

// Run fires events until none is left, the run fails or ctx ends.
func (e *Engine) Run(ctx context.Context) error {
	if e.settingUp != nil {
		return e.settingUp.awaitEvents(e)
	}
	return e.RunUntil(ctx, Never)
}

// RunUntil fires the events up to and at time t, and moves the clock there. The caller may then look at
// the run, add to it and go on. Unless it fails, processes stay suspended, so end the run with [Engine.Run].
func (e *Engine) RunUntil(ctx context.Context, t Time) (err error) {
	paused := false
	defer func() {
		if !paused {
			e.unwind()
			e.finishPrograms()
		}
		err = e.failure()
	}()
	if t < e.Now() {
		e.Fail(fmt.Errorf("the run cannot go on until %v, which is before the present %v", t, e.Now()))
	} else if t != Never {
		e.At(t, EventFunc(func() {}))
	}
	e.startPrograms()
	if !e.underWay {
		e.underWay, e.recorder = true, record.Claim(ctx)
	}
	e.ctx = ctx
	if e.fireUntil(t); t == Never && e.err == nil {
		e.err = e.deadlock()
	}
	paused = t != Never && e.err == nil
	return nil
}

func (e *Engine) failure() error { return cmp.Or(e.hiddenPanic, e.err) }

func (e *Engine) fireUntil(t Time) {
	const eventsBetweenChecks, eventsBetweenReports = 256, 4096
	meter := progress.From(e.ctx)
	for ; e.err == nil; e.fired++ {
		if e.queue.isOver() && !e.refill(t) {
			return
		}
		event := e.queue.pop()
		if e.fired%eventsBetweenReports == eventsBetweenReports-1 {
			meter.Advance(e.progress(eventsBetweenReports))
		}
		if e.recorder != nil {
			e.announce(event)
		}
		if e.fired%eventsBetweenChecks != 0 || !e.cancelled() {
			event.Fire()
		}
	}
}

func (e *Engine) progress(events int64) progress.State {
	state := progress.State{VirtualSeconds: e.Now().Seconds(), Events: events, Done: e.ended, Total: len(e.processes)}
	if state.Total > 0 {
		state.Thing = e.processes[state.Total-1].kind()
	}
	return state
}

// cancelled fails the run if its context has ended.
func (e *Engine) cancelled() bool {
	if e.ctx.Err() == nil {
		return false
	}
	e.Fail(fmt.Errorf("stopped at virtual time %v: %w", e.Now(), context.Cause(e.ctx)))
	return true
}

// refill finds more events once the present instant has none: those of its end, or else the next instant's.
func (e *Engine) refill(until Time) (found bool) {
	if len(e.instantEnd) == 0 {
		return e.Now() != until && e.queue.advance()
	}
	for _, event := range e.instantEnd {
		e.At(e.Now(), event)
	}
	e.instantEnd = e.instantEnd[:0]
	return true
}

// unwind stops every process that has not ended.
func (e *Engine) unwind() {
	for _, p := range e.processes {
		e.current = p
		p.coroutine.Stop()
	}
	e.lender.close()
	e.processes, e.current, e.underWay = nil, nil, false
}
