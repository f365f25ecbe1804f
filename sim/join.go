package sim

import (
	"slices"

	"hpcsim/internal/base/coroutine"
)

// A program sets up some work on an engine, calls Run, and then reads its results.
type program struct {
	body      func() error
	coroutine coroutine.Coroutine
}

// Join lets several programs, which each expect an engine of their own, share one. Before the engine fires events
// it runs each program up to that program's call of Run. The call returns when the run has ended.
func (e *Engine) Join(body func() error) { e.joined = append(e.joined, &program{body: body}) }

func (e *Engine) startPrograms() {
	for i := 0; i < len(e.joined); i++ { // one may join another
		if p := e.joined[i]; p.body != nil {
			body := p.body
			p.body, e.settingUp = nil, p
			p.coroutine.Start(func() { e.Fail(body()) })
			p.coroutine.Resume()
			e.settingUp = nil
		}
	}
}

func (p *program) awaitEvents(e *Engine) error {
	p.coroutine.Suspend()
	return e.failure()
}

func (e *Engine) finishPrograms() {
	joined := e.joined
	e.joined, e.settingUp = nil, nil
	for _, p := range slices.Backward(joined) {
		if p.coroutine.Started() {
			p.coroutine.Resume()
		}
	}
}
