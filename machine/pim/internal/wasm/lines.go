package wasm

import (
	"cmp"
	"debug/dwarf"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// A Line is a place in the source. Its Number is 0 if that is not known.
type Line struct {
	File   string
	Number int
}

func (l Line) String() string {
	if l.Number == 0 {
		return l.File
	}
	return l.File + ":" + strconv.Itoa(l.Number)
}

// Lines gives the line of each instruction.
type Lines []lineStart

type lineStart struct {
	Line
	at uint64
}

// At returns the line of the instruction at an address.
func (l Lines) At(address uint32) Line {
	if i := sort.Search(len(l), func(i int) bool { return l[i].at > uint64(address) }); i > 0 {
		return l[i-1].Line
	}
	return Line{}
}

// Lines returns as much of the table of lines as can be read. A program runs without it.
func (m *Module) Lines() (lines Lines) {
	defer func() {
		_ = recover() // debug/dwarf is not hardened against damaged files
		// Where one function ends and the next begins, the beginning holds.
		slices.SortStableFunc(lines, func(a, b lineStart) int {
			return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(min(a.Number, 1), min(b.Number, 1)))
		})
	}()
	section := func(name string) []byte { return m.debug[".debug_"+name] }
	data, err := dwarf.New(section("abbrev"), nil, nil, section("info"), section("line"), nil, section("ranges"), section("str"))
	if err != nil {
		return nil
	}
	const mostUnits, mostLines = 1 << 12, 1 << 21
	units := data.Reader()
	for range mostUnits {
		unit, err := units.Next()
		if unit == nil || err != nil {
			break
		}
		units.SkipChildren()
		folder, _ := unit.Val(dwarf.AttrCompDir).(string)
		table, _ := data.LineReader(unit)
		for row := (dwarf.LineEntry{}); table != nil && len(lines) < mostLines && table.Next(&row) == nil; {
			if row.EndSequence {
				lines = append(lines, lineStart{at: row.Address})
			} else if row.Line > 0 && row.File != nil { // code that several lines share stays with the one before
				lines = append(lines, lineStart{Line{path.Clean(strings.TrimPrefix(row.File.Name, folder+"/")), row.Line}, row.Address})
			}
		}
	}
	return lines
}
