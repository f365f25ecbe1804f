package record

import (
	"cmp"
	"slices"
)

// Why a rank or a flow has a track.
const (
	OnSlowNode      = "slow node"
	ComputesLongest = "computes longest"
	EndsLast        = "ends last"
	OnCriticalPath  = "critical path"
	UsesFile        = "uses a file"
	TakesLongest    = "takes longest"
)

// mostWatchedSlices bounds the memory of the ranks that are recorded in case they turn out to matter.
const mostWatchedSlices = 400_000

// A stint is how long a path stayed with a rank. Ranks count from 1 here, so that 0 is none.
type stint struct {
	rank int32
	time float32
}

// Through returns the path as it goes on with work that a rank does in the background.
func (p *Path) Through(rank int32) *Path { return p.heldBy(rank + 1) }

// heldBy returns the path as it goes on with a rank. The time of a message counts for its sender.
func (p *Path) heldBy(rank int32) *Path {
	if rank == 0 || rank == p.holder {
		return p
	}
	next := *p
	next.stints, next.holder, next.since = p.stintsToEnd(), rank, p.end
	return &next
}

// stintsToEnd keeps only the longest few, so a rank that often has the path for a moment may be missed.
func (p *Path) stintsToEnd() [mostStints]stint {
	stints, last := p.stints, stint{p.holder, float32(p.end - p.since)}
	if last.rank == 0 {
		return stints
	}
	shortest := &stints[0]
	for i := range stints {
		if stints[i].rank == last.rank {
			stints[i].time += last.time
			return stints
		} else if stints[i].time < shortest.time {
			shortest = &stints[i]
		}
	}
	if last.time > shortest.time {
		*shortest = last
	}
	return stints
}

func (p *Path) passes(rank int32) bool {
	stints := p.stintsToEnd()
	return rank == p.holder || slices.ContainsFunc(stints[:], func(s stint) bool { return s.rank == rank })
}

// watch records a rank that was not chosen, since only the end of the run shows which ranks matter.
func (r *Recorder) watch(t *Thread) {
	t.track, t.watched = &Track{Kind: Rank, ID: int(t.rank - 1), room: r.MaxSlices}, true
	r.watched = append(r.watched, t)
}

func (t *Thread) add(s Slice) {
	before := len(t.track.Slices)
	if t.track.Add(s); !t.watched {
		return
	}
	if t.recorder.watchedSlices += len(t.track.Slices) - before; t.recorder.watchedSlices > mostWatchedSlices {
		t.recorder.watchFewer()
	}
}

// watchFewer halves the memory. It keeps the ranks on the path of the present event, and those that have computed longest.
func (r *Recorder) watchFewer() {
	r.watched = slices.DeleteFunc(r.watched, func(t *Thread) bool { return !t.watched })
	slices.SortStableFunc(r.watched, func(a, b *Thread) int { return cmp.Compare(b.computed, a.computed) })
	r.watchedSlices = 0
	r.watched = slices.DeleteFunc(r.watched, func(t *Thread) bool {
		if r.watchedSlices+len(t.track.Slices) >= mostWatchedSlices/2 && !r.event.passes(t.rank) {
			t.track, t.watched = nil, false
		} else {
			r.watchedSlices += max(len(t.track.Slices), 1)
		}
		return !t.watched
	})
	if r.watchedSlices > mostWatchedSlices*3/4 { // a few long tracks, as for a trace
		for _, t := range r.watched {
			t.track.room = len(t.track.Slices)
		}
		r.watchedSlices = 0
	}
}

// show moves a watched rank into the timeline. It reports whether the rank is there now.
func (t *Thread) show() bool {
	if t.watched {
		t.watched, t.recorder.tracks = false, append(t.recorder.tracks, t.track)
	}
	return t.track != nil
}

// Feature gives a rank that uses a file a timeline, if one is to spare.
func (t *Thread) Feature(rank int) {
	if t == nil || t.guest || t.recorder.featured >= t.recorder.Spare || t.track != nil && slices.Contains(t.track.Roles, UsesFile) {
		return
	}
	if t.recorder.featured++; !t.show() {
		t.track = t.recorder.NewTrack(Rank, rank)
		t.track.Late = true
	}
	t.track.Roles = append(t.track.Roles, UsesFile)
}

// showThoseThatMatter adds the slowest ranks and those on the critical path. It returns any of them that were not recorded.
func (r *Recorder) showThoseThatMatter() (missed []int) {
	var ranks []*Thread
	for _, t := range r.threads {
		if t.rank != 0 {
			ranks = append(ranks, t)
		}
	}
	slices.SortFunc(ranks, func(a, b *Thread) int {
		return cmp.Or(cmp.Compare(b.computed, a.computed), cmp.Compare(a.rank, b.rank))
	})
	for i, t := range ranks {
		var roles []string
		if usual := ranks[len(ranks)/2].computed; i == 0 && t.computed > usual+(r.last.end-r.origin)/100 {
			roles = append(roles, ComputesLongest)
		}
		if t.rank == r.last.holder {
			roles = append(roles, EndsLast)
		} else if r.last.passes(t.rank) {
			roles = append(roles, OnCriticalPath)
		}
		if roles == nil {
			continue
		} else if t.show() {
			t.track.Roles = append(roles, t.track.Roles...)
		} else if r.Spare > 0 {
			missed = append(missed, int(t.rank-1))
		}
	}
	slices.Sort(missed)
	return missed
}
