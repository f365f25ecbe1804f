// Package observe runs a workload under a recorder, and lays out what that saw on the machine.
package observe

import (
	"cmp"
	"context"
	"slices"

	"hpcsim/internal/record"
	"hpcsim/machine/platform"
	"hpcsim/workloads"
)

// Run runs a workload and records it. Without chosen ranks it takes a dozen, evenly spaced,
// and the first few that use a file; or on a server its first device.
func Run(ctx context.Context, w workloads.Workload, p *platform.Platform, o record.Options) (*workloads.Result, *record.Recording, error) {
	const usualRanks, usersOfFiles = 12, 4
	if ranks := p.Job.Ranks(); o.Chosen == nil {
		o.Spare = usersOfFiles
		for i := range min(ranks, usualRanks) {
			o.Chosen = append(o.Chosen, i*ranks/min(ranks, usualRanks))
		}
	}
	ctx, recorder := record.With(ctx, o)
	result, err := w.Run(ctx, p)
	if err != nil || result == nil {
		return nil, nil, err
	}
	r := recorder.Finish(result.Seconds())
	for i, track := range r.Tracks {
		if track.Kind == "rank" && track.ID < p.Job.Ranks() {
			r.Tracks[i].Group = p.Job.NodeOf(track.ID)
		}
	}
	slices.SortStableFunc(r.Tracks, func(a, b record.Track) int {
		if a.Kind == record.Tasklet && b.Kind == record.Tasklet {
			return a.Group - b.Group
		}
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), a.ID-b.ID)
	})
	r.Step, r.Busiest = recorder.Step(), busiest(&recorder.Loads)
	if p.Topology.Nodes() > 1 {
		aggregators, _ := workloads.Detail[[]int](result, "aggregator_ranks")
		r.Maps = append(r.Maps, networkMap(p, &recorder.Loads, aggregators))
	}
	if recorder.Tree != nil {
		r.Maps = append(r.Maps, treeMap(recorder.Tree, r.Length))
	}
	r.Maps = append(r.Maps, deviceMaps(p, recorder, r.Length)...)
	return result, r, nil
}

// busiest takes only a few of each class, since the rest are mostly alike.
func busiest(loads *record.Loads) (all []record.Resource) {
	const most, ofAClass = 12, 4
	type ranked struct {
		resource int
		busy     float64
	}
	var order []ranked
	for _, resource := range loads.Resources() {
		order = append(order, ranked{resource, float64(float32(loads.Busy(resource)))}) // so that rounding breaks no tie
	}
	slices.SortFunc(order, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.busy, a.busy), cmp.Compare(a.resource, b.resource)) })
	taken := map[string]int{}
	for _, r := range order {
		if len(all) == most || r.busy <= 0 {
			break
		} else if class, name := loads.Meter.Describe(r.resource); taken[class] < ofAClass {
			taken[class]++
			all = append(all, record.Resource{Name: name, Class: class, Busy: loads.Busy(r.resource), Load: loads.Load(r.resource)})
		}
	}
	return all
}
