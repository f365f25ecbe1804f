package reduction

import "math"

// moments describe the values of one column of one event on the threads that
// contribute. They are kept as distances from the least value and from the mean,
// so a small spread among large values does not cancel. The zero moments are of no values.
type moments struct {
	count, min, max float64
	aboveMin        float64 // the sum of the values' distances from min
	squares         float64 // the sum of their squared distances from their mean
}

// add is mergeMoments with one value, in a third of the time.
func (m *moments) add(value float64) {
	switch {
	case m.count == 0:
		*m = moments{count: 1, min: value, max: value}
		return
	case value < m.min:
		m.min, m.aboveMin = value, m.aboveMin+m.count*(m.min-value)
	case value > m.max:
		m.max = value
	}
	apart := (value-m.min)*m.count - m.aboveMin // count times its distance from the mean
	m.squares += apart * apart / (m.count * (m.count + 1))
	m.count, m.aboveMin = m.count+1, m.aboveMin+(value-m.min)
}

func mergeMoments(a, b moments) moments {
	if a.count == 0 {
		return b
	} else if b.count == 0 {
		return a
	}
	m := moments{count: a.count + b.count, min: min(a.min, b.min), max: max(a.max, b.max)}
	m.aboveMin = a.aboveMin + a.count*(a.min-m.min) + b.aboveMin + b.count*(b.min-m.min)
	apart := b.min - a.min + (b.aboveMin/b.count - a.aboveMin/a.count)
	m.squares = a.squares + b.squares + apart*apart*a.count*b.count/m.count
	return m
}

func (m moments) statistic() statistic {
	return statistic{int(m.count), m.min, m.max, m.count*m.min + m.aboveMin, m.squares}
}

// A statistic is the outcome for one column of one event.
type statistic struct {
	contributors  int
	min, max, sum float64
	squares       float64 // the sum of squared distances from the contributors' mean
}

func (s statistic) mean() float64 { return s.sum / float64(s.contributors) }

func (s statistic) deviation() float64 { return math.Sqrt(s.squares / float64(s.contributors)) }

// deviationOverAll counts the threads that do not contribute as 0.
func (s statistic) deviationOverAll(threads int) float64 {
	n, all := float64(s.contributors), float64(threads)
	return math.Sqrt((s.squares + s.mean()*s.mean()*n*(all-n)/all) / all)
}

// A summary is what a dump produces. Its arrays go by event, then by column.
type summary struct {
	names      []string
	userEvents int
	columns    []column
	threads    int
	statistics bounds
	kept       []bool
	histograms [][]int // nil where not kept
}

// keep decides which histograms are worth making. For each metric, those are the
// events with at least the threshold's share of its exclusive total. Counts go with any metric.
func (s *summary) keep(threshold float64) {
	width := len(s.columns)
	totals := make([]float64, width)
	for i, statistic := range s.statistics {
		totals[i%width] += statistic.sum
	}
	s.kept, s.histograms = make([]bool, len(s.statistics)), make([][]int, len(s.statistics))
	for row := 0; row < len(s.kept); row += width {
		kept, anyKept := false, false
		for c, column := range s.columns {
			if column.kind == exclusive {
				kept = threshold == 0 || totals[c] == 0 || s.statistics[row+c].sum/totals[c] >= threshold
				anyKept = anyKept || kept
			}
			s.kept[row+c] = kept || column.metric == "" && anyKept
		}
	}
}

// keptCells returns the places in the arrays of the kept histograms of some events.
func (s *summary) keptCells(firstEvent, endEvent int) (cells []int) {
	for cell := firstEvent * len(s.columns); cell < endEvent*len(s.columns); cell++ {
		if s.kept[cell] {
			cells = append(cells, cell)
		}
	}
	return cells
}

// setHistograms takes the counters of some cells, one after another.
func (s *summary) setHistograms(cells, counters []int) {
	for i, cell := range cells {
		bins := len(counters) / len(cells)
		s.histograms[cell] = counters[i*bins:][:bins]
	}
}

// A binning is a rule for histograms, named after the method that has it.
type binning struct {
	rule method
	bins int
}

// width is over one bin fewer in collate's rule, whose last bin holds only the maximum.
func (b *binning) width(s *statistic) float64 {
	if b.rule == collate {
		return (s.max - s.min) / float64(b.bins-1)
	}
	return (s.max - s.min) / float64(b.bins)
}

// bin keeps TAU's order of operations, since rounding decides some values.
func (b *binning) bin(value float64, s *statistic) int {
	width := b.width(s)
	if width == 0 {
		return 0
	}
	return min(max(int((value-s.min)/width), 0), b.bins-1)
}
