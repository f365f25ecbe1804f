// Package observe runs a workload under a recorder, and lays out what that saw on the machine.
package observe

import (
	"cmp"
	"context"
	"slices"

	"hpcsim/internal/base/private"
	"hpcsim/internal/record"
	"hpcsim/machine/platform"
	"hpcsim/workloads"
)

// Run runs a workload and records it. Without chosen ranks it takes those that matter, and a few that are evenly spaced;
// or on a server its first device.
func Run(ctx context.Context, w workloads.Workload, p *platform.Platform, o record.Options) (*workloads.Result, *record.Recording, error) {
	const usersOfFiles = 4
	picks := o.Chosen == nil
	if picks {
		o.Chosen, o.Spare = usualRanks(p), usersOfFiles
	}
	ctx, recorder := record.With(ctx, o)
	result, err := w.Run(ctx, p)
	if err != nil || result == nil {
		return nil, nil, err
	}
	r := recorder.Finish(result.Seconds())
	faults := faultsUntil(p, recorder.End())
	arrangeTracks(r, p, faults, picks)
	u := newUsage(&recorder.Loads, result)
	r.Step, r.Busiest = recorder.Step(), u.busiest()
	if p.Topology.Nodes() > 1 {
		aggregators, _ := workloads.Detail[[]int](result, "aggregator_ranks")
		m := networkMap(p, u, faults)
		m.markUsersOfFiles(p, aggregators, r.Causes[record.CauseNames[record.Storage]] > 0)
		r.Maps = append(r.Maps, m.Map)
	}
	if recorder.Tree != nil {
		r.Maps = append(r.Maps, treeMap(recorder.Tree, r.Length))
	}
	r.Maps = append(r.Maps, deviceMaps(p, recorder, r.Length)...)
	return result, r, nil
}

// usualRanks are those that can be chosen before the run: a dozen that are evenly spaced, and one of each of the slowest nodes.
func usualRanks(p *platform.Platform) (chosen []int) {
	const spaced, mostSlow = 12, 4
	ranks := p.Job.Ranks()
	for i := range min(ranks, spaced) {
		chosen = append(chosen, i*(ranks-1)/max(min(ranks, spaced)-1, 1))
	}
	speeds := map[int]float64{}
	for _, f := range private.Of(p.Faults).Parts() {
		if f.Class == nodeClass && f.Speed < 1 {
			speeds[f.Number] = min(cmp.Or(speeds[f.Number], 1), f.Speed)
		}
	}
	var slow []int
	seen := map[int]bool{}
	for rank := 0; rank < ranks && len(seen) < len(speeds); rank++ {
		if node := p.Job.NodeOf(rank); speeds[node] > 0 && !seen[node] {
			slow, seen[node] = append(slow, rank), true
		}
	}
	slices.SortStableFunc(slow, func(a, b int) int { return cmp.Compare(speeds[p.Job.NodeOf(a)], speeds[p.Job.NodeOf(b)]) })
	chosen = append(chosen, slow[:min(len(slow), mostSlow)]...)
	slices.Sort(chosen)
	return slices.Compact(chosen)
}

// arrangeTracks sorts them. Of the ranks that the user did not choose, it drops those that did nothing.
func arrangeTracks(r *record.Recording, p *platform.Platform, faults faults, picked bool) {
	for i := range r.Tracks {
		if t := &r.Tracks[i]; t.Kind == record.Rank && t.ID < p.Job.Ranks() {
			if t.Group = p.Job.NodeOf(t.ID); faults[part{nodeClass, t.Group}] != "" {
				t.Roles = slices.Insert(t.Roles, 0, record.OnSlowNode)
			}
		}
	}
	r.Tracks = slices.DeleteFunc(r.Tracks, func(t record.Track) bool { return picked && t.Kind == record.Rank && t.Slices == nil })
	slices.SortStableFunc(r.Tracks, func(a, b record.Track) int {
		switch {
		case a.Kind != b.Kind:
			return cmp.Compare(b.Kind, a.Kind)
		case a.Kind == record.Tasklet:
			return a.Group - b.Group
		case a.Kind == record.Flow:
			return 0
		}
		return a.ID - b.ID
	})
}
