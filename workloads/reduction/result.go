package reduction

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcsim/sim"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/cost"
)

func (r *run) result() *workloads.Result {
	var unify, statistics, histograms sim.Time
	blocked, ranks := 0.0, float64(len(r.known))
	for _, log := range r.log {
		unify, statistics, histograms = unify+log.unified-log.start, statistics+log.reduced-log.unified, histograms+log.finished-log.reduced
		blocked += log.blockedSeconds / ranks
	}
	result := workloads.NewResult(unify+statistics+histograms, r.check())
	last, m := r.log[len(r.log)-1].summary, result.Metrics
	m["unify_s"], m["statistics_s"], m["histogram_s"], m["blocked_s"] = unify.Seconds(), statistics.Seconds(), histograms.Seconds(), blocked
	m["events"], m["user_events"], m["threads"] = float64(len(last.names)), float64(last.userEvents), float64(last.threads)
	m["histograms"], m["startup_s"], m["extra_nodes"] = float64(len(last.keptCells(0, len(last.names)))), r.log[0].start.Seconds(), 0
	columns := "all"
	if r.exclusiveOnly {
		columns = exclusive
	}
	workloads.SetDetail(result, "work", fmt.Sprintf("%s columns, %d bins, keep_threshold %g", columns, r.binning.bins, r.threshold))
	result.RecordDefault(workloads.Default{Key: "workload.bins", Value: fmt.Sprint(r.binning.bins)})
	result.RecordDefault(workloads.Default{Key: "workload.keep_threshold", Value: fmt.Sprint(r.threshold)})
	workloads.SetDetail(result, "binning", r.binning.rule)
	workloads.SetDetail(result, "metrics", r.source.metrics())
	workloads.SetDetail(result, "top_events", last.topEvents())
	if r.tool != nil {
		r.tool.describe(result)
	}
	result.Notes, result.Files = cost.Report(r.world.Network(), m, append(result.Notes, r.notes...)), r.files()
	return result
}

// check says how the answer was verified.
func (r *run) check() string {
	if r.carriesData {
		return "the statistics and histograms equal a serial computation (real arrays in every message)"
	}
	return "the statistics and histograms equal a serial computation (arrays deferred: worked out afterwards, in the order in which the messages combined them)"
}

type levelBytes struct {
	Level int       `json:"level"`
	Up    sim.Bytes `json:"up_bytes"`
	Down  sim.Bytes `json:"down_bytes"`
}

func (t *treeTool) describe(result *workloads.Result) {
	m, load := result.Metrics, t.load
	m["shutdown_s"] = (t.tornDown - t.log[len(t.log)-1].finished).Seconds()
	m["tree_processes"], m["tree_levels"], m["extra_nodes"] = float64(t.layout.Processes()), float64(t.layout.Depth()+1), float64(t.layout.ExtraNodes())
	m["front_end_busy_s"], m["front_end_bytes"], m["tree_packets"] = load.FrontEndBusy.Seconds(), float64(load.Up[0]), float64(load.Packets)
	if result.Seconds() > 0 {
		m["front_end_share"] = load.FrontEndBusy.Seconds() / result.Seconds()
	}
	levels := make([]levelBytes, len(load.Up))
	for level := range levels {
		levels[level] = levelBytes{level + 1, load.Up[level], load.Down[level]}
	}
	workloads.SetDetail(result, "bytes_by_level", levels)
	workloads.SetDetail(result, "tree_hosts", t.layout.Hosts)
	result.RecordDefault(workloads.Default{Key: "workload.tree_hosts", Value: string(t.layout.Hosts)})
	leaves := t.layout.Leaves()
	if idle := len(leaves) - 1 - slices.Index(leaves, t.layout.LeafOf(len(t.known)-1)); idle > 0 {
		result.Notes = append(result.Notes, fmt.Sprintf("%d of the tree's %d leaves have no back end, since those attach in blocks of one size", idle, len(leaves)))
	}
}

// A topEvent is one of those with the most exclusive time, or whatever the first metric is.
type topEvent struct {
	Name      string  `json:"name"`
	Share     float64 `json:"share"`
	Mean      float64 `json:"mean_all"`
	Deviation float64 `json:"stddev_all"`
	Min       float64 `json:"min"`
	Max       float64 `json:"max"`
}

// repeatsTime reports whether an event is a call path or a sample, whose time the flat events hold already.
func repeatsTime(name string) bool {
	return slices.ContainsFunc([]string{"=>", "[CONTEXT]", "[SAMPLE]", "[UNWIND]", "[SUMMARY]"}, func(mark string) bool { return strings.Contains(name, mark) })
}

func (s *summary) topEvents() []topEvent {
	const shown = 5
	events, total := []topEvent{}, 0.0
	for event, name := range s.names {
		if c := s.statistics[event*len(s.columns)]; !repeatsTime(name) {
			events = append(events, topEvent{Name: name, Mean: c.sum / float64(s.threads), Deviation: c.deviationOverAll(s.threads), Min: c.min, Max: c.max})
			total += c.sum / float64(s.threads)
		}
	}
	slices.SortStableFunc(events, func(a, b topEvent) int { return cmp.Compare(b.Mean, a.Mean) })
	events = events[:min(len(events), shown)]
	for i := range events {
		if total > 0 {
			events[i].Share = events[i].Mean / total
		}
	}
	return events
}
