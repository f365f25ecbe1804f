package record

import (
	"iter"
	"math"
	"slices"
)

// maxSamples bounds the intervals. When there are more, each two become one, since the length of the run is not known beforehand.
const maxSamples = 96

// A Meter reads the resources of a network.
type Meter interface {
	// Moving reports whether any bytes are under way.
	Moving() bool
	// Worked yields each resource that has been used, with the seconds that its bytes up to some time would take at its
	// capacity. The time lies between the last instant and the next.
	Worked(at int64) iter.Seq2[int, float64]
	Describe(resource int) (class, name string)
}

// Loads is the work of each resource over time.
type Loads struct {
	Meter Meter

	start, step int64
	// idleUntil is the latest instant before which nothing was moving.
	idleUntil, length int64
	columns           map[int]int // by resource
	resources         []int
	samples           [][]float64 // the first is at the start
}

func (l *Loads) read(at int64) (sample []float64) {
	if l.Meter == nil {
		return nil
	} else if l.columns == nil {
		l.columns = map[int]int{}
	}
	sample = make([]float64, len(l.resources))
	for resource, seconds := range l.Meter.Worked(max(at, l.idleUntil)) {
		if column, known := l.columns[resource]; known {
			sample[column] = seconds
		} else {
			l.columns[resource], l.resources, sample = len(sample), append(l.resources, resource), append(sample, seconds)
		}
	}
	return sample
}

func (l *Loads) restartLoads(at int64) { l.start, l.step, l.samples = at, 0, [][]float64{l.read(at)} }

func (l *Loads) sampleUntil(now int64) {
	if l.Meter == nil || !l.Meter.Moving() {
		l.idleUntil = now
	} else {
		l.fill(now)
	}
}

func (l *Loads) fill(now int64) {
	if l.samples == nil {
		l.samples = [][]float64{nil}
	}
	for l.step = max(l.step, 1); (now-l.start)/l.step >= maxSamples; l.step *= 2 {
		for i := range (len(l.samples) + 1) / 2 {
			l.samples[i] = l.samples[2*i]
		}
		l.samples = l.samples[:(len(l.samples)+1)/2]
	}
	last := int((now - l.start) / l.step)
	for len(l.samples) <= last {
		at := l.start + int64(len(l.samples))*l.step
		if l.samples = append(l.samples, l.read(at)); at >= l.idleUntil && len(l.samples) < last {
			l.interpolate(last, l.read(l.start+int64(last)*l.step))
		}
	}
}

// interpolate adds the samples up to a later one. No rate changes between two instants, and a reading visits every flow.
func (l *Loads) interpolate(last int, final []float64) {
	first := len(l.samples) - 1
	for i := first + 1; i < last; i++ {
		sample := slices.Clone(l.samples[first])
		for column := range sample {
			sample[column] += (final[column] - sample[column]) * float64(i-first) / float64(last-first)
		}
		l.samples = append(l.samples, sample)
	}
	l.samples = append(l.samples, final)
}

func (l *Loads) finishLoads(end int64) {
	l.fill(end)
	l.length = end - l.start
	if whole := int(l.length/l.step) + 1; len(l.samples) > whole {
		l.samples = l.samples[:whole+1]
	} else {
		l.samples = append(l.samples, l.read(end))
	}
}

// Step returns the length of an interval. The last may be shorter.
func (l *Loads) Step() int64 { return l.step }

// Resources returns those that were used.
func (l *Loads) Resources() []int { return l.resources }

// worked takes a column, which an early sample may not have yet.
func (l *Loads) worked(column, sample int) float64 {
	if column < len(l.samples[sample]) {
		return l.samples[sample][column]
	}
	return 0
}

func (l *Loads) columnOf(resource int) int {
	if column, used := l.columns[resource]; used {
		return column
	}
	return len(l.columns)
}

// Busy returns the share of a resource's capacity that the whole run used.
func (l *Loads) Busy(resource int) float64 {
	column := l.columnOf(resource)
	return min(1, (l.worked(column, len(l.samples)-1)-l.worked(column, 0))*1e12/float64(max(l.length, 1)))
}

// Load returns a resource's load in each interval, in percent.
func (l *Loads) Load(resource int) (load []byte) {
	column := l.columnOf(resource)
	for i := 0; int64(i)*l.step < l.length; i++ {
		share := (l.worked(column, i+1) - l.worked(column, i)) * 1e12 / float64(min(l.step, l.length-int64(i)*l.step))
		load = append(load, byte(math.Round(100*min(max(share, 0), 1))))
	}
	return load
}
