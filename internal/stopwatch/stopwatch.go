// Package stopwatch measures virtual time.
package stopwatch

import "hpcsim/sim"

// A Stopwatch measures how long at least one of several overlapping activities is under way.
type Stopwatch struct {
	running int
	since   sim.Time
	total   sim.Time
}

// Start notes that an activity begins.
func (s *Stopwatch) Start(now sim.Time) {
	if s.running++; s.running == 1 {
		s.since = now
	}
}

// Stop notes that an activity ends.
func (s *Stopwatch) Stop(now sim.Time) {
	if s.running--; s.running == 0 {
		s.total += now - s.since
	}
}

// Total returns the time measured up to the last moment when nothing was under way.
func (s *Stopwatch) Total() sim.Time { return s.total }

// Running reports whether any activity is under way.
func (s *Stopwatch) Running() bool { return s.running > 0 }
