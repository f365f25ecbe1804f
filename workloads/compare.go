package workloads

import (
	"cmp"
	"slices"
	"strings"

	"hpcsim/sim/settings"
)

// A Run is a result with the settings that tell it from the others of a sweep.
type Run struct {
	Params []Param
	*Result
}

// A Param is the value of a swept key.
type Param struct {
	Key   string
	Value settings.Value
}

// Name returns the last part of the key, or all of it for a fault or another job, where that part alone would mislead.
func (p Param) Name() string {
	if strings.HasPrefix(p.Key, "fault.") || strings.HasPrefix(p.Key, "other_job.") {
		return p.Key
	}
	return p.Key[strings.LastIndex(p.Key, ".")+1:]
}

// Param returns the value of a swept key, or "".
func (r Run) Param(key string) string {
	for _, p := range r.Params {
		if p.Key == key {
			return p.Value.String()
		}
	}
	return ""
}

// Varies reports whether some of the runs differ in a key.
func Varies(runs []Run, key string) bool {
	return slices.ContainsFunc(runs, func(r Run) bool { return r.Param(key) != runs[0].Param(key) })
}

// Extremes returns the fastest and the slowest of some runs.
func Extremes(runs []Run) (fastest, slowest Run) {
	byTime := func(a, b Run) int { return cmp.Compare(a.Seconds(), b.Seconds()) }
	return slices.MinFunc(runs, byTime), slices.MaxFunc(runs, byTime)
}

// Tied reports whether a time is within 1% of a better one.
func Tied(better, worse float64) bool { return worse <= better*1.01 }

// A Group is runs that agree in some keys. Its label gives those, as in "aggregators = 8".
type Group struct {
	Label string
	Runs  []Run
}

// GroupBy groups the runs of one sweep by the chosen keys, in the order of first appearance.
func GroupBy(runs []Run, chosen func(key string) bool) (groups []Group) {
	var columns []int
	for _, run := range runs[:min(len(runs), 1)] {
		for i, p := range run.Params {
			if chosen(p.Key) {
				columns = append(columns, i)
			}
		}
	}
	index := map[string]int{}
	for _, run := range runs {
		parts := make([]string, len(columns))
		for i, column := range columns {
			parts[i] = run.Params[column].Name() + " = " + run.Params[column].Value.String()
		}
		label := strings.Join(parts, ", ")
		if _, seen := index[label]; !seen {
			index[label], groups = len(groups), append(groups, Group{Label: label})
		}
		groups[index[label]].Runs = append(groups[index[label]].Runs, run)
	}
	return groups
}
