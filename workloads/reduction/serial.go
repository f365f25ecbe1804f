package reduction

import (
	"context"
	"maps"
	"math"
	"slices"

	"hpcsim/workloads"
)

// serial works out a dump as one process would, by names and with no messages, to check the real one.
func (w *workload) serial(ctx context.Context, ranks int) (*summary, error) {
	s, width := &summary{columns: w.columns}, len(w.columns)
	timers, users := map[string]int{}, map[string]int{}
	var lastTimers, lastUsers *nameList
	for rank := range ranks {
		s.threads += w.source.threads(rank)
		if t, u := w.source.timers(rank), w.source.userEvents(rank); t != lastTimers || u != lastUsers {
			lastTimers, lastUsers = t, u
			for _, name := range t.names {
				timers[name] = 0
			}
			for _, name := range u.names {
				users[name] = 0
			}
		}
	}
	s.names, s.userEvents, s.statistics = slices.Sorted(maps.Keys(timers)), len(users), make(bounds, len(timers)*width)
	for event, name := range s.names {
		timers[name] = event
	}
	// eachColumn visits the values of every thread, with the cell of each event's first column.
	eachColumn := func(visit func(place int, rows []int, values []float64)) {
		var rows []int
		var values []float64
		var last *nameList
		for rank := 0; rank < ranks && ctx.Err() == nil; rank++ {
			if list := w.source.timers(rank); list != last {
				last, rows = list, rows[:0]
				for _, name := range list.names {
					rows = append(rows, timers[name]*width)
				}
				values = slices.Grow(values[:0], len(rows))[:len(rows)]
			}
			for thread := range w.source.threads(rank) {
				for place, column := range w.columns {
					w.source.read(values, rank, thread, 0, column.index)
					visit(place, rows, values)
				}
			}
		}
	}
	eachColumn(func(place int, rows []int, values []float64) {
		for i, value := range values {
			switch c := &s.statistics[rows[i]+place]; {
			case isAbsent(value):
			case c.contributors == 0:
				*c = statistic{contributors: 1, min: value, max: value, sum: value}
			default:
				c.contributors, c.min, c.max, c.sum = c.contributors+1, min(c.min, value), max(c.max, value), c.sum+value
			}
		}
	})
	s.keep(0)
	for cell := range s.histograms {
		s.histograms[cell] = make([]int, w.binning.bins)
	}
	eachColumn(func(place int, rows []int, values []float64) {
		for i, value := range values {
			if cell := rows[i] + place; !isAbsent(value) {
				c := &s.statistics[cell]
				c.squares += (value - c.mean()) * (value - c.mean())
				s.histograms[cell][w.binning.bin(value, c)]++
			}
		}
	})
	return s, context.Cause(ctx)
}

// compare holds a dump to the serial one: sums to within rounding, and all else exactly.
func (s *summary) compare(serial *summary) error {
	if !slices.Equal(s.names, serial.names) || s.userEvents != serial.userEvents || s.threads != serial.threads {
		return workloads.WrongAnswer("it has %d events, %d user events and %d threads, where one process finds %d, %d and %d, or their names differ",
			len(s.names), s.userEvents, s.threads, len(serial.names), serial.userEvents, serial.threads)
	}
	const rounding = 1e-9
	for cell, want := range serial.statistics {
		got, scale := s.statistics[cell], max(math.Abs(want.min), math.Abs(want.max))
		same := got.contributors == want.contributors && got.min == want.min && got.max == want.max &&
			math.Abs(got.mean()-want.mean()) <= rounding*scale &&
			math.Abs(got.deviation()-want.deviation()) <= rounding*scale
		if !same || s.kept[cell] && !slices.Equal(s.histograms[cell], serial.histograms[cell]) {
			return workloads.WrongAnswer("%s of %q is %+v with histogram %v, where one process finds %+v and %v",
				s.columns[cell%len(s.columns)].label(), s.names[cell/len(s.columns)], got, s.histograms[cell], want, serial.histograms[cell])
		}
	}
	return nil
}
