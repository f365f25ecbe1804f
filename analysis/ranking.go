package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcsim/workloads"
)

// sizeKeys change the work of any workload.
var sizeKeys = []string{"name", "job.nodes", "job.ranks", "job.ranks_per_node", "workload.kind"}

func byTime(a, b workloads.Run) int { return cmp.Compare(a.Seconds(), b.Seconds()) }

func (s *Study) succeeded() (runs []workloads.Run, kinds map[*workloads.Result]workloads.Kind) {
	kinds = map[*workloads.Result]workloads.Kind{}
	for _, o := range s.Outcomes {
		if o.Result != nil {
			runs, kinds[o.Result] = append(runs, o.Run), o.Kind
		}
	}
	return runs, kinds
}

func runsOf(settings []*setting) (runs []workloads.Run) {
	for _, s := range settings {
		runs = append(runs, s.Run)
	}
	return runs
}

// A group is settings that agree in some keys.
type group struct {
	label    string
	settings []*setting
}

func groupSettings(all []*setting, chosen func(key string) bool) (groups []group) {
	byResult := map[*workloads.Result]*setting{}
	for _, s := range all {
		byResult[s.Result] = s
	}
	for _, runs := range workloads.GroupBy(runsOf(all), chosen) {
		g := group{label: runs.Label}
		for _, run := range runs.Runs {
			g.settings = append(g.settings, byResult[run.Result])
		}
		groups = append(groups, g)
	}
	return groups
}

// A comparison is settings that did the same work, the fastest first.
type comparison struct {
	group
	inOrder []workloads.Run // of the sweep
	places  []string
	varying []string // keys
}

func changesWork(key string, all []*setting) bool {
	name, ofWorkload := strings.CutPrefix(key, "workload.")
	return slices.Contains(sizeKeys, key) || ofWorkload && slices.ContainsFunc(all, func(s *setting) bool {
		return slices.Contains(s.kind.WorkKeys, name) || slices.Contains(s.kind.WorkKeys, name[strings.LastIndex(name, ".")+1:])
	})
}

func compare(all []*setting) (comparisons []comparison) {
	if len(all) == 0 {
		return nil
	}
	if allAtLoad(all) {
		for _, s := range all {
			runs := []workloads.Run{s.Run}
			comparisons = append(comparisons, comparison{group: group{settings: []*setting{s}}, inOrder: runs, places: places([]*setting{s})})
		}
		return comparisons
	}
	// Machines are ranked against each other only if nothing else is.
	const machineKey = "machine.preset"
	ranksMore := slices.ContainsFunc(all[0].Params, func(p workloads.Param) bool { return p.Key != machineKey && !changesWork(p.Key, all) })
	for _, g := range splitBySize(groupSettings(all, func(key string) bool { return changesWork(key, all) || key == machineKey && ranksMore })) {
		c := comparison{group: g, inOrder: runsOf(g.settings)}
		slices.SortStableFunc(c.settings, func(a, b *setting) int { return byTime(a.Run, b.Run) })
		c.places, c.varying = places(c.settings), varyingKeys(c.inOrder)
		comparisons = append(comparisons, c)
	}
	return comparisons
}

// splitBySize parts jobs whose size follows from another key, as when each takes the whole of a machine.
func splitBySize(groups []group) (split []group) {
	for _, g := range groups {
		first, index := len(split), map[float64]int{}
		for _, s := range g.settings {
			ranks := s.Metrics["ranks"]
			if _, seen := index[ranks]; !seen {
				index[ranks], split = len(split), append(split, group{label: strings.TrimPrefix(g.label+", "+Count(int(ranks), "rank"), ", ")})
			}
			split[index[ranks]].settings = append(split[index[ranks]].settings, s)
		}
		if len(index) == 1 {
			split[first].label = g.label
		}
	}
	return split
}

func varyingKeys(runs []workloads.Run) (keys []string) {
	for _, p := range runs[0].Params {
		if workloads.Varies(runs, p.Key) {
			keys = append(keys, p.Key)
		}
	}
	return keys
}

// describe names a setting by some of its keys. A value that is a word needs no key before it, unless it could be taken for that of another key.
func (s *setting) describe(keys []string) string {
	params := slices.DeleteFunc(slices.Clone(s.Params), func(p workloads.Param) bool { return !slices.Contains(keys, p.Key) })
	lastPart := func(p workloads.Param) string { return p.Key[strings.LastIndex(p.Key, ".")+1:] }
	var parts []string
	for _, p := range params {
		text := p.Value.String()
		_, isNumber := numberOf(text)
		switch {
		case slices.ContainsFunc(params, func(other workloads.Param) bool { return other.Key != p.Key && lastPart(other) == lastPart(p) }):
			text = p.Key + " = " + text
		case isNumber || len(params) > 2 || p.Key == modelKey || slices.Contains([]string{"true", "false", "auto", "none", "unlimited"}, text) || strings.HasPrefix(text, "["):
			text = p.Name() + " = " + text
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

// places numbers sorted settings. Those that tie with the first of a tie share its place, marked "=".
func places(settings []*setting) (labels []string) {
	for first := 0; first < len(settings); first = len(labels) {
		count := 1
		for first+count < len(settings) && settings[first].tiesWith(settings[first+count]) {
			count++
		}
		label := fmt.Sprint(first+1, " ")
		if count > 1 {
			label = fmt.Sprint(first+1, "=")
		}
		labels = append(labels, slices.Repeat([]string{label}, count)...)
	}
	return labels
}

// winners returns how many settings share the first place.
func (c comparison) winners() (count int) {
	for count < len(c.places) && c.places[count] == c.places[0] {
		count++
	}
	return count
}

// differsOnlyByChance reports whether the gaps, though above 1%, all lie within the spread of the seeds, and so need no explanation.
func (c comparison) differsOnlyByChance() bool {
	return c.winners() == len(c.settings) && !workloads.Tied(c.settings[0].Seconds(), c.settings[len(c.settings)-1].Seconds())
}
