package prim

import (
	"fmt"
	"math"

	"hpcsim/machine/pim"
	"hpcsim/workloads"
)

const timeSeriesName = "ts"

// timeSeries is TS: it slides a query along a series, and finds the window at the least z-normalised distance.
func timeSeries() benchmark {
	const buffers = 6
	return benchmark{
		name: timeSeriesName, blockSize: 256, elements: 65536,
		keys:    []string{"block_size", "query_length", "variant", "series", "query", "series_column", "query_column"},
		prepare: (*options).prepareSeries,
		suits: func(o *options) string {
			if m := len(o.series.query); o.series.variant == original && m%(o.blockSize/4) != 0 {
				return fmt.Sprintf("does not suit the original variant, whose query must be whole blocks: %d values × 4 B = %d B, in blocks of %d B", m, 4*m, o.blockSize)
			}
			return ""
		},
		program: func(o *options) (*pim.Program, heapUse) {
			const codeSize = 3104
			program := o.newProgram(7, func(t *pim.Tasklet) { searchSlice(t, o.blockSize/4) }, pim.InWRAM[int32](resultsSymbol, resultWords*o.tasklets))
			program.CodeSize = codeSize
			return program, heapUse{perTasklet: buffers * o.blockSize}
		},
		mram: func(o *options) sum {
			l := o.seriesLayout()
			return sum{{l.reach, 4, "query"}, {3, 4 * l.stored(), "series, means and deviations"}}
		},
		run: runTimeSeries,
	}
}

// A tasklet's record has its least distance and that window's place in the slice. PrIM never writes the other two words.
const resultWords = 4

// A seriesLayout is how a series is cut up. Each DPU holds the query, and then its slice
// of the series, of the means and of the deviations, each with an overlap.
type seriesLayout struct {
	// reach is the query's length, rounded up to whole blocks.
	slice, reach int
}

func (o *options) seriesLayout() seriesLayout {
	reach := roundUp(len(o.series.query), o.blockSize/4)
	if o.hosts > 0 { // PrIM's padding is not kept: whole blocks for each tasklet are enough
		return seriesLayout{roundUp(ceilDiv(o.elements, o.hosts), o.dpus*o.tasklets*o.blockSize/4) / o.dpus, reach}
	}
	return seriesLayout{roundUp(o.elements, o.dpus*o.tasklets*reach) / o.dpus, reach}
}

func (l seriesLayout) stored() int     { return l.slice + l.reach }
func (l seriesLayout) array(i int) int { return 4 * (l.reach + i*l.stored()) }

// windowsOf returns the windows of a slice that a tasklet examines. The original leaves out the last of each slice.
func (l seriesLayout) windowsOf(tasklet, tasklets int, v variant) (first, end int) {
	first, end = tasklet*l.slice/tasklets, (tasklet+1)*l.slice/tasklets
	if v == original {
		end = min(end, l.slice-l.reach)
	}
	return first, end
}

// A match is a window with its distance, in the units of the variant.
type match struct {
	distance int32
	index    int
}

var noMatch = match{math.MaxInt32, 0}

// better keeps the first of equal matches.
func (m match) better(later match) match {
	if later.distance < m.distance {
		return later
	}
	return m
}

// An answer is the best window with its squared distance.
type answer struct {
	index    int
	distance float64
	found    bool
}

// better prefers the lower position among equal distances.
func (a answer) better(other answer) answer {
	if other.found && (!a.found || other.distance < a.distance || other.distance == a.distance && other.index < a.index) {
		return other
	}
	return a
}

// searchOnDPUs runs the kernel, whose arguments have been sent. It returns each tasklet's match, and the best of them.
func (s *session) searchOnDPUs(p *search, l seriesLayout) (found []match, best match) {
	query := append(p.query[:len(p.query):len(p.query)], make([]int32, l.reach-len(p.query))...)
	s.push(pim.ToDPU, pim.MRAMHeap, 0, 4*l.reach, func(int) pim.Buffer { return pim.Slice(query) })
	for i, fill := range []func(first int, into []int32){p.fillValues, p.fillMeans, p.fillDeviations} {
		s.push(pim.ToDPU, pim.MRAMHeap, l.array(i), 4*l.stored(), func(dpu int) pim.Buffer {
			return pim.Generated(l.stored(), func(first int, into []int32) { fill(dpu*l.slice+first, into) })
		})
	}
	s.launch()
	records := gather[int32](s, resultsSymbol, 0, resultWords*s.tasklets)
	found, best = make([]match, s.dpus*s.tasklets), noMatch
	for i := range found {
		if found[i] = noMatch; records[resultWords*i] != noMatch.distance {
			found[i] = match{records[resultWords*i], i/s.tasklets*l.slice + int(records[resultWords*i+1])}
		}
		best = best.better(found[i])
	}
	s.host.Compute(len(found))
	return found, best
}

func runTimeSeries(s *session) outcome {
	l := s.seriesLayout()
	p := s.newSearch(l)
	for _, dpu := range s.set.DPUs() {
		s.host.Must(dpu.CopyTo(argumentsSymbol, 0, argumentBuffer(p.arguments(s.dpus*l.slice, l.slice)...)))
	}
	found, best := s.searchOnDPUs(p, l)
	expectAll(s, "the tasklets' best matches", found, inSlicesOf(s.tasklets), func(i int) match {
		first, end := l.windowsOf(i%s.tasklets, s.tasklets, p.variant)
		return p.reference(s.ctx, i/s.tasklets*l.slice+first, end-first)
	})
	overlooked, answer := s.bestOverlooked(p, l), s.series.exact.answerFor(p, best).better(s.examineOnHost())
	return outcome{
		check: "every tasklet's least distance and its position equal the host's", padded: s.dpus * l.slice, hostOperations: p.windows * len(p.query),
		describe: func(r *workloads.Result) { s.describeMatch(r, p, answer, overlooked) },
	}
}

// bestOverlooked searches the windows that the original leaves out.
func (s *session) bestOverlooked(p *search, l seriesLayout) match {
	best := noMatch
	if p.variant == original {
		matches := make([]match, s.dpus)
		s.each(s.dpus, func(dpu int) { matches[dpu] = p.reference(s.ctx, (dpu+1)*l.slice-l.reach, l.reach) })
		for _, m := range matches {
			best = best.better(m)
		}
	}
	return best
}

func (o *options) describeMatch(r *workloads.Result, p *search, best answer, overlooked match) {
	workloads.SetDetail(r, "variant", p.variant)
	if o.series.scaling != "" {
		workloads.SetDetail(r, "scaling", o.series.scaling)
	}
	r.Notes = append(r.Notes, o.series.notes...)
	if p.variant == original && o.series.mayOverflow() {
		r.Notes = append(r.Notes, `dot products may pass 32 bits, and then wrap as on the hardware; variant = "corrected" scales the values to fit`)
	}
	if overlooked != noMatch && (!best.found || float64(overlooked.distance) < best.distance) {
		r.Notes = append(r.Notes, fmt.Sprintf("the original never examines the last windows of a slice, and there is a better match among them: %d at %d", overlooked.distance, overlooked.index))
	}
	if !best.found {
		r.Notes = append(r.Notes, "there is no match: every window is flat, or among those that the original leaves out")
		return
	}
	workloads.SetDetail(r, "min_value", int64(math.Round(best.distance)))
	workloads.SetDetail(r, "min_index", best.index)
	if p.variant == corrected {
		workloads.SetDetail(r, "min_distance", best.distance)
	}
	if o.series.values != nil {
		workloads.SetDetail(r, "match", fmt.Sprintf("the best match starts at value %d, counted from 0, with a squared distance of %.4g (%s)", best.index, best.distance, p.variant))
	}
}
