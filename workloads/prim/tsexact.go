package prim

import "math"

// An exactSeries is a user's numbers as the files have them. One scale cannot suit a spike and
// the calm beside it, so the host examines in floating point the windows that the integers would spoil.
type exactSeries struct {
	values, query []float64
	onHost        []bool
	hostWindows   []int
}

func newExactSeries(series *scaling, integers []int32, deviations, query []float64) *exactSeries {
	const fewestLevels, finestShare = 64, 1.0 / (1 << 12)
	e := &exactSeries{values: series.values, query: query, onHost: make([]bool, len(deviations))}
	least := finestShare * series.widest
	if series.step < series.exactSteps {
		least = max(least, fewestLevels/series.factor())
	}
	lastClipped := -1
	for i, v := range integers {
		if v > largestValue || v < -largestValue {
			lastClipped = i
		}
		if window := i - len(query) + 1; window >= 0 {
			d := deviations[window]
			if e.onHost[window] = d > 0 && (d < least || d > series.widest || lastClipped >= window); e.onHost[window] {
				e.hostWindows = append(e.hostWindows, window)
			}
		}
	}
	return e
}

// windowDeviations never subtracts a value that has left the window, so a spike costs its neighbours no precision.
func windowDeviations(values []float64, m int) []float64 {
	type sums struct{ plain, squares float64 }
	deviations, before := make([]float64, len(values)-m+1), make([]sums, m+1)
	for first := 0; first < len(deviations); first += m {
		// All the m windows from first on hold this value.
		pivot := values[first+m-1]
		add := func(s sums, v float64) sums {
			return sums{s.plain + (v - pivot), s.squares + float64((v-pivot)*(v-pivot))}
		}
		for i := m - 1; i >= 0; i-- {
			before[i] = add(before[i+1], values[first+i])
		}
		var after sums
		for i := range min(m, len(deviations)-first) {
			after = add(after, values[first+i+m-1])
			plain, squares := before[i].plain+after.plain, before[i].squares+after.squares
			deviations[first+i] = math.Sqrt(max(squares-plain*plain/float64(m), 0) / float64(m))
		}
	}
	return deviations
}

func (e *exactSeries) at(window int) answer {
	const roundingNoise = 1e-12
	var x, q, xx, qq, xq float64
	for i, value := range e.query {
		a, b := e.values[window+i]-e.values[window], value-e.query[0]
		x, q, xx, qq, xq = x+a, q+b, xx+float64(a*a), qq+float64(b*b), xq+float64(a*b)
	}
	m := float64(len(e.query))
	gap := 1 - (xq-x*q/m)/math.Sqrt(xx-x*x/m)/math.Sqrt(qq-q*q/m)
	if gap < roundingNoise {
		gap = 0
	}
	return answer{window, 2 * m * gap, !math.IsNaN(gap)}
}

// complete gives the DPUs' answer its true distance, and compares it with the windows that they skipped.
func (e *exactSeries) complete(s *session, best answer) answer {
	const operationsEach = 3
	if best.found {
		best = e.at(best.index)
	}
	others := make([]answer, len(e.hostWindows))
	s.each(len(others), func(i int) { others[i] = e.at(e.hostWindows[i]) })
	s.host.Compute(operationsEach * len(others) * len(e.query))
	for _, other := range others {
		if other.found && (!best.found || other.distance < best.distance || other.distance == best.distance && other.index < best.index) {
			best = other
		}
	}
	return best
}
