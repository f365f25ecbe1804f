package kernels

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"hpcsim/internal/input/textfile"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

func readMatrixMarket(path string) (*sparseMatrix, error) {
	text, err := textfile.Read(path, 2*sim.GiB)
	if err != nil {
		return nil, err
	}
	return parseMatrixMarket(path, text)
}

// A marketFile is a Matrix Market file while it is read.
type marketFile struct {
	origin                  settings.Origin
	format, field, symmetry string
	rows, cols, promised    int
	sizeOrigin              settings.Origin
	seen                    int
	entries                 []entry
	// The array format has no indices; it goes down each column in turn.
	nextRow, nextCol int
}

func (f *marketFile) problem(remedy, format string, args ...any) error {
	return settings.Problems{{Origin: f.origin, Message: fmt.Sprintf(format, args...), Remedy: remedy}}
}

func parseMatrixMarket(path, text string) (*sparseMatrix, error) {
	// A file without the banner is taken for the commonest kind, as PrIM's own inputs have none.
	f := &marketFile{origin: settings.Origin{File: path}, format: "coordinate", symmetry: "general"}
	for line := range strings.Lines(text) {
		f.origin.Line, f.origin.Text = f.origin.Line+1, strings.TrimSpace(line)
		var err error
		switch fields := strings.Fields(line); {
		case len(fields) == 0:
		case strings.EqualFold(strings.TrimLeft(fields[0], "%"), "MatrixMarket") && f.rows == 0:
			err = f.readBanner(strings.Fields(strings.ToLower(line)))
		case fields[0][0] == '%':
		case f.rows == 0:
			err = f.readSize(fields)
		default:
			err = f.readEntry(fields)
		}
		if err != nil {
			return nil, err
		}
	}
	if f.rows == 0 {
		f.origin = settings.Origin{File: path, Line: 1}
		return nil, f.problem("after the banner, give the rows, the columns and the number of entries", "the matrix has no line with its size")
	} else if f.origin = f.sizeOrigin; f.seen < f.promised {
		return nil, f.problem("check that the file is complete, or correct this line", "the size promises %d entries, and the file has %d", f.promised, f.seen)
	}
	return newSparseMatrix(f.rows, f.cols, f.entries), nil
}

func (f *marketFile) readBanner(words []string) error {
	if len(words) != 5 || words[1] != "matrix" ||
		!slices.Contains([]string{"coordinate", "array"}, words[2]) ||
		!slices.Contains([]string{"real", "double", "integer", "pattern"}, words[3]) ||
		!slices.Contains([]string{"general", "symmetric", "skew-symmetric"}, words[4]) ||
		words[2] == "array" && words[3] == "pattern" {
		return f.problem("use a matrix that is coordinate or array; real, integer or pattern; and general, symmetric or skew-symmetric", "this kind of Matrix Market file cannot be used")
	}
	f.format, f.field, f.symmetry = words[2], words[3], words[4]
	return nil
}

func (f *marketFile) readSize(fields []string) error {
	sizes, wanted := make([]int, 3), "the rows, the columns and the number of entries"
	if f.format == "array" {
		sizes, wanted = sizes[:2], "the rows and the columns"
	}
	for i := range sizes {
		var err error
		if len(fields) == len(sizes) {
			sizes[i], err = strconv.Atoi(fields[i])
		}
		if len(fields) != len(sizes) || err != nil || sizes[i] < 0 || i < 2 && sizes[i] == 0 {
			return f.problem("give "+wanted+" as whole numbers, and begin comments with %", "this is not the size of a matrix")
		}
	}
	f.rows, f.cols, f.sizeOrigin = sizes[0], sizes[1], f.origin
	const longestSide = 1 << 26
	if max(f.rows, f.cols) > longestSide {
		return f.problem("use a smaller matrix", "a side may be at most %d", longestSide)
	} else if f.symmetry != "general" && f.rows != f.cols {
		return f.problem("correct the size, or call it general", "a %s matrix cannot be %d × %d", f.symmetry, f.rows, f.cols)
	}
	if f.nextRow = f.topOf(0); f.format == "coordinate" {
		f.promised = sizes[2]
	} else if f.promised = f.rows * f.cols; f.symmetry != "general" {
		f.promised = (f.rows - f.nextRow) * (f.rows - f.nextRow + 1) / 2
	}
	if f.promised > maxNonZeros {
		return f.problem("use a smaller matrix", "the matrix has %d entries, and the limit is %d", f.promised, maxNonZeros)
	}
	return nil
}

// topOf returns the first row of a column that the array format stores.
func (f *marketFile) topOf(col int) int {
	return map[string]int{"symmetric": col, "skew-symmetric": col + 1}[f.symmetry]
}

func (f *marketFile) readEntry(fields []string) error {
	if f.seen++; f.seen > f.promised {
		return f.problem(fmt.Sprintf("correct the size on line %d", f.sizeOrigin.Line), "there are more than the %d entries that the size promises", f.promised)
	}
	row, col := f.nextRow, f.nextCol
	if f.format == "array" {
		if f.nextRow++; f.nextRow == f.rows {
			f.nextRow, f.nextCol = f.topOf(col+1), col+1
		}
	} else {
		var rowErr, colErr error
		row, rowErr = strconv.Atoi(fields[0])
		col, colErr = strconv.Atoi(fields[min(1, len(fields)-1)])
		if len(fields) < 2 || rowErr != nil || colErr != nil || row < 1 || row > f.rows || col < 1 || col > f.cols {
			return f.problem(fmt.Sprintf("begin it with a row from 1 to %d and a column from 1 to %d", f.rows, f.cols), "this entry has no place in the matrix")
		}
		row, col, fields = row-1, col-1, fields[2:]
	}
	value, err := 1.0, error(nil)
	if len(fields) == 1 {
		value, err = strconv.ParseFloat(strings.Replace(strings.ToLower(fields[0]), "d", "e", 1), 32) // Fortran writes 1D3
	}
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) || len(fields) > 1 || len(fields) == 0 && f.field != "pattern" && f.field != "" {
		return f.problem("give one number that a 32-bit float can hold, with a decimal point", "this entry has no usable value")
	}
	if f.format == "array" && value == 0 {
		return nil
	}
	f.entries = append(f.entries, entry{uint32(row), uint32(col), float32(value)})
	if f.symmetry == "skew-symmetric" {
		value = -value
	}
	if f.symmetry != "general" && row != col {
		f.entries = append(f.entries, entry{uint32(col), uint32(row), float32(value)})
	}
	return nil
}
