package record

import "slices"

// The kinds of slice.
const (
	Computing    = "compute"
	InOverhead   = "overhead"
	InCollective = "collective"
	InMessages   = "messages"
	InStorage    = "storage"
	InTransfer   = "transfer"
	Idle         = "waiting"
)

// A Thread is what is known of one process. Its exported methods do nothing on a nil one.
type Thread struct {
	recorder                *Recorder
	path                    *Path
	track                   *Track // nil unless it is chosen or watched
	rank                    int32  // from 1, or 0 for any other process
	blocked, guest, watched bool
	computed                int64
	blockedAt               int64
}

// Thread returns that of a process. Number stands for its kind.
func (r *Recorder) Thread(kind string, number, id int32) *Thread {
	t := r.threads[[2]int32{number, id}]
	if t == nil {
		t = &Thread{recorder: r, path: r.event}
		if kind == Rank {
			t.rank = id + 1
		}
		if kind == Rank && r.IsChosen(int(id)) || kind != Rank && id == 0 {
			t.track = r.NewTrack(kind, int(id))
		} else if kind == Rank && r.Spare > 0 {
			r.watch(t)
		}
		r.threads[[2]int32{number, id}] = t
	}
	return t
}

// IsChosen reports whether a rank or a DPU gets a timeline.
func (r *Recorder) IsChosen(id int) bool {
	_, found := slices.BinarySearch(r.Chosen, id)
	return found
}

// NewTrack adds a track to the timeline.
func (r *Recorder) NewTrack(kind string, id int) *Track {
	r.tracks = append(r.tracks, &Track{Kind: kind, ID: id, room: r.MaxSlices})
	return r.tracks[len(r.tracks)-1]
}

// Act says that what is scheduled next follows from this process. If it has been waiting, it was for the present event.
func (t *Thread) Act() {
	if t == nil {
		return
	} else if t.path.end < t.recorder.now {
		t.path = t.recorder.event
	}
	t.path = t.path.heldBy(t.rank)
	t.recorder.actor = t.path
}

// Spend continues the process's path.
func (t *Thread) Spend(cause Cause, from, until int64) {
	t.Act()
	if t.path = t.path.Until(until, cause); cause == Compute {
		t.computed += until - from
	}
	if t.recorder.actor = t.path; t.track != nil && !t.blocked {
		kind := [causes]string{Computing, InMessages, InTransfer, InTransfer, Idle, InStorage, InOverhead}[cause]
		t.add(Slice{from, until, kind, kind})
	}
}

// CatchUp has the process wait for something that ends later than its own path.
func (t *Thread) CatchUp(path *Path) {
	if t.Act(); path.end > t.path.end {
		t.path = path
	}
}

// Block notes that the process begins to wait.
func (t *Thread) Block(at int64) {
	t.Act()
	t.blocked, t.blockedAt = true, at
}

// Unblock notes that it goes on. Describe is asked only if it has a track.
func (t *Thread) Unblock(at int64, describe func() (name, kind string)) {
	if t.blocked = false; t.track != nil {
		name, kind := describe()
		t.add(Slice{t.blockedAt, at, name, kind})
	}
	t.Act()
}

// End offers the process's path as the critical one.
func (t *Thread) End() {
	if t.Act(); !t.guest {
		t.recorder.Ended(t.path)
	}
}

// Guest says that the process belongs to another job than the one observed.
func (t *Thread) Guest() {
	if t != nil {
		t.guest, t.rank = true, 0
	}
}

// MarkEnd says that the timed part of the run lasts at least until here. Once any process has said so, nothing else ends it.
func (t *Thread) MarkEnd() {
	if t == nil || t.guest {
		return
	}
	t.Act()
	if r := t.recorder; !r.endMarked || t.path.end >= r.last.end {
		r.last, r.endMarked = t.path, true
	}
}

// AddArrow notes a message, if both its ranks are chosen.
func (r *Recorder) AddArrow(a Arrow) {
	if len(r.arrows) < r.MaxSlices && r.IsChosen(a.From) && r.IsChosen(a.To) {
		r.arrows = append(r.arrows, a)
	}
}
