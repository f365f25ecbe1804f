// Package coroutine runs a blocking function one stretch at a time, with no parallelism.
package coroutine

import (
	"iter"

	"hpcsim/internal/base/prefetch"
)

// A Coroutine is a function that can suspend itself. The zero Coroutine has not started.
type Coroutine struct {
	next  func() (struct{}, bool)
	yield func(struct{}) bool
	stop  func()
}

// Start sets the function, which runs from the first Resume on.
func (c *Coroutine) Start(body func()) {
	c.next, c.stop = iter.Pull(func(yield func(struct{}) bool) {
		c.yield = yield
		body()
	})
}

// Started reports whether the function has been set and has not returned.
func (c *Coroutine) Started() bool { return c.next != nil }

// Resume runs the function until it suspends itself, or returns false when it has returned.
func (c *Coroutine) Resume() (alive bool) {
	if _, alive = c.next(); !alive {
		*c = Coroutine{}
	}
	return alive
}

// Suspend is called by the function. It returns at the next Resume, or false if the function must end now.
func (c *Coroutine) Suspend() bool { return c.yield(struct{}{}) }

// Stop makes a suspended function end. The garbage collector never frees one that is abandoned.
func (c *Coroutine) Stop() {
	if c.stop != nil {
		c.stop()
	}
}

// Warm starts to load what Resume will touch first.
func (c *Coroutine) Warm() {
	prefetch.Target(&c.next)
	prefetch.Target(&c.yield)
}
