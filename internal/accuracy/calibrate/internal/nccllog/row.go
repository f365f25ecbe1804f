package nccllog

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Row is one size of a run. Its time is that of the call out of place.
type Row struct {
	Line int
	// Size is that of the whole vector, and Block that for each rank or pair.
	Size, Block int64
	Seconds     float64

	algorithmRate, busRate  float64 // in GB/s
	reduces, hasRoot        bool
	checked, checkedInPlace bool
}

var (
	rowStart     = regexp.MustCompile(`(?:^|[^\w.])(\d{1,15})\s+(\d{1,15})\s+(u?int(?:8|32|64)?|char|half|float|double|bfloat16|fp?8_?e\dm\d)\b`)
	elementBytes = map[string]int64{"half": 2, "bfloat16": 2, "int": 4, "uint": 4, "int32": 4, "uint32": 4, "float": 4, "int64": 8, "uint64": 8, "double": 8}
	reductions   = []string{"sum", "prod", "max", "min", "avg", "mulsum"}
)

// A partialRow has its sizes, and the cells after its type that have come so far.
type partialRow struct {
	Row
	begun bool
	cells []string
}

func (p *parser) dropPartial() {
	if p.partial.begun {
		p.Broken = append(p.Broken, p.partial.Line)
	}
	p.partial = partialRow{}
}

func isCell(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil || text == "N/A"
}

// readCells takes a line for the start of a row, or for more of one. A row is printed in pieces, between which other lines may come.
func (p *parser) readCells(index int, line string) {
	row := &p.partial
	var cells []string
	if at := rowStart.FindStringSubmatchIndex(line); at != nil {
		p.dropPartial()
		row.Size, _ = strconv.ParseInt(line[at[2]:at[3]], 10, 64)
		row.Block, _ = strconv.ParseInt(line[at[4]:at[5]], 10, 64)
		row.Line, row.Block, row.begun = index, row.Block*max(elementBytes[line[at[6]:at[7]]], 1), true
		if cells = strings.Fields(line[at[1]:]); len(cells) > 0 && !isCell(cells[0]) { // the reduction may also be "none", or blank
			row.reduces, cells = slices.Contains(reductions, cells[0]), cells[1:]
		}
	} else if cells = strings.Fields(line); !row.begun || !isCell(cells[0]) || len(cells) > 1 && !isCell(cells[1]) {
		return
	}
	if end := slices.IndexFunc(cells, func(cell string) bool { return !isCell(cell) }); end >= 0 {
		cells = cells[:end]
	}
	names := p.numbered()
	if row.cells = append(row.cells, cells...); len(row.cells) < len(names) {
		return
	} else if !p.complete(&row.Row, names, row.cells) {
		p.dropPartial()
		return
	}
	p.Rows, p.partial = append(p.Rows, row.Row), partialRow{}
}

// numbered returns the columns that follow the type and the reduction, as far as the last check.
func (r *Run) numbered() []string {
	names := r.columns[3:]
	if names[0] == "redop" || names[0] == "op" {
		names = names[1:]
	}
	for end := len(names); end > 0; end-- {
		if isCheck(names[end-1]) || names[end-1] == "busbw" {
			return names[:end]
		}
	}
	return names
}

func isCheck(column string) bool { return column == "#wrong" || column == "error" || column == "res" }

// complete fills a row from its cells, and reports whether they agree with each other.
func (r *Run) complete(row *Row, names, cells []string) bool {
	number := func(name string) (value float64) {
		if i := slices.Index(names, name); i >= 0 {
			value, _ = strconv.ParseFloat(cells[i], 64)
		}
		return value
	}
	unit := 1e-6
	if r.columns[0] == "bytes" { // the first version
		unit = 1e-3
	}
	row.Seconds, row.algorithmRate, row.busRate = (number("time")+number("cputime"))*unit, number("algbw"), number("busbw")
	row.hasRoot = slices.Contains(names, "root") && number("root") >= 0
	// Old versions leave a rank's own block out of algbw, which may halve it. A cell that was cut in two is further off.
	const rounding, slack = 0.011, 1.1
	rate := float64(row.Size) / row.Seconds / 1e9
	if row.Size > 0 && !(row.Seconds > 0 && !math.IsInf(row.Seconds, 0) && row.algorithmRate <= slack*rate+rounding && row.algorithmRate >= rate/2/slack-rounding) {
		return false
	}
	first := slices.IndexFunc(names, isCheck)
	for i, name := range names {
		if i == first {
			row.checked = cells[i] != "N/A"
		} else if isCheck(name) {
			row.checkedInPlace = cells[i] != "N/A"
		}
		if wrong, _ := strconv.ParseFloat(cells[i], 64); name == "#wrong" && wrong > 0 {
			r.Unusable = failedCheck
		}
	}
	return true
}
