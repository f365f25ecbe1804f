package scenario

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// An Expectation is a reference value for a metric, as an [[expect]] table states it.
type Expectation struct {
	Metric           string
	Value, Tolerance float64
	Source           string
}

// WhereKey describes the one key of an expectation that holds keys of the user's choice.
var WhereKey = settings.Declaration{Name: "expect.1.where", Type: "table", Help: "the values of keys at the points to which it applies; by default all points"}

// readExpectations reads every [[expect]], and returns those that apply to the point. It comes after all other keys have been declared.
func readExpectations(root *settings.Table, p *platform.Platform) (applying []Expectation) {
	declared := slices.Clone(root.Declarations())
	for _, keys := range root.List("expect") {
		e := Expectation{
			Metric: settings.Text("metric", "the name of a metric, such as time_s").Required().Read(keys),
			Source: settings.Text("source", "where the reference value comes from").Read(keys),
		}
		value := settings.Text("value", "the reference: a number in the metric's base unit, or a quantity").Required().Read(keys)
		tolerance := settings.Text("tolerance", `how far off the run may be, as a share of the reference: 0.05 or "5%"`).Required().Read(keys)
		var err error
		if e.Value, err = parseMetric(e.Metric, value); err != nil && keys.Given("value") {
			keys.Reject("value", fmt.Sprintf("cannot be %q: %v", value, err), `write a number in the metric's base unit, or a quantity such as "2.4 us"`)
		}
		digits, percent := strings.CutSuffix(strings.TrimSpace(tolerance), "%")
		if e.Tolerance, err = strconv.ParseFloat(strings.TrimSpace(digits), 64); percent {
			e.Tolerance /= 100
		}
		if (err != nil || !(e.Tolerance >= 0 && e.Tolerance <= 100) || !percent && e.Tolerance > 1) && keys.Given("tolerance") {
			keys.Reject("tolerance", fmt.Sprintf("cannot be %q", tolerance), `write a share from 0 to 1, such as 0.05, or a percentage, such as "5%"`)
		}
		if applies(root, keys.Table("where"), declared, p) {
			applying = append(applying, e)
		}
	}
	return applying
}

// applies reports whether the point has every value that a `where` table names.
func applies(root, where *settings.Table, declared []settings.Declaration, p *platform.Platform) bool {
	all := true
	for _, key := range where.GivenKeys() {
		wanted, _ := where.Peek(key)
		i := slices.IndexFunc(declared, func(d settings.Declaration) bool { return d.Name == key })
		if where.Skip(); i < 0 {
			where.Reject(key, "names no key of this scenario", `name a key in full, as in where = {"workload.size" = "8 B"}`)
			continue
		}
		actual := declared[i].Default
		if written, ok := root.Peek(key); ok {
			actual = written.String()
		} else if p != nil && key == "job.nodes" {
			actual = strconv.Itoa(len(p.Job.Nodes()))
		} else if p != nil && key == "job.ranks" {
			actual = strconv.Itoa(p.Job.Ranks())
		}
		if !setOf(wanted).has(actual) {
			all = false
			where.Unused("on any run, since none has that value", key)
		}
	}
	return all
}

// parseMetric reads a value of a metric: a plain number in its base unit, or a quantity of the kind that its suffix names.
func parseMetric(metric, text string) (float64, error) {
	if number, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
		return number, nil
	}
	switch metric[strings.LastIndex(metric, "_")+1:] {
	case "s":
		t, err := sim.ParseTime(text)
		return t.Seconds(), err
	case "Bps":
		rate, err := sim.ParseRate(text)
		return float64(rate), err
	case "bytes":
		size, err := sim.ParseBytes(text)
		return float64(size), err
	}
	return 0, fmt.Errorf("it is not a number, and %s has no unit", metric)
}
