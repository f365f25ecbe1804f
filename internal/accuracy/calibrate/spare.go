package calibrate

import (
	"context"
	"fmt"
	"math"
	"slices"

	"hpcsim/analysis"
)

// mostGPUsToCheck bounds the jobs that are too large to fit to, and are predicted once.
const mostGPUsToCheck = 256

// spareGPURows sets aside rows on GPUs until the rest can be simulated a hundred times in some seconds. Logs have far more rows
// than the machine has keys. Each series keeps its last row and others evenly spaced, at places that differ between series.
func (m *model) spareGPURows(share float64) {
	const affordable, leastWork, fewestInAll, goldenRatio = 640, 4, 10, 0.618
	var all [][]int
	placeOf := map[string]int{}
	for row, measurement := range m.measurements {
		if isOnGPUs(measurement) && !m.spare[row] {
			if _, seen := placeOf[measurement.Series]; !seen {
				placeOf[measurement.Series], all = len(all), append(all, nil)
			}
			all[placeOf[measurement.Series]] = append(all[placeOf[measurement.Series]], row)
		}
	}
	for i, series := range all {
		work := 0
		for _, row := range series {
			work += max(m.runs[m.runOf[row]].point.Platform.Job.Ranks(), leastWork)
		}
		kept := max(affordable*len(series)/len(all)/work, fewestInAll/len(all), 2)
		if share == 0 || float64(kept) >= (1-share)*float64(len(series)) {
			continue
		}
		m.thinned[m.measurements[series[0]].Series] = true
		for _, row := range series[:len(series)-1] {
			m.spare[row] = true
		}
		_, offset := math.Modf(goldenRatio * float64(i))
		for k := range kept - 1 {
			m.spare[series[int((float64(k)+offset)*float64(len(series)-1)/float64(kept-1))]] = false
		}
	}
}

// predictSpareRows completes the outcome with the rows that the search left alone, or drops them if the user has interrupted it.
func (f *fitting) predictSpareRows(ctx context.Context, c *Calibration) {
	var rows []int
	for row, isSpare := range f.spare {
		if isSpare {
			rows = append(rows, row)
		}
	}
	if rows == nil {
		return
	}
	f.ctx = ctx // a bound on the search does not hold for this
	costs, err := f.costs(rows, f.overrides(f.best))
	for place, row := range slices.Backward(rows) {
		if err != nil {
			c.Rows = slices.Delete(c.Rows, row, row+1)
		} else {
			c.Rows[row].After, f.predicted[row] = f.measurements[row].asCost(costs[place]), costs[place]
		}
	}
	if err == nil {
		c.Notes = append(c.Notes, fmt.Sprintf("to keep the fit short, %s on GPUs only check it; --hold-out 0 fits to all sizes, and --max-ranks to larger jobs", analysis.Count(len(rows), "row")))
	}
}
