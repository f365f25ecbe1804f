// Package progress lets a running simulation say how far it has come, to whoever started it.
package progress

import (
	"context"
	"sync"
)

// A State is how far a run has come.
type State struct {
	VirtualSeconds float64
	Events         int64
	// Done of Total things, such as ranks, have ended.
	Done, Total int
	Thing       string
}

// A Meter holds the State of one run. A nil Meter ignores updates.
type Meter struct {
	mutex sync.Mutex
	state State
}

type key struct{}

// With returns a context under which simulations report to m.
func With(ctx context.Context, m *Meter) context.Context { return context.WithValue(ctx, key{}, m) }

// From returns the context's meter, or nil.
func From(ctx context.Context) *Meter {
	m, _ := ctx.Value(key{}).(*Meter)
	return m
}

// Advance replaces the state, except that its events are added to those so far.
func (m *Meter) Advance(s State) {
	if m != nil {
		m.mutex.Lock()
		s.Events += m.state.Events
		m.state = s
		m.mutex.Unlock()
	}
}

// State returns the latest state.
func (m *Meter) State() State {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.state
}
