package reduction

import "slices"

// What a rank computes from its own profile.

// knowledge is what a rank has learnt from the messages of the present dump.
type knowledge struct {
	mapping numbering // the global number of each of its events
	bounds  *bounds
}

// bounds are the statistics of all ranks as one rank has them, by event and then by column.
type bounds []statistic

// A counted figure carries the number of values in it.
type counted struct {
	figure float64
	count  int
}

// figures is the recipe of one pass of collate over one column.
func (r *run) figures(p *pass, place, events int) recipe[counted] {
	width, column := len(r.columns), r.columns[place].index
	return recipe[counted]{&p.operator, events, func(into []counted, rank int) {
		known := &r.known[rank]
		for thread := range r.source.threads(rank) {
			for local, value := range r.columnOf(rank, thread, column) {
				if isAbsent(value) {
					continue
				}
				event := known.mapping[local]
				if p.squares {
					value -= (*known.bounds)[int(event)*width+place].mean()
					value *= value
				}
				into[event] = p.merge(into[event], counted{value, 1})
			}
		}
	}}
}

// baseStatistics is the recipe of the tree's statistics.
func (r *run) baseStatistics(events int) recipe[moments] {
	width := len(r.columns)
	var values []float64 // not the run's scratch, since several cores may be at work
	return recipe[moments]{&r.operators.statistics, events * width, func(into []moments, rank int) {
		mapping := r.known[rank].mapping
		values = slices.Grow(values[:0], len(mapping))[:len(mapping)]
		for place, column := range r.columns {
			for thread := range r.source.threads(rank) {
				r.source.read(values, rank, thread, 0, column.index)
				for local, value := range values {
					if !isAbsent(value) {
						into[int(mapping[local])*width+place].add(value)
					}
				}
			}
		}
	}}
}

// columnOf returns a thread's values by local event. They last until the next call.
func (r *run) columnOf(rank, thread, column int) []float64 {
	events := len(r.known[rank].mapping)
	r.scratch = slices.Grow(r.scratch[:0], events)[:events]
	r.source.read(r.scratch, rank, thread, 0, column)
	return r.scratch
}

// counters is the recipe of the histograms of some cells, which rise.
func (r *run) counters(cells []int) recipe[int] {
	bins, width := r.binning.bins, len(r.columns)
	return recipe[int]{&r.operators.histograms, len(cells) * bins, func(into []int, rank int) {
		known, threads, value := &r.known[rank], r.source.threads(rank), r.single[:]
		event, local, present := -1, 0, false
		for i, cell := range cells {
			if cell >= (event+1)*width {
				event = cell / width
				local, present = known.mapping.find(event)
			}
			for thread := 0; present && thread < threads; thread++ {
				if r.source.read(value, rank, thread, local, r.columns[cell-event*width].index); !isAbsent(value[0]) {
					into[i*bins+r.binning.bin(value[0], &(*known.bounds)[cell])]++
				}
			}
		}
	}}
}
