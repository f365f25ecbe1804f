// Package stopwatch measures virtual time.
package stopwatch

// A Stopwatch measures how long at least one of several overlapping activities is under way.
type Stopwatch[Time ~int64] struct {
	running int
	since   Time
	total   Time
}

// Start notes that an activity begins.
func (s *Stopwatch[Time]) Start(now Time) {
	if s.running++; s.running == 1 {
		s.since = now
	}
}

// Stop notes that an activity ends.
func (s *Stopwatch[Time]) Stop(now Time) {
	if s.running--; s.running == 0 {
		s.total += now - s.since
	}
}

// Total returns the time measured up to the last moment when nothing was under way.
func (s *Stopwatch[Time]) Total() Time { return s.total }

// Running reports whether any activity is under way.
func (s *Stopwatch[Time]) Running() bool { return s.running > 0 }
