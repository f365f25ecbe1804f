package scenario

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A valueList is the values of a swept key. Those of a range are worked out on demand, so that a sweep can be counted, and refused, at once.
type valueList []span

// A span is one written value, or one range.
type span struct {
	end int // the number of values up to here
	at  func(i int) settings.Value
}

func (l valueList) len() int {
	if len(l) == 0 {
		return 0
	}
	return l[len(l)-1].end
}

func (l valueList) with(count int, at func(i int) settings.Value) valueList {
	return append(l, span{l.len() + count, at})
}

func (l valueList) at(i int) settings.Value {
	place, _ := slices.BinarySearchFunc(l, i+1, func(s span, end int) int { return cmp.Compare(s.end, end) })
	return l[place].at(i - l[:place].len())
}

func (l valueList) all() iter.Seq[settings.Value] {
	return func(yield func(settings.Value) bool) {
		for i := 0; i < l.len() && yield(l.at(i)); i++ {
		}
	}
}

// A valueSet holds values whatever their spelling.
type valueSet map[string]bool

// setOf returns the values that a condition names: one, a list, or ranges.
func setOf(wanted settings.Value) valueSet {
	choices, isList := wanted.Items()
	if !isList {
		choices = []settings.Value{wanted}
	}
	set := valueSet{meaning(wanted.String()): true} // a list may be one value, such as a shape
	values, _ := expandRanges("", choices)
	for value := range values.all() {
		set[meaning(value.String())] = true
	}
	return set
}

func (s valueSet) has(value string) bool { return s[meaning(value)] }

// meaning is the same for all spellings of a value. Quantities come before words, since letter case tells Gb from GB.
func meaning(text string) string {
	if n, err := sim.ParseCount(text); err == nil {
		return strconv.Itoa(n)
	} else if f, err := strconv.ParseFloat(text, 64); err == nil {
		return fmt.Sprint(f)
	} else if size, err := sim.ParseBytes(text); err == nil {
		return strconv.FormatInt(int64(size), 10)
	} else if t, err := sim.ParseTime(text); err == nil && t == 0 {
		return "0"
	} else if err == nil {
		return fmt.Sprintf("%d ps", t)
	} else if rate, err := sim.ParseRate(text); err == nil {
		return fmt.Sprintf("%g B/s", float64(rate))
	} else if clock, err := sim.ParseFrequency(text); err == nil {
		return fmt.Sprintf("%g Hz", float64(clock))
	}
	return strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(text, "_", "-"))), "-")
}
