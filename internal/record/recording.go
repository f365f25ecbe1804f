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
	// Step is the length of an interval of each Load.
	Step    int64      `json:"step_ps"`
	Busiest []Resource `json:"busiest"`
	Maps    []Map      `json:"maps"`
	Kernels []Kernel   `json:"kernels,omitempty"`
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

// A Track is what a rank or a tasklet did, in order.
type Track struct {
	Kind string `json:"kind"`
	ID   int    `json:"id"`
	// Group is its node or its DPU.
	Group  int     `json:"group"`
	Slices []Slice `json:"slices"`
	// Cut says that it did more than there was room for.
	Cut bool `json:"cut,omitempty"`
	// Late says that it was recorded only from its first use of a file.
	Late bool `json:"late,omitempty"`
	room int
}

// Label names the track.
func (t Track) Label() string {
	switch t.Kind {
	case Tasklet:
		return fmt.Sprintf("DPU %d tasklet %d", t.Group, t.ID)
	case "host", "front end":
		return t.Kind
	}
	return fmt.Sprint(t.Kind, " ", t.ID)
}

// Tasklet is the Kind of a tasklet's track.
const Tasklet = "tasklet"

// A Slice is one stretch of a track.
type Slice struct {
	Start int64  `json:"start_ps"`
	End   int64  `json:"end_ps"`
	Name  string `json:"name"`
	Kind  string `json:"kind"`
}

// Add appends a slice, or lengthens the last if that is of the same name.
func (t *Track) Add(s Slice) {
	switch last := len(t.Slices) - 1; {
	case s.End <= s.Start || t.Cut:
	case last >= 0 && t.Slices[last].End == s.Start && t.Slices[last].Name == s.Name:
		t.Slices[last].End = s.End
	case len(t.Slices) < t.room:
		t.Slices = append(t.Slices, s)
	default:
		t.Cut = true
	}
}

func (t *Track) between(from, until int64) Track {
	out := Track{Kind: t.Kind, ID: t.ID, Group: t.Group, Cut: t.Cut, Late: t.Late}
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

// A Map is a picture of a machine or a tree, on a grid whose y runs downwards.
type Map struct {
	Name    string  `json:"name"`
	Title   string  `json:"title"`
	Caption string  `json:"caption"`
	Cells   []Cell  `json:"cells"`
	Edges   []Edge  `json:"edges,omitempty"`
	Labels  []Label `json:"labels,omitempty"`
}

// A Cell is a router, a DPU or a process.
type Cell struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Busy   float64 `json:"busy_share"`
	Load   []byte  `json:"load_percent,omitempty"`
	Unused bool    `json:"unused,omitempty"`
	// Aggregator and Gateway mark a cell that has one: a bridge or an LNET router.
	Aggregator bool `json:"aggregator,omitempty"`
	Gateway    bool `json:"gateway,omitempty"`
}

// An Edge joins two cells.
type Edge struct {
	From int     `json:"from"`
	To   int     `json:"to"`
	Busy float64 `json:"busy_share"`
	Load []byte  `json:"load_percent,omitempty"`
}

// A Label names a part of a map, above whose first cell it stands.
type Label struct {
	X    float64 `json:"x"`
	Y    float64 `json:"y"`
	Text string  `json:"text"`
}
