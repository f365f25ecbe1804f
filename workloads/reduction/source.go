package reduction

import (
	"fmt"
	"math"
	"strconv"

	"hpcsim/sim"
)

// A source is the profiles of a job's ranks. Each event has the columns
// exclusive and inclusive for each metric in turn, then calls, then child calls.
type source interface {
	metrics() []string
	// timers and userEvents are what a rank knows. An event's place among the timers is its local number.
	timers(rank int) *nameList
	userEvents(rank int) *nameList
	threads(rank int) int
	// read gives a thread's values of consecutive events. Those that it never called are absent.
	read(into []float64, rank, thread, firstEvent, column int)
	// mostEvents bounds the timers of all ranks together.
	mostEvents() int
}

// absent is no number, which a profile cannot hold.
var absent = math.NaN()

func isAbsent(value float64) bool { return math.IsNaN(value) }

// A nameList is distinct names in rising order. It never changes, so ranks may share one.
type nameList struct {
	names []string
	wire  sim.Bytes
}

// newNameList measures the list as TAU sends it: its count in digits, then each name, all ending in a zero byte.
func newNameList(names []string) *nameList {
	size := len(strconv.Itoa(len(names))) + 1
	for _, name := range names {
		size += len(name) + 1
	}
	return &nameList{names, sim.Bytes(size)}
}

func (l *nameList) WireSize() sim.Bytes { return l.wire }

// rankPresence makes every thread of a rank contribute to the events that the rank knows, with zeros if need be.
type rankPresence struct{ source }

func (s rankPresence) read(into []float64, rank, thread, firstEvent, column int) {
	s.source.read(into, rank, thread, firstEvent, column)
	for i, value := range into {
		if isAbsent(value) {
			into[i] = 0
		}
	}
}

// A column is one of the values of an event.
type column struct {
	index  int // in the source
	kind   string
	metric string // "" for a count
}

const exclusive = "exclusive"

func columnsOf(metrics []string, exclusiveOnly bool) (columns []column) {
	for m, metric := range metrics {
		if columns = append(columns, column{2 * m, exclusive, metric}); !exclusiveOnly {
			columns = append(columns, column{2*m + 1, "inclusive", metric})
		}
	}
	if !exclusiveOnly {
		columns = append(columns, column{2 * len(metrics), "calls", ""}, column{2*len(metrics) + 1, "subrs", ""})
	}
	return columns
}

// label is the column's line in TAU's histogram file.
func (c column) label() string {
	return map[string]string{
		exclusive: fmt.Sprint("Exclusive ", c.metric), "inclusive": fmt.Sprint("Inclusive ", c.metric),
		"calls": "Number of calls", "subrs": "Child calls",
	}[c.kind]
}
