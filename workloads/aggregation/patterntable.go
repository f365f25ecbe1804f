package aggregation

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"hpcsim/internal/base/excerpt"
	"hpcsim/internal/input/table"
	"hpcsim/sim/settings"
)

var accessColumns = table.Columns{Required: []string{"rank", "offset", "bytes"}, Exact: []string{"call"}}

// An accessRow is a row of the user's table.
type accessRow struct {
	Chunk
	call, line int
}

// An accessTable has the rows of each rank.
type accessTable struct {
	path     string
	rows     [][]accessRow
	count    int
	numbered bool // by a column of calls
}

func (t *accessTable) problem(line int, message, remedy string) error {
	return settings.Problems{{Origin: settings.Origin{File: t.path, Line: line}, Message: message, Remedy: remedy}}
}

// loadTable fills a layout from a table of accesses.
func (p pattern) loadTable(f *patternFile, l *layout) error {
	t, total := &accessTable{path: p.file, rows: make([][]accessRow, len(l.fileOf))}, 0.0
	err := table.Parse(p.file, f.text, accessColumns, func(row *table.Row) {
		if t.count++; t.count == 1 {
			t.findCalls(row, f.text, l)
		}
		rank := row.Index("rank", len(t.rows), "ranks of the job")
		access := accessRow{Chunk: Chunk{p.offset + row.Size("offset"), row.Size("bytes")}, line: row.Line()}
		if t.numbered {
			access.call = row.Index("call", math.MaxInt32, "numbers that a call may have")
		}
		if t.rows[rank], total = append(t.rows[rank], access), total+float64(access.Size); total > maxTotalBytes {
			row.Reject(fmt.Sprintf("the rows so far hold more than the limit of %g bytes", maxTotalBytes), "use less data")
		}
	})
	switch {
	case t.count == 0 && f.notALog != nil:
		return f.notALog
	case err != nil:
		return err
	case t.count == 0:
		return t.problem(1, "the table holds no accesses", "add a row below its header, such as 0,0,1000")
	}
	counts := make([][]int, len(t.rows))
	if t.numbered {
		if err := t.groupCalls(l, counts); err != nil {
			return err
		}
	}
	return t.fill(l, p, counts)
}

// findCalls decides whether the table numbers its calls. A column of that or a like name may hold something else, such as a function or a time.
func (t *accessTable) findCalls(first *table.Row, text string, l *layout) {
	if slices.Contains(first.Columns(), "call") {
		if t.numbered = mostlyNumbersCalls(text); !t.numbered {
			l.notes = append(l.notes, "the table's column `call` does not hold whole numbers, so each row is a call of its own")
		}
	} else if name, ok := first.Resembling("call"); ok {
		l.notes = append(l.notes, fmt.Sprintf("the table's column `%s` is passed over, so each row is a call of its own; name it `call` if it numbers the calls", excerpt.Of(name)))
	}
}

// mostlyNumbersCalls lets the first rows vote, so that a bad cell among numbers is still an error.
func mostlyNumbersCalls(text string) bool {
	const sample = 64 << 10
	votes := 0
	_ = table.Parse("", text[:min(len(text), sample)], accessColumns, func(row *table.Row) { // faults are left to the full reading
		number, err := strconv.ParseFloat(strings.Replace(row.Text("call"), ",", ".", 1), 64)
		if err == nil && number == math.Trunc(number) && number >= 0 && number < math.MaxInt32 {
			votes++
		} else {
			votes--
		}
	})
	return votes >= 0
}

// groupCalls puts each rank's rows in the order of their calls, and counts those of each. A number is the same
// collective call on all the ranks of a file, so a rank without it makes an empty one.
func (t *accessTable) groupCalls(l *layout, counts [][]int) error {
	numbers, all := make([][]int, len(l.files)), 0
	for i := range l.files {
		file := &l.files[i]
		for _, rank := range file.ranks {
			slices.SortStableFunc(t.rows[rank], func(a, b accessRow) int { return cmp.Or(cmp.Compare(a.call, b.call), cmp.Compare(a.Offset, b.Offset)) })
			for _, row := range t.rows[rank] {
				numbers[i] = append(numbers[i], row.call)
			}
		}
		slices.Sort(numbers[i])
		numbers[i] = slices.Compact(numbers[i])
		file.calls, all = len(numbers[i]), all+len(numbers[i])*len(file.ranks)
	}
	if all > maxChunks {
		return t.problem(1, fmt.Sprintf("every rank takes part in each numbered call of its file, which makes %d calls; the limit is %d", all, maxChunks),
			"give the same number to the calls that ranks make together, or remove the column `call`")
	}
	if len(l.files) < len(t.rows) && t.count > 1 && t.count == len(slices.Concat(numbers...)) {
		l.notes = append(l.notes, "no two rows have the same number in the column `call`, so no two ranks' data share a collective call; remove the column if it only counts the rows")
	}
	for rank, rows := range t.rows {
		inFile := numbers[l.fileOf[rank]]
		counts[rank] = make([]int, len(inFile))
		for _, row := range rows {
			place, _ := slices.BinarySearch(inFile, row.call)
			counts[rank][place]++
		}
	}
	return nil
}

func (t *accessTable) fill(l *layout, p pattern, counts [][]int) error {
	chunks := make([][]Chunk, len(t.rows))
	for rank, rows := range t.rows {
		for _, row := range rows {
			chunks[rank] = append(chunks[rank], row.Chunk)
		}
		if file := &l.files[l.fileOf[rank]]; !t.numbered {
			file.calls = max(file.calls, len(rows))
		}
	}
	l.accesses = func(rank int) ([]Chunk, []int) { return chunks[rank], counts[rank] }
	for i := range l.files {
		file := &l.files[i]
		var overlap *overlapError
		if errors.As(l.coverFile(file, p.offset), &overlap) {
			a, b := t.rows[file.ranks[overlap.ranks[0]]][overlap.places[0]].line, t.rows[file.ranks[overlap.ranks[1]]][overlap.places[1]].line
			return t.problem(max(a, b), fmt.Sprintf("the rows on lines %d and %d overlap from offset %d on", min(a, b), max(a, b), overlap.offset-p.offset),
				"change the offset or the bytes of one of them; holes are allowed, overlaps are not")
		}
	}
	return nil
}
