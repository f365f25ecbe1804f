// Package ranking carries the places of a study's settings from the analysis to those who compare studies.
package ranking

// A Standing is the place of a setting, which is the runs that differ only in their seed.
type Standing struct {
	// Comparison names the settings that did the same work, and Label this one among them.
	Comparison, Label string
	// Runs are positions in the study's outcomes, and Seconds is their mean.
	Runs    []int
	Seconds float64
	// Place counts from 1, and settings that tie share it.
	Place    int
	TiesWith func(other Standing) bool
}

// Beats reports whether a setting is faster than another by more than a tie.
func (s Standing) Beats(other Standing) bool { return s.Seconds < other.Seconds && !s.TiesWith(other) }
