package timeseries

import "math"

// A Match is a window with its distance, in the units of the variant.
type Match struct {
	Distance int32
	Index    int
}

// NoMatch is worse than any match.
var NoMatch = Match{math.MaxInt32, 0}

// Better keeps the first of equal matches.
func (m Match) Better(later Match) Match {
	if later.Distance < m.Distance {
		return later
	}
	return m
}

// An Answer is the best window with its squared distance.
type Answer struct {
	Index    int
	Distance float64
	Found    bool
}

// Better prefers the lower position among equal distances.
func (a Answer) Better(other Answer) Answer {
	if other.Found && (!a.Found || other.Distance < a.Distance || other.Distance == a.Distance && other.Index < a.Index) {
		return other
	}
	return a
}
