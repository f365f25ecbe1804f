package timeseries

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"hpcsim/internal/input/table"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

const (
	longestQuery = 1 << 15
	// leastRange keeps the squares of differences from underflowing.
	leastRange = 1e-100
)

// An Input is the keys of TS, and what follows from them.
type Input struct {
	queryLength                                      int
	variant                                          variant
	seriesPath, queryPath, seriesColumn, queryColumn string

	// Values is nil for the generated series.
	Values, Query []int32
	shift         int
	// scaling says how the files' numbers became integers, or is empty if they were.
	scaling string
	notes   []string
	// Exact has the files' own numbers, for the corrected variant.
	Exact *ExactSeries
}

// ReadInput reads the keys that say what is searched. Lead starts the help of each.
func ReadInput(keys *settings.Table, lead string) Input {
	return Input{
		queryLength:  settings.Int("query_length", lead+"values in the generated query").Default(256).AtLeast(2).AtMost(longestQuery).Read(keys),
		seriesPath:   settings.Path("series", lead+"a file with one number a line, or a CSV file, in place of the generated series").Read(keys),
		queryPath:    settings.Path("query", lead+"a file like `series`, in place of the generated query").Read(keys),
		seriesColumn: settings.Text("series_column", lead+"the name or the number, from 1, of the column of `series` to read").Read(keys),
		queryColumn:  settings.Text("query_column", lead+"the name or the number, from 1, of the column of `query` to read").Read(keys),
	}
}

// Correct makes the search use true statistics on every window.
func (s *Input) Correct() { s.variant = corrected }

// Memory returns what the values of a file take of the computer's memory.
func (s *Input) Memory() sim.Bytes {
	const perValue = 40
	return perValue * sim.Bytes(len(s.Values))
}

// Prepare checks the input, and reads its files.
func (ts *Problem) Prepare(keys *settings.Table) {
	s := &ts.Series
	switch {
	case s.seriesPath == "" && s.queryPath == "":
		keys.Unused("without `series` and `query` files", "series_column", "query_column")
		s.variant, s.Query = cmp.Or(s.variant, original), counting(0, s.queryLength)
		s.shift = headroom(s.queryLength, Period/2.0, Period/2.0)
		if ts.Elements = ts.ElementsOrUsual(); ts.Elements < s.queryLength {
			keys.Reject(keys.FirstGiven("elements", "query_length"), fmt.Sprintf("makes a series of %d values for a query of %d", ts.Elements, s.queryLength), "make the series at least as long as the query")
		}
	case s.seriesPath == "":
		keys.Reject("query", "needs a `series` to search", `add series = "FILE"`)
	case s.queryPath == "":
		keys.Reject("series", "needs a `query` to search for", `add query = "FILE"`)
	default:
		keys.Unused("with `series` and `query` files", "elements", "query_length")
		s.variant = cmp.Or(s.variant, corrected)
		s.readFiles(keys)
		ts.Elements = len(s.Values)
	}
	if !keys.OK() {
		return
	}
	if s.variant == original && truncatedDeviation(s.Query) == 0 {
		keys.Reject(keys.FirstGiven("query", "query_length"), "gives a query whose deviation as integers is below 1, and the original variant divides by its whole part", `use a longer or larger query, or variant = "corrected"`)
	}
}

func (s *Input) readFiles(keys *settings.Table) {
	var choices []string
	read := func(key, path, column string) []float64 {
		read, err := table.ReadColumn(path, column, key+"_column")
		if err != nil {
			keys.RejectFile(key, err)
		} else if read.Choices != "" {
			choices = append(choices, fmt.Sprintf("the %s is %s", key, read.Choices))
		}
		return read.Values
	}
	series, query := read("series", s.seriesPath, s.seriesColumn), read("query", s.queryPath, s.queryColumn)
	switch {
	case !keys.OK():
	case len(query) > min(len(series), longestQuery):
		keys.Reject("query", fmt.Sprintf("has %d values, and the series %d", len(query), len(series)), fmt.Sprintf("use a query of at most %d values, or swap the files", min(len(series), longestQuery)))
	case slices.Max(series)-slices.Min(series) < leastRange:
		keys.Reject("series", "is flat, so no window can be normalised", "use a series whose values differ")
	case slices.Max(query)-slices.Min(query) < leastRange:
		keys.Reject("query", "is flat, so it cannot be normalised", "use a query whose values differ")
	default:
		s.scale(series, query)
		s.notes = append(s.notes, choices...)
	}
}

// mayOverflow reports whether a dot product can pass 32 bits.
func (s *Input) mayOverflow() bool {
	largest, total := float64(Period), 0.0
	if s.Values != nil {
		largest = max(float64(slices.Max(s.Values)), -float64(slices.Min(s.Values)))
	}
	for _, v := range s.Query {
		total += math.Abs(float64(v))
	}
	return largest*total > math.MaxInt32
}
