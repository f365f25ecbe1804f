package reduction

import (
	"context"
	"sync"

	"hpcsim/sim"
)

// arithmetic works out results in the order in which they are asked for. Deferred ones take no
// virtual time and seldom steer a message, so another core does them while the simulation goes on.
type arithmetic struct {
	ctx   context.Context
	tasks chan func(context.Context) // nil if they are done at once
	open  sync.WaitGroup
}

// start returns the function that ends the work, once all is done.
func (a *arithmetic) start(ctx context.Context, deferred bool) (finish func()) {
	if a.ctx = ctx; !deferred {
		return func() {}
	}
	const mostWaiting = 256
	a.tasks = make(chan func(context.Context), mostWaiting)
	go func() {
		for task := range a.tasks {
			task(ctx)
			a.open.Done()
		}
	}()
	return func() {
		close(a.tasks)
		a.open.Wait()
	}
}

func (a *arithmetic) do(task func(context.Context)) {
	if a.tasks == nil {
		task(a.ctx)
		return
	}
	a.open.Add(1)
	a.tasks <- task
}

// wait comes before a process reads a result, or changes what a task may read.
func (a *arithmetic) wait(p *sim.Process) {
	a.open.Wait()
	p.StopIfCancelled()
}
