package analysis

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"hpcsim/sim"
)

// Count writes a number of things, as in "1 node" and "8,192 ranks".
func Count(n int, thing string) string {
	if n != 1 && thing != "" {
		thing += "s"
	}
	return strings.TrimSpace(message.NewPrinter(language.English).Sprintf("%d %s", n, thing))
}

type unit struct {
	name string
	size float64
}

var unitsBySuffix = map[string][]unit{
	"s":     {{"ps", 1e-12}, {"ns", 1e-9}, {"µs", 1e-6}, {"ms", 1e-3}, {"s", 1}},
	"Bps":   {{"B/s", 1}, {"kB/s", 1e3}, {"MB/s", 1e6}, {"GB/s", 1e9}, {"TB/s", 1e12}},
	"J":     {{"µJ", 1e-6}, {"mJ", 1e-3}, {"J", 1}, {"kJ", 1e3}},
	"bytes": {{"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12}},
}

func unitFor(units []unit, value float64) unit {
	chosen := units[0]
	for _, u := range units {
		if value >= u.size || value == 0 && u.size <= 1 {
			chosen = u
		}
	}
	return chosen
}

// decimalsFor returns how many decimals give a value three significant digits.
func decimalsFor(value float64) int {
	if value <= 0 {
		return 0
	}
	return max(0, 2-int(math.Floor(math.Log10(value))))
}

// numberFormat returns how to write a metric's column. The unit goes in the
// header, unless the values are so far apart that each needs its own.
func numberFormat(metric string, values []float64) (headerUnit string, format func(float64) string) {
	const widestSharedRange = 500
	least, most, whole := math.Inf(1), 0.0, true
	for _, v := range values {
		if most, whole = max(most, v), whole && v == math.Trunc(v); v > 0 {
			least = min(least, v)
		}
	}
	least = min(least, most)
	suffix := metric[strings.LastIndex(metric, "_")+1:]
	switch units := unitsBySuffix[suffix]; {
	case suffix == "share":
		return "", percent
	case suffix == "load":
		return "", func(v float64) string { return fmt.Sprintf("%.*f", max(decimalsFor(least)-1, 3), v) }
	case suffix == "slowdown":
		return "", func(v float64) string { return fmt.Sprintf("%.2f", v) }
	case units == nil && whole:
		return "", func(v float64) string { return Count(int(v), "") }
	case units == nil:
		return "", func(v float64) string { return fmt.Sprintf("%.*f", decimalsFor(least), v) }
	case most > least*widestSharedRange:
		return "", func(v float64) string {
			u := unitFor(units, v)
			return fmt.Sprintf("%.*f %s", decimalsFor(v/u.size), v/u.size, u.name)
		}
	default:
		u := unitFor(units, least)
		decimals := max(decimalsFor(least/u.size), min(decimalsFor(most/u.size/10), 1))
		return u.name, func(v float64) string { return fmt.Sprintf("%.*f", decimals, v/u.size) }
	}
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// Quantity writes one value of a metric with its unit.
func Quantity(metric string, value float64) string { return inDigits(4, metric, value) }

func roughly(metric string, value float64) string { return inDigits(2, metric, value) }

func inDigits(digits int, metric string, value float64) string {
	units := unitsBySuffix[metric[strings.LastIndex(metric, "_")+1:]]
	if units == nil {
		return fmt.Sprintf("%.6g", value)
	}
	// Rounding comes first, since it may reach the next unit.
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.*g", digits, value), 64)
	u := unitFor(units, math.Abs(rounded))
	return fmt.Sprintf("%.10g %s", rounded/u.size, u.name)
}

// numberOf reads a swept value that is a number or a quantity, in its base unit.
func numberOf(text string) (float64, bool) {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return number, !math.IsNaN(number) && !math.IsInf(number, 0)
	} else if text == "" || text[0] < '0' || text[0] > '9' {
		return 0, false
	} else if size, err := sim.ParseBytes(text); err == nil {
		return float64(size), true
	} else if time, err := sim.ParseTime(text); err == nil {
		return time.Seconds(), true
	} else if rate, err := sim.ParseRate(text); err == nil {
		return float64(rate), true
	}
	frequency, err := sim.ParseFrequency(text)
	return float64(frequency), err == nil
}
