package sim

import "hpcsim/internal/record"

// The names here are for hpcsim's own models, which tell a recorder what their time is spent on.

// Recorder returns what observes the run, or nil.
//
// Deprecated: only hpcsim's own models can tell a recorder of their time.
func (e *Engine) Recorder() *record.Recorder { return e.recorder }

// An observed event carries the path that led to it.
type observed struct {
	Event
	path *record.Path
}

// AtFor is At for a delay that is not a latency.
//
// Deprecated: only hpcsim's own models can tell a recorder of their time. Use [Engine.At].
func (e *Engine) AtFor(cause record.Cause, t Time, event Event) {
	if e.recorder != nil {
		event = &observed{event, e.recorder.For(int64(t), cause)}
	}
	e.At(t, event)
}

func (e *Engine) observe(t Time, event Event) Event {
	if _, already := event.(*observed); already {
		return event
	}
	return &observed{event, e.recorder.For(int64(t), record.Latency)}
}

func (e *Engine) announce(event Event) {
	var path *record.Path
	if o, ok := event.(*observed); ok {
		path = o.path
	}
	e.recorder.Begin(int64(e.Now()), path)
}

// Thread returns what the recorder knows of the process, or nil.
//
// Deprecated: only hpcsim's own models can tell a recorder of their time.
func (p *Process) Thread() *record.Thread {
	if p.engine.recorder == nil {
		return nil
	}
	return p.thread()
}

func (p *Process) thread() *record.Thread {
	return p.engine.recorder.Thread(p.kind(), int32(p.kindIndex), p.id)
}

// An activity is a [Wait] that has a name and a kind of its own on a timeline.
type activity interface {
	Activity() (name, kind string)
}

func (p *Process) noteUnblocked(wait Wait) {
	p.thread().Unblock(int64(p.Now()), func() (name, kind string) {
		if named, ok := wait.(activity); ok {
			return named.Activity()
		}
		name, _ = wait.Describe()
		return "waiting " + name, record.Idle
	})
}
