package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hpcsim/internal/textfile"
)

// ReadColumn returns the numbers of a file that has one on each line, or of one column of a table.
// Wanted is that column's name or its number from 1, or "" if the file leaves no doubt. Key is the
// setting that gives it, for messages.
func ReadColumn(path, wanted, key string) ([]float64, error) {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	return parseColumn(path, text, wanted, key)
}

// A looseTable is one whose columns are not known beforehand, and which may have no header.
type looseTable struct {
	Row
	lines     []string
	firstData int
	header    []string
	// lastRow stands for the shape of the data.
	lastRow []string
}

func parseColumn(path, text, wanted, key string) ([]float64, error) {
	t := &looseTable{Row: Row{path: path, line: 1}, lines: strings.Split(withoutComments(text), "\n")}
	for len(t.lines) > 0 && isBlank(t.lines[len(t.lines)-1]) {
		t.lines = t.lines[:len(t.lines)-1]
	}
	if t.findShape(); t.firstData >= len(t.lines) {
		t.Reject("the file has no numbers", "write one number on each line")
		return nil, t.problems
	}
	var values []float64
	if t.line, t.fields = t.firstData+1, t.split(t.lines[t.firstData]); t.firstData == len(t.lines)-1 && t.header == nil && wanted == "" {
		for i, cell := range t.fields { // the only row is the series
			if t.position = map[string]int{"value": i}; cell != "" || i < len(t.fields)-1 {
				values = append(values, t.Number("value"))
			}
		}
		return values, t.problems.Err()
	}
	name, index := t.choose(wanted, key)
	t.position = map[string]int{name: index}
	for i := t.firstData; i < len(t.lines) && len(t.problems) < maxProblems && index >= 0; i++ {
		if t.line, t.fields = i+1, t.split(t.lines[i]); isBlank(t.lines[i]) || t.header != nil && slices.Equal(t.fields, t.header) {
			continue
		} else if len(t.fields) != len(t.lastRow) {
			t.Reject(fmt.Sprintf("the row has %d cells, and the last row %d", len(t.fields), len(t.lastRow)), "give every row the same cells, and write decimals with a point")
		} else {
			values = append(values, t.Number(name))
		}
	}
	return values, t.problems.Err()
}

func isBlank(line string) bool { return strings.Trim(line, " \t,;|\u00a0") == "" }

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	return err == nil
}

var (
	word         = regexp.MustCompile(`^[^\d+.#-]`)
	missingValue = regexp.MustCompile(`(?i)^(nan|na|n/a|null|none|inf|infinity|\?)$`)
)

func isWord(cell string) bool { return word.MatchString(cell) && !missingValue.MatchString(cell) }

// findShape finds the separator from the last line, and where the titles and the header end.
func (t *looseTable) findShape() {
	if len(t.lines) == 0 {
		return
	}
	last := strings.TrimSpace(t.lines[len(t.lines)-1])
	t.separator = '\t'
	if i := slices.IndexFunc([]rune("\t;|, "), func(r rune) bool { return strings.ContainsRune(last, r) }); i >= 0 {
		t.separator = rune("\t;|, "[i])
	}
	t.lastRow = t.split(last)
	var above []string
	for ; t.firstData < len(t.lines); t.firstData++ {
		if line := t.lines[t.firstData]; isBlank(line) {
			continue
		} else if cells := t.split(line); t.isHeading(cells) {
			above = cells
		} else {
			break
		}
	}
	data := t.lines[t.firstData:]
	lacksComma := func(line string) bool { return !isBlank(line) && !strings.Contains(line, ",") }
	if t.separator == ',' && decimalComma.MatchString(last) && (len(above) == 1 && !strings.Contains(above[0], " ") || slices.ContainsFunc(data, lacksComma)) {
		t.separator, t.lastRow = '\t', []string{last}
	}
	showsDecimalComma := func(line string) bool {
		line = strings.Trim(line, `+-" `)
		return decimalComma.MatchString(line) && !likeGrouping.MatchString(line)
	}
	if len(t.lastRow) == 1 && slices.ContainsFunc(data, showsDecimalComma) {
		t.separator = ';' // under which 1,000 is one
	}
	if len(above) == len(t.lastRow) {
		t.header = above
	}
}

// isHeading reports whether a line has words where the data has numbers.
func (t *looseTable) isHeading(cells []string) bool {
	if len(cells) != len(t.lastRow) || !slices.ContainsFunc(t.lastRow, isNumber) {
		return isWord(cells[0]) && (len(cells) != len(t.lastRow) || !slices.ContainsFunc(cells, isNumber))
	}
	for i, cell := range cells {
		// pandas leaves the first cell of its header empty.
		if isNumber(t.lastRow[i]) && (isWord(cell) || i == 0 && cell == "") {
			return true
		}
	}
	return false
}

func (t *looseTable) split(line string) (cells []string) {
	if line = strings.TrimRight(line, " "); t.separator == ' ' && !isBlank(line) {
		return strings.Fields(line)
	} else if !strings.Contains(line, `"`) {
		cells = strings.Split(line, string(t.separator))
	} else if cells, _ = newReader(line, t.separator).Read(); len(cells) == 0 {
		cells = []string{line}
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for t.lastRow != nil && len(cells) > len(t.lastRow) && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

var counterName = regexp.MustCompile(`(?i)^(|i|n|t|id|index|row|step|sample|time|timestamp|date|datetime|(t|time)[ _(\[].*)$`)

// choose returns the column to read, or -1 after noting a problem.
func (t *looseTable) choose(wanted, key string) (name string, index int) {
	var candidates []int
	number, _ := strconv.Atoi(wanted)
	for i, cell := range t.lastRow {
		named := t.header != nil && strings.EqualFold(t.header[i], strings.TrimSpace(wanted))
		if wanted != "" && (named || number == i+1) || wanted == "" && (len(t.lastRow) == 1 || isNumber(cell) && (t.header == nil || !counterName.MatchString(t.header[i]))) {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) == 1 && t.header != nil && t.header[candidates[0]] != "" {
		return t.header[candidates[0]], candidates[0]
	} else if len(candidates) == 1 {
		return "value", candidates[0]
	}
	remedy := fmt.Sprintf("set %s to a number from 1 to %d", key, len(t.lastRow))
	if t.header != nil {
		remedy += ", or to one of " + strings.Join(t.header, ", ")
	} else if t.separator == ',' && len(t.lastRow) == 2 {
		remedy += "; if the commas mark decimals, add a first line with the word value"
	}
	if wanted == "" {
		t.Reject(fmt.Sprintf("the file has %d columns, and it is not clear which to read", len(t.lastRow)), remedy)
	} else {
		t.Reject(fmt.Sprintf("%q is not one column of the file", wanted), remedy)
	}
	return "", -1
}
