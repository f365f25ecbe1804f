package workloads

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/workloads/internal/cost"
)

// A Result is what a run measured.
type Result struct {
	// Check says how the answer was verified. It is empty if it was not.
	Check string
	// Metrics are in base units, named by their suffix: _s, _bytes, _Bps, _J, or _share for a part of 1.
	Metrics map[string]float64
	// Details hold whatever is not one number, as JSON.
	Details map[string]json.RawMessage
	// Notes are things that a reader of the result should know.
	Notes []string
	// Files are kept in the run's own folder, if the results are.
	Files []File
}

// A File is an output of a run. Its name is a relative path with slashes.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// NewResult starts a result with its virtual time and the check that its answer passed.
func NewResult(elapsed sim.Time, check string) *Result {
	return &Result{Check: check, Metrics: map[string]float64{"time_s": elapsed.Seconds()}, Details: map[string]json.RawMessage{}}
}

// Seconds returns the virtual time of the run.
func (r *Result) Seconds() float64 { return r.Metrics["time_s"] }

// MetricNames returns the names of the metrics, sorted.
func (r *Result) MetricNames() []string { return slices.Sorted(maps.Keys(r.Metrics)) }

// SetBandwidth records the bytes moved and their rate. Bytes that took no time have no rate.
func (r *Result) SetBandwidth(bytes float64) {
	r.Metrics["data_bytes"] = bytes
	if bytes == 0 {
		r.Metrics["bandwidth_Bps"] = 0
	} else if r.Seconds() > 0 {
		r.Metrics["bandwidth_Bps"] = bytes / r.Seconds()
	}
}

// limitingShare is how busy a resource must be to count as the limit of a run.
const limitingShare = 0.5

// The limits of a run in which no one resource was busy for half of the time.
const (
	// SeveralResources means that bytes were flowing for half of the time or more.
	SeveralResources = "several resources in turn"
	LatencyBound     = "latency and waiting"
)

// SetLimit records the resource that was the limit of a run that lasted elapsed, and what the network's model has to say of it.
func (r *Result) SetLimit(network *machine.Network, elapsed sim.Time) {
	r.NameLimit(LatencyBound, LatencyBound)
	r.Notes = cost.Report(network, r.Metrics, r.Notes)
	busiest, ok := network.Busiest()
	if !ok || elapsed == 0 {
		return
	}
	busy := busiest.Seconds() / elapsed.Seconds()
	if model := network.Spec().Model; model == machine.AutoModel || model == machine.PacketModel {
		busy = min(busy, 1) // the gap after the last message lies past the end
	}
	r.Metrics["busiest_resource_share"] = busy
	SetDetail(r, "busiest_resource", busiest.Name)
	if busy >= limitingShare {
		r.NameLimit(busiest.Class, busiest.Name)
	} else if network.ActiveTime().Seconds() >= limitingShare*elapsed.Seconds() {
		r.NameLimit(SeveralResources, SeveralResources)
	}
}

// ConsiderLimit, after SetLimit, makes something that is no resource of the network the limit, if it took a larger share of the run than any.
func (r *Result) ConsiderLimit(name string, share float64) {
	if share >= limitingShare && share > r.Metrics["busiest_resource_share"] {
		r.Metrics["busiest_resource_share"] = share
		SetDetail(r, "busiest_resource", name)
		r.NameLimit(name, name)
	}
}

// NameLimit records a limit that the workload knows better than the network does.
func (r *Result) NameLimit(class, name string) {
	SetDetail(r, "limit_class", class)
	SetDetail(r, "limit", name)
}

// SetDetail records a value that JSON can hold.
func SetDetail[T any](r *Result, name string, value T) {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("the detail %q cannot be written as JSON: %v", name, err))
	}
	r.Details[name] = encoded
}

// Detail returns a recorded value, or false if there is none of that name and type.
func Detail[T any](r *Result, name string) (value T, ok bool) {
	err := json.Unmarshal(r.Details[name], &value)
	return value, err == nil
}

// ErrWrongAnswer marks a run whose answer failed its check.
var ErrWrongAnswer = errors.New("wrong answer")

// WrongAnswer describes a failed check.
func WrongAnswer(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrWrongAnswer, fmt.Sprintf(format, args...))
}
