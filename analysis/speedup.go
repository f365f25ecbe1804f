package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// withSpeedUp puts beside the time of a scaling study what its plot shows: the work done in a second, against the smallest job.
func withSpeedUp(columns []column, comparisons []comparison) []column {
	var all []*setting
	for _, c := range comparisons {
		all = append(all, c.settings...)
	}
	keys := varyingKeys(runsOf(all))
	resource := slices.IndexFunc(keys, func(key string) bool { return slices.Contains(resourceKeys, key) })
	if resource < 0 || isRanked(comparisons) || slices.ContainsFunc(all, func(s *setting) bool { return s.Seconds() == 0 }) {
		return columns
	}
	size := func(s *setting) float64 { number, _ := numberOf(s.Param(keys[resource])); return number }
	speedUps := map[*setting]float64{}
	for _, curve := range groupSettings(all, func(key string) bool { return !moveTogether(all, keys[resource], key) }) {
		base := slices.MinFunc(curve.settings, func(a, b *setting) int { return cmp.Compare(size(a), size(b)) })
		for _, s := range curve.settings {
			speedUps[s] = s.speedUpOver(base)
		}
	}
	added := column{header: "speed-up", numeric: true}
	for _, s := range all {
		added.values, added.cells = append(added.values, speedUps[s]), append(added.cells, fmt.Sprintf("%.2f", speedUps[s]))
	}
	after := slices.IndexFunc(columns, func(c column) bool { return strings.HasPrefix(c.header, "±") })
	if after < 0 {
		after = len(all[0].Params) // the time's
	}
	return slices.Insert(columns, after+1, added)
}

// speedUpOver compares the work that two settings do in a second.
func (s *setting) speedUpOver(base *setting) float64 {
	return s.work() / base.work() * base.Seconds() / s.Seconds()
}
