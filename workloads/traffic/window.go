package traffic

import (
	"maps"
	"math"
	"slices"

	"hpcsim/sim"
)

// A window gathers the statistics of the time between the warm-up and the last arrival.
type window struct {
	from, to sim.Time
	// halves hold the messages that arrived in each half of it, whenever they were delivered.
	halves [2]struct {
		count   int
		seconds float64
	}
	latencies histogram
	// These count what was delivered during it, whenever that arrived.
	delivered      int
	deliveredBytes float64
}

// note counts a delivery. The window opens and closes later for it by its crossing, or a short run would seem to accept too little.
func (w *window) note(t transfer, now, crossing sim.Time) {
	if at := now - crossing; at >= w.from && at < w.to {
		w.delivered, w.deliveredBytes = w.delivered+1, w.deliveredBytes+float64(t.size)
	}
	if t.start >= w.from {
		half := &w.halves[min(2*(t.start-w.from)/(w.to-w.from), 1)]
		half.count, half.seconds = half.count+1, half.seconds+(now-t.start).Seconds()
		w.latencies.add(now - t.start)
	}
}

func (w *window) measured() int { return w.halves[0].count + w.halves[1].count }

func (w *window) meanLatency() float64 {
	return (w.halves[0].seconds + w.halves[1].seconds) / float64(w.measured())
}

// isSaturated reports whether the backlog grew by more than chance explains. A small growth counts only if the
// latency grew too, as it does when a few links are overloaded and the rest are not.
func (w *window) isSaturated() bool {
	const clearShortfall, slightShortfall, fewest, growth = 0.03, 0.002, 20, 1.3
	arrived, early, late := float64(w.measured()), w.halves[0], w.halves[1]
	shortfall := arrived - float64(w.delivered)
	slowed := late.seconds*float64(early.count) > growth*early.seconds*float64(late.count)
	return shortfall > max(clearShortfall*arrived, 2*math.Sqrt(arrived)) || slowed && shortfall > max(slightShortfall*arrived, fewest)
}

// A histogram keeps times in bins a thousandth wide, so its size does not grow with their number.
type histogram struct {
	bins  map[uint64]bin
	count int
}

type bin struct {
	count   int
	longest sim.Time
}

func (h *histogram) add(t sim.Time) {
	const droppedBits = 42 // of a mantissa of 52
	if h.bins == nil {
		h.bins = map[uint64]bin{}
	}
	key := math.Float64bits(float64(t)) >> droppedBits
	b := h.bins[key]
	h.bins[key], h.count = bin{b.count + 1, max(b.longest, t)}, h.count+1
}

func (h *histogram) quantile(share float64) sim.Time {
	left := share * float64(h.count)
	for _, key := range slices.Sorted(maps.Keys(h.bins)) {
		if left -= float64(h.bins[key].count); left <= 0 {
			return h.bins[key].longest
		}
	}
	return 0
}
