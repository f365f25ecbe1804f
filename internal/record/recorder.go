// Package record observes a run: its critical path, what chosen ranks did, and the load on its resources.
//
// Every event carries the [Path] of whatever scheduled it, and a process that waits takes over the path
// of the event that ends its wait. The path of whatever ends last is then the critical one. A recorder
// schedules nothing and draws no random numbers, so it cannot change a result. Times are picoseconds.
package record

import (
	"cmp"
	"context"
	"slices"
)

// SlicesInPicture is a MaxSlices that suffices for a drawn timeline.
const SlicesInPicture = 2000

// Options say what to keep.
type Options struct {
	// Chosen are the ranks, or on a PIM server the DPUs, that get a timeline.
	Chosen []int
	// Spare is how many ranks get one for using a file. Unless it is 0, so do the slowest, and those on the critical path.
	Spare int
	// MaxSlices bounds each track, and the arrows.
	MaxSlices int
}

// A Recorder observes the first engine that runs under its context.
type Recorder struct {
	Options
	claimed bool

	origin, now int64
	// event is the path of the event that is firing, and actor that of the process which last acted within it.
	event, actor *Path
	last         *Path
	endMarked    bool
	classes      map[string]int

	threads                 map[[2]int32]*Thread
	tracks                  []*Track
	arrows                  []Arrow
	watched                 []*Thread
	watchedSlices, featured int
	flows                   flowSample
	span                    Span
	Loads
	// Tree and DPUs are set by the models that have them.
	Tree *Tree
	DPUs []int64 // the time for which each ran
	// Kernels has one for each compiled DPU program that ran.
	Kernels []Kernel
}

// A Tree is the processes of an overlay, with how long each was busy.
type Tree struct {
	Parents []int
	Busy    []int64
	settled []int64
}

// Settle notes that the workload takes its figures of the tree now, so that what follows is not timed. A nil Tree ignores it.
func (t *Tree) Settle() {
	if t != nil && slices.Max(t.Busy) > 0 {
		t.settled = slices.Clone(t.Busy)
	}
}

type contextKey struct{}

// With returns a context under which a run is recorded.
func With(ctx context.Context, o Options) (context.Context, *Recorder) {
	r := &Recorder{Options: o, event: new(Path), last: new(Path), classes: map[string]int{}, threads: map[[2]int32]*Thread{}}
	return context.WithValue(ctx, contextKey{}, r), r
}

// Without returns a context under which nothing is recorded.
func Without(ctx context.Context) context.Context {
	return context.WithValue(ctx, contextKey{}, (*Recorder)(nil))
}

// From returns the context's recorder, or nil. The context of a job that only runs beside the observed one has none.
func From(ctx context.Context) *Recorder {
	r, _ := ctx.Value(contextKey{}).(*Recorder)
	return r
}

// Spans says what is recorded, for a workload that reports another time than that. A nil Recorder ignores it.
func (r *Recorder) Spans(span Span) {
	if r != nil {
		r.span = span
	}
}

// Claim returns the context's recorder, or nil if it has none that is still free.
func Claim(ctx context.Context) *Recorder {
	r := From(ctx)
	if r == nil || r.claimed {
		return nil
	}
	r.claimed = true
	return r
}

// Begin comes before an event fires. Its path is nil if it was scheduled before the run.
func (r *Recorder) Begin(now int64, path *Path) {
	if now > r.now {
		r.sampleUntil(now)
	}
	if r.now = now; path == nil {
		path = &Path{end: r.origin}
	}
	r.Resume(path)
}

// Resume makes a path that of the present event, for a model that handles the ends of many things in one.
func (r *Recorder) Resume(path *Path) { r.event, r.actor = path.Until(r.now, Waiting), nil }

// For returns the path of something that the present event causes at a later time.
func (r *Recorder) For(t int64, cause Cause) *Path {
	if r.actor != nil && r.actor.end <= t {
		return r.actor.Until(t, cause)
	}
	return r.event.Until(t, cause)
}

// Then gives the first part of what is scheduled next another cause.
func (r *Recorder) Then(t int64, cause Cause) { r.Follow(r.For(t, cause)) }

// Follow makes a path the beginning of what is scheduled next.
func (r *Recorder) Follow(path *Path) { r.actor = path }

// Ended offers the path of something that has ended as the critical one.
func (r *Recorder) Ended(path *Path) {
	if !r.endMarked && path.end >= r.last.end {
		r.last = path
	}
}

// Restart forgets all that came before the present, for a workload that does not time its beginning. A nil Recorder ignores it.
func (r *Recorder) Restart() {
	if r == nil || r.now == r.origin {
		return
	}
	fresh := &Path{end: r.now}
	r.origin, r.event, r.actor, r.last, r.arrows = r.now, fresh, nil, fresh, nil
	for _, t := range r.threads {
		if t.path, t.computed = fresh, 0; t.watched {
			t.track.Slices, t.track.Cut = nil, false
		}
	}
	r.watchedSlices = 0
	for _, track := range r.tracks {
		track.Slices, track.Cut = nil, false
	}
	if r.restartLoads(r.now); r.Tree != nil {
		clear(r.Tree.Busy)
		r.Tree.settled = nil
	}
	clear(r.DPUs)
	r.Kernels = nil
}

// End returns the time at which the timed part of the run ended.
func (r *Recorder) End() int64 { return r.last.end }

// Finish returns what was recorded. The causes are scaled to add up to the run's time, which may be the mean of several repetitions.
func (r *Recorder) Finish(seconds float64) *Recording {
	out := &Recording{Length: r.last.end - r.origin, Causes: map[string]float64{}, Kernels: r.Kernels, Span: r.span, Flows: r.flows.count}
	var total int64
	for _, spent := range r.last.byCause {
		total += spent
	}
	scale := seconds / float64(max(total, 1))
	for cause, name := range CauseNames {
		out.Causes[name] = float64(r.last.byCause[cause]) * scale
	}
	overhead := float64(r.last.byCause[Overhead]) * scale
	out.Overhead, out.Causes[CauseNames[Latency]] = &overhead, float64(r.last.byCause[Latency]+r.last.byCause[Overhead])*scale
	if total == 0 {
		out.Causes[CauseNames[Waiting]] = seconds // a workload that has no events
	}
	for class, number := range r.classes {
		if number < maxClasses && r.last.byClass[number] > 0 {
			out.Limits = append(out.Limits, Limit{class, min(float64(r.last.byClass[number])*scale, seconds)})
		}
	}
	slices.SortFunc(out.Limits, func(a, b Limit) int { return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Class, b.Class)) })
	out.Missed = r.showThoseThatMatter()
	for _, track := range append(r.tracks, r.flows.tracks()...) {
		out.Tracks = append(out.Tracks, track.between(r.origin, r.last.end))
	}
	for _, a := range r.arrows {
		if a.Sent, a.Arrived = a.Sent-r.origin, a.Arrived-r.origin; a.Sent >= 0 && a.Arrived <= out.Length {
			out.Arrows = append(out.Arrows, a)
		}
	}
	if r.Tree != nil && r.Tree.settled != nil {
		r.Tree.Busy = r.Tree.settled
	}
	r.finishLoads(r.last.end)
	return out
}
