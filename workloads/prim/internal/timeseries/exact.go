package timeseries

import (
	"context"
	"math"

	"hpcsim/internal/base/cores"
	"hpcsim/workloads/prim/internal/harness"
)

// An ExactSeries is a user's numbers as the files have them. One scale cannot suit a spike and
// the calm beside it, so the host examines in floating point the windows that the integers would spoil.
type ExactSeries struct {
	Values, Query []float64
	scaling       scaling
	onHost        []bool
	hostWindows   []int
}

func newExactSeries(series *scaling, integers []int32, deviations, query []float64) *ExactSeries {
	const fewestLevels, finestShare = 64, 1.0 / (1 << 12)
	e := &ExactSeries{Values: series.values, Query: query, scaling: *series, onHost: make([]bool, len(deviations))}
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

func (e *ExactSeries) at(window int) Answer {
	const roundingNoise = 1e-12
	var x, q, xx, qq, xq float64
	for i, value := range e.Query {
		a, b := e.Values[window+i]-e.Values[window], value-e.Query[0]
		x, q, xx, qq, xq = x+a, q+b, xx+float64(a*a), qq+float64(b*b), xq+float64(a*b)
	}
	m := float64(len(e.Query))
	gap := 1 - (xq-x*q/m)/math.Sqrt(xx-x*x/m)/math.Sqrt(qq-q*q/m)
	if gap < roundingNoise {
		gap = 0
	}
	return Answer{window, 2 * m * gap, !math.IsNaN(gap)}
}

// AnswerFor gives a match its distance: the true one, or without an ExactSeries that of the DPU.
func (e *ExactSeries) AnswerFor(p *Search, m Match) Answer {
	if e == nil || m == NoMatch {
		return Answer{m.Index, p.plainDistance(m.Distance), m != NoMatch}
	}
	return e.at(m.Index)
}

// BestOnHost returns the best of the windows that the DPUs skip. Without an ExactSeries there are none.
func (e *ExactSeries) BestOnHost(ctx context.Context) (best Answer) {
	if e == nil {
		return best
	}
	all := make([]Answer, len(e.hostWindows))
	cores.Each(ctx, len(all), func(i int) { all[i] = e.at(e.hostWindows[i]) })
	for _, one := range all {
		best = best.Better(one)
	}
	return best
}

// ExamineOnHost is BestOnHost in the host's time.
func (e *ExactSeries) ExamineOnHost(s *harness.Session) Answer {
	const operationsEach = 3
	best := e.BestOnHost(s.Ctx)
	if s.Host.Must(context.Cause(s.Ctx)); e != nil {
		s.Host.Compute(operationsEach * len(e.hostWindows) * len(e.Query))
	}
	return best
}

// Part returns the ExactSeries of some values that stand at first in the whole, and their integers.
func (e *ExactSeries) Part(first int, values, query []float64) (*ExactSeries, []int32) {
	part := &ExactSeries{Values: values, Query: query, scaling: e.scaling}
	part.scaling.values = values
	for window := range len(values) - len(query) + 1 {
		if part.onHost = append(part.onHost, e.onHost[first+window]); part.onHost[window] {
			part.hostWindows = append(part.hostWindows, window)
		}
	}
	return part, part.scaling.apply()
}
