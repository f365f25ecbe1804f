package prim

import (
	"fmt"
	"math"
	"slices"
)

// A scaling maps a file's numbers to the DPU's integers. Neither a factor nor
// a shift changes a z-normalised distance, so only the rounding loses anything.
type scaling struct {
	values           []float64
	low, high        float64
	deviation        float64 // the largest of any window
	step, exactSteps int     // three steps, of 1, 2 and 5, make a power of ten
	centre           float64
}

func newScaling(values []float64, window int) *scaling {
	steps := 3 * decimalsOf(values)
	return &scaling{values: values, low: slices.Min(values), high: slices.Max(values), deviation: largestDeviation(values, window), step: steps, exactSteps: steps}
}

func decimalsOf(values []float64) (decimals int) {
	const most, noise = 120, 1e-13
	for _, v := range values {
		for x := v * math.Pow10(decimals); decimals < most && math.Abs(x-math.Round(x)) > noise*math.Abs(x); x = v * math.Pow10(decimals) {
			decimals++
		}
	}
	return decimals
}

func largestDeviation(values []float64, window int) float64 {
	largest := 0.0
	// Each run of windows starts its sums afresh from a near value, so that a drifting series loses no precision.
	for first := 0; first+window <= len(values); first += window {
		run, sum, squares := values[first:min(first+2*window-1, len(values))], 0.0, 0.0
		for i, v := range run {
			v -= run[window-1]
			if sum, squares = sum+v, squares+v*v; i >= window-1 {
				largest = max(largest, squares-sum*sum/float64(window))
				leaving := run[i-window+1] - run[window-1]
				sum, squares = sum-leaving, squares-leaving*leaving
			}
		}
	}
	return math.Sqrt(largest / float64(window))
}

func (s *scaling) factor() float64 {
	within := (s.step%3 + 3) % 3
	return [3]float64{1, 2, 5}[within] * math.Pow10((s.step-within)/3)
}

func (s *scaling) largest() float64 { return max(s.high-s.centre, s.centre-s.low) * s.factor() }

// scaledDeviation allows for rounding, which adds at most a half.
func (s *scaling) scaledDeviation() float64 { return s.deviation*s.factor() + 0.5 }

func (s *scaling) apply() []int32 {
	integers, factor := make([]int32, len(s.values)), s.factor()
	for i, v := range s.values {
		integers[i] = int32(math.Round((v - s.centre) * factor))
	}
	return integers
}

func (s *scaling) String() string {
	text := fmt.Sprintf("multiplied by %.6g", s.factor())
	if s.centre != 0 {
		text = fmt.Sprintf("lowered by %.12g, %s", s.centre, text)
	}
	if s.step < s.exactSteps {
		return text + " and rounded"
	}
	return text + ", exactly"
}

// headroom returns how many bits of fraction fit a 32-bit covariance, given bounds on the two deviations. It is negative if the covariance itself may not fit.
func headroom(m int, series, query float64) int {
	return int(math.Floor(30 - math.Log2(float64(m)*series*query)))
}

// scale turns the files' numbers into integers, keeping as many digits as the DPU's 32-bit arithmetic has room for.
func (o *seriesOptions) scale(seriesValues, queryValues []float64) {
	const largestValue = math.MaxInt32 - 1
	m := len(queryValues)
	series, query := newScaling(seriesValues, m), newScaling(queryValues, m)
	// A copy of the query stays an exact one only if both are rounded alike.
	together := o.variant == original || containsAll(seriesValues, queryValues)
	if together {
		series.step = max(series.step, query.step)
		query.step = series.step
	}
	tooLarge := func(s *scaling) bool { return s.largest() > largestValue }
	mayWrap := func() bool {
		if o.variant == original { // whole numbers are left to wrap, as on the hardware
			return series.step > 0 && float64(m)*series.largest()*query.largest() > largestValue
		}
		return headroom(m, series.scaledDeviation(), query.scaledDeviation()) < 0
	}
	lower := func(s *scaling) {
		if s.step--; together {
			series.step, query.step = s.step, s.step
		}
	}
	for mayWrap() {
		if series.scaledDeviation() > query.scaledDeviation() {
			lower(series)
		} else {
			lower(query)
		}
	}
	for _, s := range []*scaling{series, query} {
		if together && s == query {
			s.centre = series.centre
		} else if tooLarge(s) && o.variant == corrected {
			s.centre = s.low
		}
		for tooLarge(s) {
			lower(s)
		}
	}
	o.values, o.query, o.shift = series.apply(), query.apply(), headroom(m, series.scaledDeviation(), query.scaledDeviation())
	if series.step != 0 || query.step != 0 || series.centre != 0 || query.centre != 0 {
		o.scaling = fmt.Sprintf("to suit the DPUs' 32-bit integers, the series was %v; the query was %v", series, query)
	}
}

func containsAll(series, query []float64) bool {
	missing := map[float64]bool{}
	for _, v := range query {
		missing[v] = true
	}
	for _, v := range series {
		delete(missing, v)
	}
	return len(missing) == 0
}
