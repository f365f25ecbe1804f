package skeleton

import (
	"slices"
	"strings"

	"hpcsim/machine/mpi"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A phaseReport is an entry of details.phases. Sizes are after scaling.
type phaseReport struct {
	Name    string    `json:"name"`
	Kind    phaseKind `json:"kind"`
	Calls   int       `json:"calls"`
	Seconds float64   `json:"time_s"`
	// Inside is the mean time of a rank in the phase, its waiting included.
	Inside float64 `json:"mean_rank_s"`

	HeaviestLoad float64        `json:"heaviest_load,omitempty"`
	Grid         []int          `json:"grid,omitempty"`
	Faces        []sim.Bytes    `json:"face_bytes,omitempty"`
	Op           mpi.Collective `json:"op,omitempty"`
	Algorithm    mpi.Algorithm  `json:"algorithm,omitempty"`
	Size         sim.Bytes      `json:"size_bytes,omitempty"`
	Data         sim.Bytes      `json:"data_bytes,omitempty"`
	Along        []string       `json:"along,omitempty"`
	Neighbours   int            `json:"neighbours,omitempty"`
	Overlaps     bool           `json:"overlaps,omitempty"`
	// Bound is what limits work that is given as flops and bytes.
	Bound string `json:"bound,omitempty"`
	// Pieces are blocks or micro-batches, and Idle is the share of their phase in which even the busiest rank does not compute.
	Pieces int     `json:"pieces,omitempty"`
	Idle   float64 `json:"idle_share,omitempty"`

	notes    []string
	defaults []workloads.Default // with the keys of a whole workload
}

func (r *run) result() *workloads.Result {
	result := workloads.NewResult(r.elapsed(), r.describeChecks())
	reports, byKind := make([]phaseReport, len(r.phases)), map[phaseKind]sim.Time{}
	var inPipelines sim.Time // computing
	for i, time := range r.phaseTimes() {
		ph := r.phases[i]
		reports[i] = phaseReport{Name: ph.name, Kind: ph.kind, Calls: ph.calls, Overlaps: ph.overlaps, Seconds: time.Seconds(), Inside: r.inside[i] / float64(r.job.ranks)}
		r.performances[i].describe(&reports[i])
		if c, ok := ph.activity.(computer); ok && reports[i].Pieces > 0 && time > 0 {
			busy := min(sim.Seconds(c.computing().longest()*float64(ph.calls)), time)
			reports[i].Idle, inPipelines = 1-busy.Seconds()/time.Seconds(), inPipelines+busy
		}
		result.Notes = append(result.Notes, reports[i].notes...)
		recordDefaults(result, ph.name, reports[i].defaults)
		byKind[ph.kind] += time
	}
	for kind, time := range byKind {
		result.Metrics[kind.metric()] = time.Seconds()
	}
	workloads.SetDetail(result, "phases", reports)
	result.Metrics["messages"] = float64(r.world.Messages() - r.earlierMessages)
	if r.countsWork() {
		result.Notes = append(result.Notes, "flops and bytes were timed by a roofline, which leaves out caches and latency, and was never checked against a real application")
	}
	r.describeWork(result)
	r.describeLimit(result, byKind[serialKind], byKind[parallelKind]+inPipelines)
	return result
}

// recordDefaults moves the keys from [workload] to the phase's own table.
func recordDefaults(result *workloads.Result, phase string, defaults []workloads.Default) {
	ofPhase := func(key string) string { return strings.Replace(key, "workload.", "workload.phase."+phase+".", 1) }
	for _, d := range defaults {
		d.Key, d.Follows = ofPhase(d.Key), slices.Clone(d.Follows)
		for i, key := range d.Follows {
			d.Follows[i] = ofPhase(key)
		}
		result.RecordDefault(d)
	}
}

func (r *run) describeChecks() string {
	var checks []string
	for _, kind := range phaseKinds {
		check := map[phaseKind]string{
			haloKind:       "every face came from the right neighbour",
			collectiveKind: "every collective gave the serial answer",
			wavefrontKind:  "every block of a sweep followed those upstream",
			pipelineKind:   "every micro-batch passed the stages in order",
			checkpointKind: "every byte of every checkpoint is in its place",
		}[kind]
		if check != "" && slices.ContainsFunc(r.phases, func(ph *phase) bool { return ph.kind == kind && ph.calls > 0 }) {
			checks = append(checks, check)
		}
	}
	if checks == nil {
		return "every rank finished; the phases move no data to compare"
	}
	return strings.Join(checks, ", ")
}

// describeWork records what one rank would need to compute the whole problem, by which speed-ups go.
func (r *run) describeWork(result *workloads.Result) {
	var work, serial float64
	for _, ph := range r.phases {
		if activity, ok := ph.activity.(computer); ok {
			c := activity.computing()
			seconds := c.work * c.repeats * float64(ph.calls) / c.speed
			if work += seconds; !c.parallel {
				serial += seconds
			}
		}
	}
	if result.Metrics["problem_size"] = r.job.problemSize(); work > 0 {
		result.Metrics["work_s"], result.Metrics["serial_work_share"] = work, serial/work
	}
}

func (r *run) describeLimit(result *workloads.Result, serial, parallel sim.Time) {
	const busiest = "busiest_resource_share"
	elapsed := r.elapsed()
	rest := elapsed - serial - parallel
	// A resource is the limit if it was busy for much of the time that was not computing.
	if result.SetLimit(r.world.Network(), rest); result.Metrics[busiest] > 0 {
		result.Metrics[busiest] *= rest.Seconds() / elapsed.Seconds()
	}
	// The limit names one kind of computing, so that kind alone must outlast the rest.
	if max(serial, parallel) > rest {
		name := "parallel compute"
		if serial > parallel {
			name = "serial compute"
		}
		result.NameLimit("compute", name)
	}
}
