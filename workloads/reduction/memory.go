package reduction

import (
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

// Memory counts the ranks, whose values are made when they are needed, and the results. Its constants were
// measured on amd64, and leave the garbage collector some room.
func (w *workload) Memory(p *platform.Platform) sim.Bytes {
	const (
		collatingRank, backEndRank = 2600, 2800
		perCell, perCounter, most  = 150, 11, 1e18
	)
	ranks, events := float64(p.Job.Ranks()), float64(w.source.mostEvents())
	cells, bins := events*float64(len(w.columns)), float64(w.binning.bins)
	perRank, countedAtOnce := float64(collatingRank), cells
	if w.method == tree {
		if perRank = backEndRank; w.threshold > 0 {
			// The shares of the events usually fall off, so far fewer are kept than could be.
			countedAtOnce = min(cells, 0.2*float64(len(w.columns))/w.threshold)
		}
	} else if !w.batched {
		countedAtOnce = float64(len(w.columns))
	}
	if w.carriesData {
		perRank += w.arraysOfRank(cells, countedAtOnce*bins*perCounter)
	}
	// Each dump has a summary, and so has the serial check. A few arrays of counters are being added up.
	results := float64(w.dumps+1)*cells*(perCell+bins*perCounter) + 3*countedAtOnce*bins*perCounter
	return sim.Bytes(min(ranks*(perRank+w.listsOfRank())+results, most))
}

func (w *workload) arraysOfRank(cells, counters float64) float64 {
	const ofMoments, ofSummary, inFlight = 52, 150, 600
	if w.method == tree {
		return max(cells*ofMoments, counters)
	}
	return inFlight + cells*ofSummary + counters
}

// listsOfRank is what unification keeps. Ranks that know the same events share all of that.
func (w *workload) listsOfRank() float64 {
	const perOwnName, perNumber = 64, 16
	own := len(w.source.timers(0).names)
	switch {
	case own == w.source.mostEvents():
		return 0
	case w.profiles == "":
		return perOwnName * float64(own)
	}
	return 2 * perNumber * float64(own)
}
