package timeseries

import (
	"context"
	"math"
	"slices"
)

const (
	// Period is that of PrIM's series and query, which count up from 0.
	Period = 127
	// longestPiece is the most windows that are asked for at once.
	longestPiece = 1024
)

// A Search is the host's side of TS. It makes the windows' statistics when
// they are needed, so that a generated series of any length takes no memory.
type Search struct {
	formula
	query []int32
	// The series repeats cycle until tailStart, goes on with tail, and is zero from length on.
	cycle, tail       []int32
	tailStart, length int
	// Windows counts those that have statistics.
	Windows int
	// querySum and querySpread are Σq and √(m Σq² − (Σq)²), which is m times the deviation.
	querySum    int64
	querySpread float64
	// onHost marks the windows that the DPUs skip.
	onHost []bool
}

func counting(first, n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32((first + i) % Period)
	}
	return values
}

// NewSearch prepares the search of a series that is cut up in some way.
func (ts *Problem) NewSearch(l Layout) *Search {
	m, longestView := len(ts.Series.Query), longestPiece+len(ts.Series.Query)
	p := &Search{formula: formula{variant: ts.Series.variant, m: int32(m), shift: ts.Series.shift}, query: ts.Series.Query, tail: ts.Series.Values, length: ts.Elements}
	if p.Windows = p.length - m + 1; ts.Series.Exact != nil {
		p.onHost = ts.Series.Exact.onHost
	}
	if p.tail == nil {
		if p.variant == original { // its padding is more of the series
			p.length = ts.DPUs * l.Slice
			p.Windows = p.length - m
		}
		p.tailStart = max(p.length-longestView, 0)
		p.cycle, p.tail = counting(0, Period+longestView), counting(p.tailStart, p.length-p.tailStart)
	}
	p.tail = slices.Concat(p.tail, make([]int32, longestView))
	sum, squares := sums(p.query)
	p.querySum, p.querySpread = sum, spread(m, sum, squares)
	p.queryMean, p.queryDeviation = int32(sum/int64(m)), truncatedDeviation(p.query)
	return p
}

func sums(values []int32) (sum int64, squares uint64) {
	for _, v := range values {
		sum, squares = sum+int64(v), squares+uint64(int64(v)*int64(v))
	}
	return sum, squares
}

// spread is exact while it is below 2^32, even if the sums have wrapped.
func spread(m int, sum int64, squares uint64) float64 {
	return math.Sqrt(float64(uint64(m)*squares - uint64(sum*sum)))
}

func truncatedDeviation(values []int32) int32 {
	sum, _ := sums(values)
	mean, squares := float64(sum)/float64(len(values)), 0.0
	for _, v := range values {
		squares += float64((float64(v) - mean) * (float64(v) - mean))
	}
	return int32(math.Sqrt(squares / float64(len(values))))
}

// view returns the values of some windows, at most longestPiece of them.
func (p *Search) view(first, windows int) []int32 {
	n := windows + len(p.query)
	if first < p.tailStart {
		return p.cycle[first%Period:][:n]
	}
	return p.tail[min(first, p.length)-p.tailStart:][:n]
}

func (p *Search) fillValues(first int, into []int32) {
	for piece := range slices.Chunk(into, longestPiece) {
		first += copy(piece, p.view(first, len(piece)))
	}
}

// fillWindows sets each element from the running sums of its window. Those past the last window get 0.
func (p *Search) fillWindows(first int, into []int32, statistic func(sum int64, squares uint64) int32) {
	m, real := len(p.query), min(max(p.Windows-first, 0), len(into))
	clear(into[real:])
	for piece := range slices.Chunk(into[:real], longestPiece) {
		values := p.view(first, len(piece))
		sum, squares := sums(values[:m])
		for i := range piece {
			piece[i] = statistic(sum, squares)
			leaving, entering := int64(values[i]), int64(values[i+m])
			sum, squares = sum+entering-leaving, squares+uint64(entering*entering-leaving*leaving)
		}
		first += len(piece)
	}
}

func (p *Search) fillMeans(first int, into []int32) {
	m := int64(p.m)
	if p.variant == original {
		p.fillWindows(first, into, func(sum int64, _ uint64) int32 { return int32(float64(sum) / float64(m)) })
		return
	}
	// Σx Σq / m is split so that no part passes 64 bits before it is rounded.
	whole, rest, scale := p.querySum/m, p.querySum%m, math.Ldexp(1/float64(m), p.shift)
	p.fillWindows(first, into, func(sum int64, _ uint64) int32 {
		part := sum * rest
		return int32((sum*whole+part/m)<<p.shift + int64(math.Round(float64(part%m)*scale)))
	})
}

func (p *Search) fillDeviations(first int, into []int32) {
	m := len(p.query)
	if p.variant == original {
		p.fillWindows(first, into, func(_ int64, squares uint64) int32 { return int32(int64(math.Sqrt(float64(squares) / float64(m)))) })
		return
	}
	// Below this, rounding would make any window look like a match.
	const leastDeviation = 64
	scale := math.Ldexp(p.querySpread/float64(m), p.shift)
	p.fillWindows(first, into, func(sum int64, squares uint64) int32 {
		if deviation := int32(float64(spread(m, sum, squares)*scale) + 0.5); deviation >= leastDeviation {
			return deviation
		}
		return 0
	})
	for i := 0; i < len(into) && first+i < len(p.onHost); i++ {
		if p.onHost[first+i] {
			into[i] = 0
		}
	}
}

// Reference returns the first best match among some windows, straight from the whole series and query.
func (p *Search) Reference(ctx context.Context, first, windows int) Match {
	var dots, means, deviations [longestPiece]int32
	best := NoMatch
	for end := min(first+windows, p.Windows); first < end && ctx.Err() == nil; first += longestPiece {
		n := min(longestPiece, end-first)
		clear(dots[:n])
		correlate(dots[:n], p.view(first, n), p.query)
		p.fillMeans(first, means[:n])
		p.fillDeviations(first, deviations[:n])
		for i, dot := range dots[:n] {
			best = best.Better(Match{p.distance(dot, means[i], deviations[i]), first + i})
		}
	}
	return best
}
