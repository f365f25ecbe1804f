package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A resolution is what a key that was left open came to in a setting.
type resolution struct {
	*setting
	workloads.Default
	ranking int // the same for settings that are ranked against each other
}

// earlierDefaults are details from which a result that has no record of its defaults still tells them, by kind of workload.
var earlierDefaults = []struct {
	kind, detail string
	workloads.Default
}{
	{"", modelDetail, workloads.Default{Key: modelKey}},
	{"profile-reduction", "tree_hosts", workloads.Default{Key: "workload.tree_hosts"}},
	{"aggregation", "tiers", workloads.Default{Key: "workload.tier", Follows: []string{"workload.strategy", "machine.preset"}}},
	{"collective", "algorithm", workloads.Default{Key: "workload.algorithm", Follows: []string{"workload.op", "machine.preset", "machine.library"}}},
}

func defaultsOf(run workloads.Run, kind string) []workloads.Default {
	all := run.Defaults()
	if all != nil {
		return all
	}
	for _, old := range earlierDefaults {
		// A key that was set, and not swept, is the same in every run and does no harm.
		leftOpen := cmp.Or(run.Param(old.Key), "auto") == "auto"
		if old.Value, _ = workloads.Detail[string](run.Result, old.detail); old.Value != "" && leftOpen && cmp.Or(old.kind, kind) == kind {
			all = append(all, old.Default)
		}
	}
	return all
}

// defaults gives each key once. One that goes by the seed has all its values.
func (s *setting) defaults() (merged []workloads.Default) {
	runs, values := s.seeds, map[string][]string{}
	if runs == nil {
		runs = []workloads.Run{s.Run}
	}
	for _, run := range runs {
		for _, d := range defaultsOf(run, s.kind.Name) {
			if values[d.Key] = append(values[d.Key], d.Value); len(values[d.Key]) == 1 {
				merged = append(merged, d)
			}
		}
	}
	for i, d := range merged {
		merged[i].Value = strings.Join(slices.Compact(slices.Sorted(slices.Values(values[d.Key]))), " or ")
	}
	return merged
}

// resolutions returns a list for each key, in the order of the sweep.
func resolutions(all []*setting, comparisons []comparison) (byKey [][]resolution) {
	var rankings []group
	if allAtLoad(all) { // they have no places, but their latencies are compared
		rankings = groupSettings(all, func(key string) bool { return changesWork(key, all) })
	} else {
		for _, c := range comparisons {
			rankings = append(rankings, c.group)
		}
	}
	rankingOf := map[*setting]int{}
	for i, g := range rankings {
		for _, s := range g.settings {
			rankingOf[s] = i
		}
	}
	var flat []resolution
	for _, s := range all {
		for _, d := range s.defaults() {
			flat = append(flat, resolution{s, d, rankingOf[s]})
		}
	}
	return splitBy(flat, func(r resolution) string { return r.Key })
}

// splitBy groups items in the order of first appearance.
func splitBy[T any, K comparable](items []T, keyOf func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], item)
	}
	return groups
}

// disagreeing returns the members of those groups in which the values differ.
func disagreeing(all []resolution, groupOf func(resolution) string) (found []resolution) {
	for _, g := range splitBy(all, groupOf) {
		if slices.ContainsFunc(g, func(r resolution) bool { return r.Value != g[0].Value }) {
			found = append(found, g...)
		}
	}
	return found
}

func (r resolution) rankedWith() string { return fmt.Sprint(r.ranking) }

func (r resolution) followed() string {
	values := []string{r.kind.Name}
	for _, key := range r.Follows {
		values = append(values, r.Param(key))
	}
	return fmt.Sprintf("%q", values)
}

// An unequalDefault is keys that were left open, and came out differently for the same settings.
type unequalDefault struct {
	Keys []string `json:"keys"`
	// InRanking says that the difference is part of a ranking, though nobody asked for it.
	InRanking bool   `json:"in_ranking"`
	Note      string `json:"note"`
}

// A disagreement is the settings that differ in one key, by its value.
type disagreement struct {
	key            string
	inRanking      bool
	values, labels []string
}

func disagreementIn(all []resolution) (d disagreement, found bool) {
	rows := disagreeing(all, func(r resolution) string { return r.rankedWith() + r.followed() })
	if d.inRanking = rows != nil; rows == nil && !all[0].Scales {
		if rows = disagreeing(all, resolution.followed); rows == nil {
			rows = disagreeing(all, resolution.rankedWith)
		}
	}
	if rows == nil {
		return d, false
	}
	keys := tellingKeys(all)
	for _, same := range splitBy(rows, func(r resolution) string { return r.Value }) {
		var names []string
		for _, alike := range splitBy(same, func(r resolution) string { return r.describe(keys) }) {
			names = append(names, "“"+alike[0].describe(keys)+"”")
		}
		d.values, d.labels = append(d.values, same[0].Value), append(d.labels, someOf(names))
	}
	d.key = all[0].Key
	return d, true
}

// tellingKeys returns few swept keys, from which the value follows.
func tellingKeys(rows []resolution) []string {
	var runs []workloads.Run
	for _, r := range rows {
		runs = append(runs, r.Run)
	}
	keys := varyingKeys(runs)
	for _, key := range slices.Backward(slices.Clone(keys)) {
		fewer := slices.DeleteFunc(slices.Clone(keys), func(other string) bool { return other == key })
		if disagreeing(rows, func(r resolution) string { return r.describe(fewer) }) == nil {
			keys = fewer
		}
	}
	return keys
}

const mostNamed = 4

func someOf(names []string) string {
	if len(names) > mostNamed {
		names = append(names[:mostNamed-1:mostNamed-1], fmt.Sprint(len(names)-mostNamed+1, " more"))
	}
	return inWords(names)
}

func inWords(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return names[0]
}

// unequalDefaults gives one entry to the keys that change together.
func unequalDefaults(all []*setting, comparisons []comparison) (unequal []unequalDefault) {
	var found []disagreement
	for _, ofKey := range resolutions(all, comparisons) {
		if d, ok := disagreementIn(ofKey); ok {
			found = append(found, d)
		}
	}
	for _, together := range splitBy(found, func(d disagreement) string { return fmt.Sprint(d.inRanking, d.labels) }) {
		u, labels := unequalDefault{InRanking: together[0].inRanking}, together[0].labels
		var cases []string
		for i, label := range labels[:min(len(labels), mostNamed)] {
			var values []string
			for _, d := range together {
				values = append(values, d.values[i])
			}
			cases = append(cases, inWords(values)+" with "+label)
		}
		if more := len(labels) - len(cases); more > 0 {
			cases = append(cases, "and "+Count(more, "other value"))
		}
		for _, d := range together {
			u.Keys = append(u.Keys, d.key)
		}
		format := "Note: the runs differ in what was chosen for %s: %s. Set %[1]s to make them alike."
		if u.InRanking {
			format = "Caution: the runs that are compared also differ in what was chosen for %s: %s. That may decide their order. Set %[1]s to compare like with like."
		}
		u.Note = settings.Printable(fmt.Sprintf(format, inWords(u.Keys), strings.Join(cases, "; ")))
		unequal = append(unequal, u)
	}
	return unequal
}

// defaultLines returns the cautions, which stand by a ranking, or else the notes.
func defaultLines(all []*setting, comparisons []comparison, inRanking bool) (lines []string) {
	for _, u := range unequalDefaults(all, comparisons) {
		if u.InRanking == inRanking {
			lines = append(lines, u.Note)
		}
	}
	return lines
}

// UnequalDefaults returns a line for each [workloads.Default] in which the runs differ. The table,
// JSON and report have them already; they are for the commands that rank the runs themselves.
func (of privateStudy) UnequalDefaults() []string {
	s := of.Owner
	if len(s.Outcomes) == 0 {
		return nil
	}
	all := s.settings()
	comparisons := compare(all)
	return append(defaultLines(all, comparisons, true), defaultLines(all, comparisons, false)...)
}
