package table

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hpcsim/internal/base/excerpt"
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
	units     []string // of the headings that have one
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
			r.Reject(fmt.Sprintf("the column `%s` appears twice", excerpt.Of(name)), "remove or rename one")
		} else if (name == "unit" || name == "units") && columns.OneOf == nil {
			r.Reject(fmt.Sprintf("the column `%s` would be passed over", name), "write each unit in its heading, as in Size (MB), or in the cell of its number, as in 4 MB, and remove the column")
		} else if slices.Contains(columns.all(), name) || slices.Contains(columns.Exact, name) || columns.OneOf != nil && name != "" {
			r.position[name] = i
		} else if nearest, ok := settings.Nearest(name, absent); ok && name != "" {
			r.Reject(fmt.Sprintf("unknown column `%s`", excerpt.Of(name)), fmt.Sprintf("did you mean `%s`?", nearest))
		} else if meant := slices.IndexFunc(absent, func(optional string) bool { return hasAnyWord(name, columns.Akin[optional]) }); meant >= 0 {
			r.Reject(fmt.Sprintf("unknown column `%s`", excerpt.Of(name)), fmt.Sprintf("name it `%s` if it is that, or else remove it", absent[meant]))
		}
	}
}

func hasAnyWord(name string, words []string) bool {
	return slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool { return slices.Contains(words, word) })
}

// holdsData is false for a blank row, a repeated header, and a row of the wrong length, which it rejects.
func (r *Row) holdsData(h header) bool {
	filled, columns := func(field string) bool { return strings.TrimSpace(field) != "" }, len(h.names)
	if !slices.ContainsFunc(r.fields, filled) || slices.EqualFunc(r.fields, h.names, strings.EqualFold) || slices.Equal(r.fields, h.written) {
		return false
	}
	remedy := "write decimals with a point and no separators between thousands"
	if r.separator == ' ' && len(r.fields) != columns {
		if slices.Equal(r.fields, strings.Fields(strings.Join(h.written, " "))) {
			return false
		}
		remedy = "spaces separate this table's columns, so fill in every cell, and put quotes round one that has spaces"
	} else if len(r.fields) <= columns || !slices.ContainsFunc(r.fields[columns:], filled) {
		return true
	}
	r.Reject(fmt.Sprintf("the row has %d cells, and the header %d", len(r.fields), columns), remedy)
	return false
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

// Resembling returns the heading of a column that is not read, and whose name is like the given one.
func (r *Row) Resembling(column string) (heading string, found bool) {
	for _, heading := range r.written {
		name := plainName(heading)
		if _, isRead := r.position[name]; !isRead {
			if _, found = settings.Nearest(name, []string{column}); found {
				return strings.TrimSpace(heading), true
			}
		}
	}
	return "", false
}

// Header returns a column's name as it is written.
func (r *Row) Header(column string) string { return strings.TrimSpace(r.written[r.position[column]]) }

// Has reports whether the row has a value in a column.
func (r *Row) Has(column string) bool { return r.Text(column) != "" }

func (r *Row) rejectCell(column, complaint, remedy string) {
	r.Reject(r.cannotBe(column, complaint), remedy)
}

func (r *Row) cannotBe(column, complaint string) string {
	const longestComplaint = 200 // which may quote the cell's unit
	return fmt.Sprintf("`%s` cannot be %s: %s", excerpt.Of(column), excerpt.Quote(r.Text(column)), excerpt.Within(complaint, longestComplaint))
}

// unit returns that of a column's heading, or "".
func (r *Row) unit(column string) string {
	if i, ok := r.position[column]; ok && i < len(r.units) {
		return r.units[i]
	}
	return ""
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

// Seconds reads a time, which is in seconds unless its cell or its heading has a unit.
func (r *Row) Seconds(column string) sim.Time { return sim.Seconds(r.Duration(column)) }

// Duration is Seconds for a time that is not to be rounded to the clock's picoseconds.
func (r *Row) Duration(column string) (seconds float64) {
	seconds, ok := r.inSeconds(column)
	if !ok || !(seconds >= 0) || sim.Seconds(seconds) == sim.Never {
		r.rejectCell(column, "it is not a time from 0 to 106 days", "write a number such as 0.002, in seconds or in the unit of the heading")
		return 0
	}
	return seconds
}

var numberAndUnit = regexp.MustCompile(`^(.*[\d.])\s*(\pL+)$`)

// inSeconds spares most cells the slower reading of a quantity. It is true for a cell whose problem has been noted.
func (r *Row) inSeconds(column string) (seconds float64, ok bool) {
	text, clear := r.withPoint(column, false)
	unit := cmp.Or(r.unit(column), "s")
	value, err := strconv.ParseFloat(text, 64)
	if err != nil && len(text) < 100 {
		if parts := numberAndUnit.FindStringSubmatch(text); parts != nil {
			value, err = strconv.ParseFloat(parts[1], 64)
			unit = parts[2]
		}
	}
	if !clear || err != nil || unit == "s" {
		return value, !clear || err == nil
	}
	one, err := sim.ParseTime("1 " + unit)
	return value * one.Seconds(), err == nil
}

// Rate reads a bandwidth, which is in bytes a second unless its cell or its heading has a unit. It may be 0.
func (r *Row) Rate(column string) sim.Rate {
	text, ok := r.withPoint(column, false)
	if plain, err := strconv.ParseFloat(text, 64); !ok || err == nil && plain == 0 {
		return 0
	} else if err == nil {
		text = strconv.FormatFloat(plain, 'g', -1, 64) + " " + cmp.Or(r.unit(column), "B/s")
	}
	rate, err := sim.ParseRate(text)
	if err != nil {
		r.rejectCell(column, err.Error(), "write a number, and a unit such as MB/s, GiB/s or Gbit/s in the cell or in the heading")
	}
	return rate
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
