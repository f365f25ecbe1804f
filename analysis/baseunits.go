package analysis

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"hpcsim/internal/input/table"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A baseUnit reads quantities of one kind. Its suffix is that of the metrics.
type baseUnit struct {
	suffix string
	parse  func(string) (float64, error)
}

var baseUnits = []baseUnit{
	{"_bytes", func(text string) (float64, error) { v, err := sim.ParseBytes(text); return float64(v), err }},
	{"_s", func(text string) (float64, error) { v, err := sim.ParseTime(text); return v.Seconds(), err }},
	{"_Bps", func(text string) (float64, error) {
		v, err := sim.ParseRate(text)
		if v == sim.Unlimited {
			return math.Inf(1), err
		}
		return float64(v), err
	}},
	{"_Hz", func(text string) (float64, error) { v, err := sim.ParseFrequency(text); return float64(v), err }},
	{"_W", func(text string) (float64, error) { v, err := sim.ParsePower(text); return float64(v), err }},
}

var withUnit = regexp.MustCompile(`^\s*\.?\d.*\pL\s*$`)

// cell is empty for a word such as auto.
func (u baseUnit) cell(text string) string {
	value, err := u.parse(text)
	if err != nil {
		value, err = strconv.ParseFloat(text, 64)
	}
	switch {
	case err != nil:
		return ""
	case math.IsInf(value, 1):
		return "inf"
	}
	return table.Number(value)
}

// paramColumns are those of the swept keys in a CSV. A key with quantities has a second one, in base units.
type paramColumns map[string]baseUnit

func (s *Study) paramColumns() paramColumns {
	columns := paramColumns{}
	for _, o := range s.Outcomes {
		for _, p := range o.Params {
			text := p.Value.String()
			if _, known := columns[p.Key]; known || !withUnit.MatchString(text) {
				continue
			}
			if i := slices.IndexFunc(baseUnits, func(u baseUnit) bool { _, err := u.parse(text); return err == nil }); i >= 0 {
				columns[p.Key] = baseUnits[i]
			}
		}
	}
	return columns
}

func (c paramColumns) header(params []workloads.Param) (cells []string) {
	for _, p := range params {
		cells = append(cells, table.Text(p.Key))
		if unit, has := c[p.Key]; has {
			cells = append(cells, table.Text(p.Key+unit.suffix))
		}
	}
	return cells
}

func (c paramColumns) row(params []workloads.Param) (cells []string) {
	for _, p := range params {
		cells = append(cells, table.Text(p.Value.String()))
		if unit, has := c[p.Key]; has {
			cells = append(cells, unit.cell(p.Value.String()))
		}
	}
	return cells
}
