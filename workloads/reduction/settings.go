// Package reduction is TAU's online profile reduction: the profiles of all
// threads become one set of statistics and histograms while the job waits. It
// runs by MPI collectives ("collate") or on a tree of processes, as over MRNet.
package reduction

import (
	"fmt"

	"hpcsim/machine/mpi"
	"hpcsim/machine/overlay"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/cost"
	"hpcsim/workloads/internal/tau"
	"hpcsim/workloads/internal/unfelt"
)

// Kind returns the profile-reduction workload.
func Kind() workloads.Kind {
	return workloads.Kind{
		Name: "profile-reduction", Summary: "TAU's reduction of all threads' profiles, by MPI collectives or over a tree",
		Read: readWorkload, Ranks: ranksOfProfiles,
		Columns: []workloads.Column{
			{Header: "unify", Name: "unify_s"}, {Header: "statistics", Name: "statistics_s"}, {Header: "histograms", Name: "histogram_s"},
			{Header: "ranks blocked", Name: "blocked_s"}, {Header: "front-end busy", Name: "front_end_share"},
			{Header: "tree levels", Name: "tree_levels"}, {Header: "hosts", Name: "tree_hosts"}, {Header: "extra nodes", Name: "extra_nodes"}, {Header: "start-up", Name: "startup_s"},
		},
		Phases: []string{"unify_s", "statistics_s", "histogram_s"}, Work: []string{"threads"},
		WorkKeys:  append([]string{"profiles", "dumps"}, generatedKeys...),
		Explain:   explain,
		Summarise: summarise,
	}
}

type method string

const (
	collate method = "collate"
	tree    method = "tree"
)

type workload struct {
	method        method
	profiles      string
	generated     *generated
	dumps         int
	exclusiveOnly bool
	rankPresence  bool
	binning       binning
	threshold     float64
	batched       bool
	shape         treeSettings
	realBytes     sim.Bytes
	operators     operators

	// Check sets these.
	source      source
	columns     []column
	layout      *overlay.Layout
	notes       []string
	carriesData bool // or else it is deferred
}

var profilesKey = settings.Path("profiles", "a folder of TAU profiles; by default the job has its ranks, and any other job resamples it")

func ranksOfProfiles(keys *settings.Table) int {
	if path := profilesKey.Read(keys); path != "" {
		if folder, err := tau.List(path); err == nil { // Check reports the error
			return len(folder.Ranks)
		}
	}
	return 0
}

func readWorkload(keys *settings.Table) workloads.Workload {
	w := &workload{
		method:        settings.Choice("method", "MPI collectives among the job's ranks, or a tree of other processes", collate, tree).Default(collate).Read(keys),
		profiles:      profilesKey.Read(keys),
		generated:     readGenerated(keys),
		dumps:         settings.Int("dumps", "how many reductions are made").Default(1).AtLeast(1).AtMost(10_000).Read(keys),
		exclusiveOnly: settings.Choice("columns", "which values of an event are reduced", "all", exclusive).Default("all").Read(keys) == exclusive,
		rankPresence:  settings.Choice("presence", "who contributes to an event: threads that called it, or all threads of a rank that knows it", "thread", "rank").Default("thread").Read(keys) == "rank",
		binning: binning{
			bins: settings.Int("bins", "bins of a histogram; by default 20 for collate and 10 for the tree").AtLeast(2).AtMost(10_000).Read(keys),
			rule: settings.Choice("binning", "whose rule places the bins; by default the method's own", collate, tree).Read(keys),
		},
		threshold: settings.Number("keep_threshold", "least share of a metric for an event to get histograms; by default 0 for collate and 0.01 for the tree").AtLeast(0).AtMost(1).Read(keys),
		batched:   settings.Bool("batched_histograms", "collate: one reduce for all histograms, in place of one for each event").Default(false).Read(keys),
		shape:     readTreeSettings(keys),
		realBytes: settings.Size("real_bytes", "most data, over all ranks, that the messages of a dump really carry; a larger run defers the arithmetic, in the same time").Default(64 * sim.MiB).AtMost(16 * sim.GiB).Read(keys),
		operators: newOperators(),
	}
	if w.binning.rule == "" {
		w.binning.rule = w.method
	}
	if w.binning.bins == 0 {
		w.binning.bins = map[method]int{collate: 20, tree: 10}[w.method]
	}
	if !keys.Given("keep_threshold") && w.method == tree {
		w.threshold = 0.01
	}
	return w
}

// The limits keep a run to hours and gigabytes.
const (
	maxValues   = 1e11
	maxCounters = 1 << 27
)

func (w *workload) Check(keys *settings.Table, p *platform.Platform) {
	if w.method == collate {
		keys.Unused("on collate", treeKeys...)
	} else {
		keys.Unused("on the tree", "batched_histograms")
		w.layout = w.shape.place(keys, p)
	}
	if !w.openSource(keys, p) {
		return
	}
	w.columns = columnsOf(w.source.metrics(), w.exclusiveOnly)
	w.carriesData = w.realBytes > 0 && w.dataBytes(p.Job.Ranks()) <= float64(w.realBytes)
	timers := w.source.timers(0)
	cells := float64(len(timers.names) * len(w.columns))
	if values := cells * float64(w.source.threads(0)) * float64(p.Job.Ranks()) * float64(w.dumps); values > maxValues || cells*float64(w.binning.bins*w.dumps) > maxCounters {
		keys.Reject(keys.FirstGiven("events", "profiles", "bins", "threads", "dumps"),
			fmt.Sprintf("makes about %.2g values and %.2g histogram counters; the limits are %g and %d", values, cells*float64(w.binning.bins*w.dumps), maxValues, maxCounters),
			`use fewer events, threads, bins or dumps, or columns = "exclusive"`)
	}
}

// dataBytes is what all ranks give to a dump, if every event gets histograms.
func (w *workload) dataBytes(ranks int) float64 {
	const perStatistic, perBin = 32, 4
	return float64(ranks) * float64(w.source.mostEvents()*len(w.columns)) * float64(perStatistic+perBin*w.binning.bins)
}

func (w *workload) openSource(keys *settings.Table, p *platform.Platform) bool {
	if w.profiles == "" {
		keys.Unused("on generated profiles, in which every thread calls every event of its rank", "presence")
		w.generated.prepare(p.Seed)
		w.source = w.generated
		return true
	}
	keys.Unused("with real profiles", generatedKeys...)
	m, err := readMeasured(w.profiles)
	if err != nil {
		keys.RejectFile("profiles", err)
		return false
	}
	m.resample(p.Job.Ranks(), p.Seed)
	if w.source, w.notes = m, m.notes; w.rankPresence {
		w.source = rankPresence{m}
	}
	return true
}

func (*workload) Unfelt() []string { return unfelt.Besides(unfelt.Compute, unfelt.Alltoall) }

// PacketHops counts the statistics and the histograms of each dump, as if every event had histograms.
func (w *workload) PacketHops(p *platform.Platform) float64 {
	const perStatistic, perBin = 48, 4
	timers := w.source.timers(0)
	cells, collectives := len(timers.names)*len(w.columns), cost.CollectivesOn(p)
	statistics, histogram := sim.Bytes(cells*perStatistic), sim.Bytes(perBin*w.binning.bins)
	if w.method == tree {
		return float64(w.dumps) * collectives.PacketHops(mpi.OpReduce, mpi.Linear, statistics+sim.Bytes(cells)*histogram)
	} else if w.batched {
		cells, histogram = 1, sim.Bytes(cells)*histogram
	}
	return float64(w.dumps) * (collectives.PacketHops(mpi.OpAllreduce, mpi.Auto, statistics) + float64(cells)*collectives.PacketHops(mpi.OpReduce, mpi.Auto, histogram))
}
