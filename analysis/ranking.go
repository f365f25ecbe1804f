package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcsim/workloads"
)

// sizeKeys change the work of any workload.
var sizeKeys = []string{"name", "seed", "job.nodes", "job.ranks", "job.ranks_per_node", "workload.kind"}

func (s *Study) succeeded() (runs []workloads.Run, kinds map[*workloads.Result]workloads.Kind) {
	kinds = map[*workloads.Result]workloads.Kind{}
	for _, o := range s.Outcomes {
		if o.Result != nil {
			runs, kinds[o.Result] = append(runs, o.Run), o.Kind
		}
	}
	return runs, kinds
}

// A comparison is runs that did the same work, the fastest first.
type comparison struct {
	workloads.Group
	kind    workloads.Kind
	inOrder []workloads.Run // of the sweep
	places  []string
}

func (s *Study) comparisons() (all []comparison) {
	runs, kinds := s.succeeded()
	changesWork := func(key string) bool {
		name, ofWorkload := strings.CutPrefix(key, "workload.")
		return slices.Contains(sizeKeys, key) || ofWorkload && slices.ContainsFunc(runs, func(r workloads.Run) bool { return slices.Contains(kinds[r.Result].WorkKeys, name) })
	}
	// Machines are ranked against each other only if nothing else is.
	const machineKey = "machine.preset"
	ranksMore := slices.ContainsFunc(s.Outcomes[0].Params, func(p workloads.Param) bool { return p.Key != machineKey && !changesWork(p.Key) })
	for _, group := range workloads.GroupBy(runs, func(key string) bool { return changesWork(key) || key == machineKey && ranksMore }) {
		c := comparison{Group: group, kind: kinds[group.Runs[0].Result], inOrder: slices.Clone(group.Runs)}
		slices.SortStableFunc(c.Runs, func(a, b workloads.Run) int { return cmp.Compare(a.Seconds(), b.Seconds()) })
		c.places = places(c.Runs)
		all = append(all, c)
	}
	return all
}

// places numbers sorted runs. Those within 1% of the first of a tie share its place, marked "=".
func places(runs []workloads.Run) (labels []string) {
	for first := 0; first < len(runs); first = len(labels) {
		count := 1
		for first+count < len(runs) && workloads.Tied(runs[first].Seconds(), runs[first+count].Seconds()) {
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
