package analysis

import (
	"strconv"
	"strings"

	"hpcsim/internal/base/ranking"
	"hpcsim/workloads"
)

// Standings ranks the settings as the table does: a list for each comparison, the fastest first.
func (of privateStudy) Standings() (ranked [][]ranking.Standing) {
	s := of.Owner
	positions := map[*workloads.Result]int{}
	for i, o := range s.Outcomes {
		positions[o.Result] = i
	}
	all, byFirstRun := s.settings(), map[int]*setting{}
	var keys []string
	if allAtLoad(all) { // whose comparisons have no labels
		keys = varyingKeys(runsOf(all))
	}
	for _, c := range compare(all) {
		var standings []ranking.Standing
		for i, one := range c.settings {
			standing := ranking.Standing{Comparison: c.label, Label: one.describe(append(keys, c.varying...)), Seconds: one.Seconds()}
			standing.TiesWith = func(other ranking.Standing) bool { return one.tiesWith(byFirstRun[other.Runs[0]]) }
			standing.Place, _ = strconv.Atoi(strings.TrimRight(c.places[i], "= "))
			for _, run := range one.seeds {
				standing.Runs = append(standing.Runs, positions[run.Result])
			}
			if one.seeds == nil {
				standing.Runs = []int{positions[one.Result]}
			}
			standings, byFirstRun[standing.Runs[0]] = append(standings, standing), one
		}
		ranked = append(ranked, standings)
	}
	return ranked
}
