package record

import (
	"cmp"
	"slices"
)

// A flow is a transfer between nodes that no process waits for.
type flow struct {
	from, to   int
	start, end int64
	number     int // in the order of their ends
}

// A flowSample keeps the longest flow, the last, and some that are evenly spaced in the order of their ends.
type flowSample struct {
	count, stride int
	spaced        []flow
	longest, last flow
}

// NoteFlow offers a flow that has just ended to the timeline. A nil Recorder ignores it.
func (r *Recorder) NoteFlow(from, to int, start, end int64) {
	if r != nil {
		r.flows.add(flow{from, to, start, end, r.flows.count})
	}
}

func (s *flowSample) add(f flow) {
	const most = 24
	if s.count, s.stride, s.last = s.count+1, max(s.stride, 1), f; f.end-f.start >= s.longest.end-s.longest.start {
		s.longest = f
	}
	if f.number%s.stride == 0 {
		s.spaced = append(s.spaced, f)
	}
	if len(s.spaced) > most {
		s.stride *= 2
		s.spaced = slices.DeleteFunc(s.spaced, func(f flow) bool { return f.number%s.stride != 0 })
	}
}

func (s *flowSample) tracks() (tracks []*Track) {
	if s.count == 0 {
		return nil
	}
	shown := append(s.spaced, s.longest, s.last)
	slices.SortFunc(shown, func(a, b flow) int { return cmp.Compare(a.number, b.number) })
	for _, f := range slices.Compact(shown) {
		track := &Track{Kind: Flow, ID: f.from, Group: f.to, Slices: []Slice{{f.start, f.end, InTransfer, InTransfer}}}
		if f == s.longest {
			track.Roles = append(track.Roles, TakesLongest)
		}
		if f == s.last {
			track.Roles = append(track.Roles, EndsLast)
		}
		tracks = append(tracks, track)
	}
	return tracks
}
