package timeseries

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const largestValue = math.MaxInt32 - 1

// A scaling maps a file's numbers to the DPU's integers. Neither a factor nor
// a shift changes a z-normalised distance, so only the rounding loses anything.
type scaling struct {
	values []float64
	// The deviations of the median window, and of the largest that the DPUs must hold.
	typical, widest  float64
	step, exactSteps int // three steps, of 1, 2 and 5, make a power of ten
	centre           float64
}

func newScaling(values []float64) *scaling {
	const mostDecimals = 120
	decimals := 0
	for _, v := range values {
		if v != math.Trunc(v) {
			digits, exponent, _ := strings.Cut(strconv.FormatFloat(math.Abs(v), 'e', -1, 64), "e")
			power, _ := strconv.Atoi(exponent)
			decimals = max(decimals, min(max(len(digits)-2, 0)-power, mostDecimals))
		}
	}
	return &scaling{values: values, step: 3 * decimals, exactSteps: 3 * decimals}
}

func (s *scaling) factor() float64 {
	within := (s.step%3 + 3) % 3
	return [3]float64{1, 2, 5}[within] * math.Pow10((s.step-within)/3)
}

func (s *scaling) largest() float64 { return max(slices.Max(s.values), -slices.Min(s.values)) }

// widestScaled allows for rounding, which adds at most a half.
func (s *scaling) widestScaled() float64 { return s.widest*s.factor() + 0.5 }

// apply clips what does not fit.
func (s *scaling) apply() []int32 {
	integers, factor := make([]int32, len(s.values)), s.factor()
	for i, v := range s.values {
		integers[i] = int32(min(max(math.Round((v-s.centre)*factor), -math.MaxInt32), math.MaxInt32))
	}
	return integers
}

func (s *scaling) String() string {
	text := fmt.Sprintf("multiplied by %.6g", s.factor())
	if s.centre != 0 {
		text = fmt.Sprintf("lowered by %g, %s", s.centre, text)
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
func (in *Input) scale(seriesValues, queryValues []float64) {
	series, query := newScaling(seriesValues), newScaling(queryValues)
	if in.variant == original {
		scaleAlike(series, query)
		in.Values, in.Query = series.apply(), query.apply()
	} else {
		in.scaleForCovariance(series, query)
	}
	if series.step != 0 || query.step != 0 || series.centre != 0 || query.centre != 0 {
		in.scaling = fmt.Sprintf("to suit the DPUs' 32-bit integers, the series was %v; the query was %v", series, query)
		in.notes = slices.Insert(in.notes, 0, in.scaling)
	}
}

// scaleAlike keeps decimals while no dot product can wrap. Whole numbers are left to wrap, as on the hardware.
func scaleAlike(series, query *scaling) {
	a, b, m := series.largest(), query.largest(), float64(len(query.values))
	series.step = max(series.step, query.step)
	for f := series.factor(); max(a, b)*f > largestValue || series.step > 0 && m*a*f*b*f > largestValue; f = series.factor() {
		series.step--
	}
	query.step = series.step
}

// scaleForCovariance suits the scale to the usual windows, and leaves the rest to the host.
func (in *Input) scaleForCovariance(series, query *scaling) {
	const widestOverTypical = 16
	m, deviations := len(query.values), windowDeviations(series.values, len(query.values))
	uneven := slices.DeleteFunc(slices.Clone(deviations), func(d float64) bool { return d == 0 })
	series.typical = median(uneven)
	series.widest = min(slices.Max(deviations), widestOverTypical*series.typical)
	query.typical = windowDeviations(query.values, m)[0]
	query.widest = query.typical
	// A copy of the query stays an exact one only if both are rounded alike.
	together := query.typical > series.typical/4 && query.typical < 2*series.widest && containsAll(series.values, query.values)
	if together {
		series.step = max(series.step, query.step)
		query.step = series.step
	}
	for headroom(m, series.widestScaled(), query.widestScaled()) < 0 {
		seriesIsFiner := series.typical*series.factor() > query.typical*query.factor()
		if together || seriesIsFiner {
			series.step--
		}
		if together || !seriesIsFiner {
			query.step--
		}
	}
	for _, s := range []*scaling{series, query} {
		if s.largest()*s.factor() > largestValue {
			s.centre = median(slices.Clone(s.values))
		}
	}
	if together && math.Abs(query.values[0]-series.centre)*series.factor() < largestValue/2 {
		query.centre = series.centre
	}
	in.Values, in.Query, in.shift = series.apply(), query.apply(), headroom(m, series.widestScaled(), query.widestScaled())
	in.Exact = newExactSeries(series, in.Values, deviations, query.values)
	if count := len(in.Exact.hostWindows); count > 0 {
		in.notes = append(in.notes, fmt.Sprintf("%d of the %d windows vary too much or too little for that scale, so the host examined them itself, within read_s", count, len(deviations)))
	}
}

// median sorts its argument. That of nothing is 0.
func median(values []float64) float64 {
	if slices.Sort(values); len(values) == 0 {
		return 0
	}
	return values[len(values)/2]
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
