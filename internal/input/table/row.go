package table

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A Row is one line of a table. Its readers note a problem and return zero for a bad cell.
type Row struct {
	path      string
	line      int
	separator rune
	fields    []string
	written   []string // the header
	position  map[string]int
	marks     decimalMarks
	problems  settings.Problems
}

// Line returns the row's line in the file.
func (r *Row) Line() int { return r.line }

// Reject notes a problem with the row.
func (r *Row) Reject(message, remedy string) {
	r.problems.Add(settings.Problem{Origin: r.origin(), Message: message, Remedy: remedy})
}

func (r *Row) origin() settings.Origin {
	return settings.Origin{File: r.path, Line: r.line, Text: strings.Join(r.fields, string(r.separator))}
}

// bind finds the columns in the header. Other columns are allowed, unless one
// looks like an optional column that would otherwise be lost without a word.
func (r *Row) bind(columns Columns) {
	r.position = map[string]int{}
	absent := slices.DeleteFunc(slices.Clone(columns.Optional), func(name string) bool { return slices.Contains(r.fields, name) })
	for i, name := range r.fields {
		if _, twice := r.position[name]; twice {
			r.Reject(fmt.Sprintf("the column `%s` appears twice", name), "remove or rename one")
		} else if (name == "unit" || name == "units") && columns.OneOf == nil {
			r.Reject(fmt.Sprintf("the column `%s` would be passed over", name), "write each unit in the cell of its number, as in 4 MB, and remove the column")
		} else if slices.Contains(columns.all(), name) || columns.OneOf != nil && name != "" {
			r.position[name] = i
		} else if nearest, ok := settings.Nearest(name, absent); ok {
			r.Reject(fmt.Sprintf("unknown column `%s`", name), fmt.Sprintf("did you mean `%s`?", nearest))
		} else if meant := slices.IndexFunc(absent, func(optional string) bool { return hasAnyWord(name, columns.Akin[optional]) }); meant >= 0 {
			r.Reject(fmt.Sprintf("unknown column `%s`", name), fmt.Sprintf("name it `%s` if it is that, or else remove it", absent[meant]))
		}
	}
}

func hasAnyWord(name string, words []string) bool {
	return slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool { return slices.Contains(words, word) })
}

// holdsData is false for a blank row, a repeated header, and a row of the wrong length, which it rejects.
func (r *Row) holdsData(header []string) bool {
	filled := func(field string) bool { return strings.TrimSpace(field) != "" }
	if !slices.ContainsFunc(r.fields, filled) || slices.EqualFunc(r.fields, header, strings.EqualFold) {
		return false
	}
	if len(r.fields) > len(header) && slices.ContainsFunc(r.fields[len(header):], filled) {
		r.Reject(fmt.Sprintf("the row has %d cells, and the header %d", len(r.fields), len(header)),
			"write decimals with a point and no separators between thousands")
		return false
	}
	return true
}

// Text returns a cell as it is written.
func (r *Row) Text(column string) string {
	if i, ok := r.position[column]; ok && i < len(r.fields) {
		return strings.TrimSpace(r.fields[i])
	}
	return ""
}

// Columns returns the names of the columns that can be read, in lower case, in the order of the file.
func (r *Row) Columns() []string {
	return slices.SortedFunc(maps.Keys(r.position), func(a, b string) int { return r.position[a] - r.position[b] })
}

// Header returns a column's name as it is written.
func (r *Row) Header(column string) string { return strings.TrimSpace(r.written[r.position[column]]) }

// Has reports whether the row has a value in a column.
func (r *Row) Has(column string) bool { return r.Text(column) != "" }

func (r *Row) rejectCell(column, complaint, remedy string) {
	r.Reject(fmt.Sprintf("`%s` cannot be %q: %s", column, r.Text(column), complaint), remedy)
}

// Index reads a whole number from 0 to count-1. Things names what it counts, such as "nodes".
func (r *Row) Index(column string, count int, things string) int {
	text, ok := r.Whole(column)
	value, err := strconv.ParseFloat(text, 64)
	if ok && (err != nil || value != math.Trunc(value) || value < 0 || value >= float64(count)) {
		r.rejectCell(column, fmt.Sprintf("it is not one of the %d %s", count, things), fmt.Sprintf("use a whole number from 0 to %d", count-1))
		return 0
	}
	return int(value)
}

// Size reads bytes, with or without a unit.
func (r *Row) Size(column string) sim.Bytes {
	const remedy = "write a number of bytes from 0 to 1e15, or a size such as 16 MiB"
	text, ok := r.Whole(column)
	if !ok {
		return 0
	}
	plain, err := strconv.ParseInt(text, 10, 64)
	size := sim.Bytes(plain)
	if err != nil {
		size, err = sim.ParseBytes(text)
	}
	if err != nil {
		r.rejectCell(column, err.Error(), remedy)
	} else if size < 0 || size > 1e15 {
		r.rejectCell(column, "it is out of range", remedy)
		return 0
	}
	return size
}

// Seconds reads a time that is given in seconds.
func (r *Row) Seconds(column string) sim.Time {
	text, ok := r.Decimal(column)
	value, err := strconv.ParseFloat(text, 64)
	if ok && (err != nil || !(value >= 0) || sim.Seconds(value) == sim.Never) {
		r.rejectCell(column, "it is not a time from 0 to 106 days", "write a number of seconds, such as 0.002")
		return 0
	}
	return sim.Seconds(value)
}

// Number reads a finite number.
func (r *Row) Number(column string) float64 {
	const largest = 1e100
	text, ok := r.Decimal(column)
	value, err := strconv.ParseFloat(text, 64)
	if ok && (err != nil || !(math.Abs(value) <= largest)) {
		r.rejectCell(column, "it is not a number from -1e100 to 1e100", "write a number such as 1.25 in every row; a missing value must be filled in")
		return 0
	}
	return value
}
