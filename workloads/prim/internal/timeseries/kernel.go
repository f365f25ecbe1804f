package timeseries

import (
	"hpcsim/machine/pim"
	"hpcsim/workloads/prim/internal/harness"
)

// Instructions of the TS kernel.
const (
	// tsPerProduct has one slot more than the compiled loop, which three servers need. It is fitted.
	tsPerProduct      = 15 + 1 - pim.CallCost
	tsPerFirstBlock   = 1 // more for a product whose value lies in the first of the two blocks
	tsPerQueryElement = 8
	tsPerChunk        = 32 - 3
	tsPerBlock        = 44 - 2
	tsPerCleared      = 3
	tsPerDistance     = 24 - 3*pim.CallCost
	tsPerWorse        = 2
	tsPerTasklet      = 155
	// tsPerFixedPoint is estimated, for the corrected variant's distance without its division.
	tsPerFixedPoint = 30
)

func searchSlice(t *pim.Tasklet, width int) {
	arguments := harness.Begin(t)
	f := formula{m: int32(arguments[1]), queryMean: int32(arguments[2]), queryDeviation: int32(arguments[3]), variant: original}
	if arguments[6] == correctedKernel {
		f = formula{m: f.m, shift: arguments[3], variant: corrected}
	}
	m, l := arguments[1], Layout{arguments[4], harness.RoundUp(arguments[1], width)}
	series, query := pim.Alloc[int32](t, 2*width), pim.Alloc[int32](t, width)
	means, deviations, dots := pim.Alloc[int32](t, width), pim.Alloc[int32](t, width), pim.Alloc[int32](t, width)
	t.Charge(tsPerTasklet)
	best := NoMatch
	for first, end := l.windowsOf(t.ID(), t.Count(), f.variant); first < end; first += width {
		clear(dots)
		t.Charge(tsPerBlock + tsPerCleared*width)
		for chunk := 0; chunk < m; chunk += width {
			t.Charge(tsPerChunk)
			pim.Read(t, l.array(0)+4*(first+chunk), series[:width])
			pim.Read(t, l.array(0)+4*(first+chunk+width), series[width:])
			pim.Read(t, 4*chunk, query)
			accumulateChunk(t, dots, series, query[:min(width, m-chunk)])
		}
		pim.Read(t, l.array(1)+4*first, means)
		pim.Read(t, l.array(2)+4*first, deviations)
		cost := 0
		for j, dot := range dots {
			candidate := Match{f.distance(dot, means[j], deviations[j]), first + j}
			if cost += f.cost(t, dot, means[j], deviations[j]); candidate.Distance < best.Distance {
				best = candidate
			} else {
				cost += tsPerWorse
			}
		}
		t.Charge(cost)
	}
	record := pim.Global[int32](t, harness.ResultsSymbol)[resultWords*t.ID():]
	record[0], record[1] = best.Distance, int32(best.Index)
}

// accumulateChunk adds the products of one block of the query to each window's dot product, and charges for all of them at once.
func accumulateChunk(t *pim.Tasklet, dots, series, query []int32) {
	correlate(dots, series, query)
	width, n := len(dots), len(query)
	inFirstBlock := n*width - n*(n-1)/2
	t.Charge(tsPerQueryElement*n + tsPerProduct*n*width + tsPerFirstBlock*inFirstBlock + pim.SlidingMulCosts(t, series, query, width))
}

// cost returns the instructions of one distance.
func (f *formula) cost(t *pim.Tasklet, dot, mean, deviation int32) int {
	if f.variant == corrected {
		if deviation == 0 {
			return tsPerFixedPoint
		}
		return tsPerFixedPoint + pim.DivCost(t, int64(dot), int64(deviation))
	}
	cost := tsPerDistance + pim.MulCost(t, mean, f.m*f.queryMean) + pim.MulCost(t, deviation, f.queryDeviation)
	if divisor := deviation * f.queryDeviation; divisor != 0 {
		cost += pim.DivCost(t, dot-f.m*mean*f.queryMean, divisor)
	}
	return cost
}
