package study

import (
	"fmt"

	"hpcsim/analysis"
	"hpcsim/internal/base/progress"
	"hpcsim/sim"
)

// A Status is how far a study has come.
type Status struct {
	Finished, Points int
	// Running has the runs under way, the earliest first.
	Running []progress.State
	// Events counts those of all runs so far.
	Events int64
}

// Describe returns a few phrases.
func (s Status) Describe() (parts []string) {
	if s.Points > 1 {
		parts = append(parts, fmt.Sprintf("%d of %d runs", s.Finished, s.Points))
	}
	if len(s.Running) > 0 {
		run := s.Running[0]
		if parts = append(parts, fmt.Sprint("virtual time ", sim.Seconds(run.VirtualSeconds))); run.Total > 0 {
			parts = append(parts, fmt.Sprintf("%s of %s done", analysis.Count(run.Done, ""), analysis.Count(run.Total, run.Thing)))
		}
	}
	return parts
}
