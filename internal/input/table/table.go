// Package table reads the tables of numbers that users hand us, as spreadsheets
// save them: commas, semicolons or tabs; a title above the header; blank rows;
// columns in any order and letter case.
package table

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"hpcsim/internal/input/textfile"
	"hpcsim/sim"
)

const (
	maxFileSize   = 512 * sim.MiB
	maxTitleLines = 50
	maxProblems   = 10
)

// Columns names what a table holds.
type Columns struct {
	Required, Optional []string
	// OneOf, if not nil, has names of which the header needs one. Every column can then be read.
	OneOf []string
	// Akin has, for an optional column, words that suggest that another column was meant as it.
	Akin map[string][]string
}

var unitMarks = strings.NewReplacer("(", " ", ")", "", "[", " ", "]", "", "B/s", "Bps", "b/s", "bps")

// WithoutBrackets makes a heading such as "Bandwidth (MB/s)" into "Bandwidth  MBps".
func WithoutBrackets(heading string) string { return strings.TrimSpace(unitMarks.Replace(heading)) }

func (c Columns) all() []string { return slices.Concat(c.Required, c.Optional) }

// Read calls visit for each row of a file. Faults in the content are returned as [settings.Problems].
func Read(path string, columns Columns, visit func(*Row)) error {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return err
	}
	return Parse(path, text, columns, visit)
}

// Parse is Read for a file whose text has been read.
func Parse(path, text string, columns Columns, visit func(*Row)) error {
	header, found := findHeader(text, columns)
	row := &Row{path: path, line: header.line, fields: header.names, written: header.written, separator: header.separator}
	if !found && columns.OneOf != nil {
		row.Reject("the table has no header that names one of the columns "+strings.Join(columns.OneOf, ", "), "begin it with a line that names its columns")
		return row.problems
	} else if !found {
		row.Reject("the table has no header that names the columns "+strings.Join(columns.Required, ", "),
			"begin it with the line "+strings.Join(columns.all(), ","))
		return row.problems
	}
	if row.bind(columns); len(row.problems) > 0 {
		return row.problems
	}
	records := newReader(withoutComments(header.rest), header.separator)
	for len(row.problems) < maxProblems {
		fields, err := records.Read()
		if err == io.EOF {
			break
		}
		var syntax *csv.ParseError
		if errors.As(err, &syntax) {
			row.line, row.fields = header.line+syntax.StartLine, fields
			row.Reject("the row is not valid CSV: "+syntax.Err.Error(), "close or remove its quotes")
			break
		}
		line, _ := records.FieldPos(0)
		row.line, row.fields = header.line+line, fields
		if row.holdsData(header.names) {
			visit(row)
		}
	}
	return row.finish()
}

// spreadsheetError matches cells such as #REF! and ####, which are bad data and not comments.
var spreadsheetError = regexp.MustCompile(`^#([A-Z][A-Z/0]*[!?]?|#+)([,;\t|]|$)`)

// withoutComments empties the lines that start with #, which keeps the numbers of the others.
func withoutComments(text string) string {
	if !strings.Contains(text, "#") {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "#") && (!spreadsheetError.MatchString(line) || !strings.ContainsAny(line, ",;\t|!?/")) {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

type header struct {
	line      int
	separator rune
	names     []string
	rest      string
	written   []string
}

// findHeader returns the first line that names all the required columns, or else the one that names most.
func findHeader(text string, columns Columns) (best header, found bool) {
	best, mostNamed := header{line: 1, separator: ','}, 0
	for number, titles := 1, 0; titles < maxTitleLines && text != ""; number++ {
		var line string
		if line, text, _ = strings.Cut(text, "\n"); isBlank(line) {
			continue
		}
		titles++
		for _, separator := range ",;\t|" {
			names, _ := newReader(strings.TrimPrefix(line, "#"), separator).Read()
			written, named := slices.Clone(names), 0
			for i := range names {
				names[i] = strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(WithoutBrackets(names[i])), "-", " ")), "_")
			}
			for _, name := range columns.Required {
				if slices.Contains(names, name) {
					named++
				}
			}
			if named > mostNamed {
				best, mostNamed = header{number, separator, names, text, written}, named
			}
			if columns.OneOf != nil {
				if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(columns.OneOf, name) }) {
					return header{number, separator, names, text, written}, true
				}
			} else if named == len(columns.Required) {
				return best, true
			}
		}
	}
	return best, false
}
