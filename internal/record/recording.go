package record

import "fmt"

// A Recording is what is kept of a run. Its times count from the start of the timed part.
type Recording struct {
	Length int64 `json:"length_ps"`
	// Causes are seconds of the critical path, and Limits the part of those in which each class of resource set the pace.
	Causes map[string]float64 `json:"causes_s"`
	Limits []Limit            `json:"limits"`
	// Overhead is the part of the latency that is software's. Earlier releases did not keep it.
	Overhead *float64 `json:"overhead_s,omitempty"`
	Tracks   []Track  `json:"tracks"`
	Arrows   []Arrow  `json:"arrows,omitempty"`
	Span     Span     `json:"span,omitzero"`
	// Missed are ranks that matter and have no track, for want of memory.
	Missed []int `json:"missed_ranks,omitempty"`
	// Flows counts those of which the tracks of the kind Flow are a sample.
	Flows int `json:"flows,omitempty"`
	// Step is the length of an interval of each Load.
	Step    int64      `json:"step_ps"`
	Busiest []Resource `json:"busiest"`
	Maps    []Map      `json:"maps"`
	Kernels []Kernel   `json:"kernels,omitempty"`
}

// A Span says what was recorded, such as "the round trip", and what the reported time is, such as "half of it".
type Span struct {
	Whole    string `json:"whole"`
	Reported string `json:"reported"`
}

// A Part is the seconds of the critical path that have one cause.
type Part struct {
	Name    string
	Seconds float64
}

// Parts returns the causes as people read them, with overhead apart from latency.
func (r *Recording) Parts() (parts []Part) {
	for cause, name := range CauseNames {
		switch seconds := r.Causes[name]; {
		case Cause(cause) != Latency:
			parts = append(parts, Part{name, seconds})
		case r.Overhead == nil:
			parts = append(parts, Part{name + " and " + InOverhead, seconds})
		default:
			parts = append(parts, Part{InOverhead, *r.Overhead}, Part{name, max(seconds-*r.Overhead, 0)})
		}
	}
	return parts
}

// A Limit is a class of resource that held up the critical path.
type Limit struct {
	Class   string  `json:"class"`
	Seconds float64 `json:"time_s"`
}

// A Track is what a rank, a tasklet or a flow did, in order.
type Track struct {
	Kind string `json:"kind"`
	ID   int    `json:"id"`
	// Group is its node or its DPU. A flow goes from the node ID to this one.
	Group  int     `json:"group"`
	Slices []Slice `json:"slices"`
	// Cut says that it did more than there was room for.
	Cut bool `json:"cut,omitempty"`
	// Late says that it was recorded only from its first use of a file.
	Late bool `json:"late,omitempty"`
	// Roles say why it matters.
	Roles []string `json:"roles,omitempty"`
	room  int
}

// Label names the track.
func (t Track) Label() string {
	switch t.Kind {
	case Tasklet:
		return fmt.Sprintf("DPU %d tasklet %d", t.Group, t.ID)
	case Flow:
		return fmt.Sprintf("node %d→%d", t.ID, t.Group)
	case "host", "front end":
		return t.Kind
	}
	return fmt.Sprint(t.Kind, " ", t.ID)
}

// Some kinds of track.
const (
	Rank    = "rank"
	Tasklet = "tasklet"
	Flow    = "flow"
)

// A Slice is one stretch of a track.
type Slice struct {
	Start int64  `json:"start_ps"`
	End   int64  `json:"end_ps"`
	Name  string `json:"name"`
	Kind  string `json:"kind"`
}

// Add appends a slice, or lengthens the last if that is of the same name. Calls of a collective stay apart as long as they are few.
func (t *Track) Add(s Slice) {
	const fewCalls = 200
	switch last := len(t.Slices) - 1; {
	case s.End <= s.Start || t.Cut:
	case last >= 0 && t.Slices[last].End == s.Start && t.Slices[last].Name == s.Name && (s.Kind != InCollective || last >= min(fewCalls, t.room/2)):
		t.Slices[last].End = s.End
	case len(t.Slices) < t.room:
		t.Slices = append(t.Slices, s)
	default:
		t.Cut = true
	}
}

func (t *Track) between(from, until int64) Track {
	out := Track{Kind: t.Kind, ID: t.ID, Group: t.Group, Cut: t.Cut, Late: t.Late, Roles: t.Roles}
	for _, s := range t.Slices {
		if s.Start, s.End = max(s.Start, from)-from, min(s.End, until)-from; s.End > s.Start {
			out.Slices = append(out.Slices, s)
		}
	}
	return out
}

// An Arrow is a message between two ranks.
type Arrow struct {
	From    int   `json:"from"`
	To      int   `json:"to"`
	Sent    int64 `json:"sent_ps"`
	Arrived int64 `json:"arrived_ps"`
}

// A Resource is something with a capacity.
type Resource struct {
	Name  string `json:"name"`
	Class string `json:"class"`
	// Busy is the share of its capacity that the run used, and Load the percentage in each interval.
	Busy float64 `json:"busy_share"`
	Load []byte  `json:"load_percent,omitempty"`
}
