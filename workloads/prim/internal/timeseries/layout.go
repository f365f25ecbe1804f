package timeseries

import "hpcsim/workloads/prim/internal/harness"

// A tasklet's record has its least distance and that window's place in the slice. PrIM never writes the other two words.
const resultWords = 4

// A Layout is how a series is cut up. Each DPU holds the query, and then its slice
// of the series, of the means and of the deviations, each with an overlap.
type Layout struct {
	// reach is the query's length, rounded up to whole blocks.
	Slice, reach int
}

// Layout cuts the series up.
func (ts *Problem) Layout() Layout {
	reach := harness.RoundUp(len(ts.Series.Query), ts.BlockSize/4)
	if ts.Hosts > 0 { // PrIM's padding is not kept: whole blocks for each tasklet are enough
		return Layout{harness.RoundUp(harness.CeilDiv(ts.Elements, ts.Hosts), ts.DPUs*ts.Tasklets*ts.BlockSize/4) / ts.DPUs, reach}
	}
	return Layout{harness.RoundUp(ts.Elements, ts.DPUs*ts.Tasklets*reach) / ts.DPUs, reach}
}

func (l Layout) stored() int     { return l.Slice + l.reach }
func (l Layout) array(i int) int { return 4 * (l.reach + i*l.stored()) }

// windowsOf returns the windows of a slice that a tasklet examines. The original leaves out the last of each slice.
func (l Layout) windowsOf(tasklet, tasklets int, v variant) (first, end int) {
	first, end = tasklet*l.Slice/tasklets, (tasklet+1)*l.Slice/tasklets
	if v == original {
		end = min(end, l.Slice-l.reach)
	}
	return first, end
}
