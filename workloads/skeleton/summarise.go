package skeleton

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hpcsim/sim"
	"hpcsim/workloads"
)

// Past these counts, the lines would hide the table.
const (
	maxCurves = 6
	maxPoints = 12
)

// summarise lists the phases of a single run, and gives the speed-ups of a sweep over the size of the job.
func summarise(runs []workloads.Run) []string {
	if len(runs) == 1 {
		return listPhases(runs[0])
	}
	for _, key := range []string{"job.nodes", "job.ranks", "job.ranks_per_node"} {
		if workloads.Varies(runs, key) {
			return listCurves(runs, key)
		}
	}
	return nil
}

func listPhases(run workloads.Run) []string {
	reports, _ := workloads.Detail[[]phaseReport](run.Result, "phases")
	var total float64
	var width int
	for _, r := range reports {
		total, width = total+r.Seconds, max(width, len(r.Name))
	}
	lines := []string{"Phases:"}
	for _, r := range reports {
		each := sim.Seconds(r.Seconds / float64(max(r.Calls, 1)))
		line := fmt.Sprintf("  %-*s %4.0f%%  %d × %v, %s", width, r.Name, 100*r.Seconds/cmp.Or(total, 1), r.Calls, each, r.describe())
		lines = append(lines, line)
	}
	return append(lines, "")
}

func (r phaseReport) describe() string {
	text, sides := string(r.Kind), strings.ReplaceAll(strings.Trim(fmt.Sprint(r.Grid), "[]"), " ", "×")
	add := func(applies bool, format string, args ...any) {
		if applies {
			text += fmt.Sprintf(format, args...)
		}
	}
	switch r.Kind {
	case haloKind:
		add(true, " on a grid of %s, with faces of up to %v", sides, slices.Max(r.Faces))
		add(r.Neighbours > 0, " and %d neighbours", r.Neighbours)
	case checkpointKind:
		add(true, " of %v, %v a rank", r.Data, r.Size)
	case collectiveKind:
		text = string(r.Op)
		add(r.Size > 0, " of %v", r.Size)
		add(r.Algorithm != "", " by %s", r.Algorithm)
		add(r.Along != nil, ", along %s (%s)", strings.Join(r.Along, " and "), sides)
	case wavefrontKind:
		add(true, " of %d blocks on a grid of %s; ranks are idle for %.0f%% of it", r.Pieces, sides, 100*r.Idle)
	case pipelineKind:
		add(true, " of %d micro-batches through a line of %s; stages are idle for %.0f%% of it", r.Pieces, sides, 100*r.Idle)
	}
	add(r.Bound != "", ", bound by %s", r.Bound)
	add(r.HeaviestLoad > 0, "; the busiest rank has %.3g times the mean", r.HeaviestLoad)
	add(r.Overlaps, "; this is what the overlap did not hide")
	return text
}

func listCurves(runs []workloads.Run, sizeKey string) (lines []string) {
	curves := workloads.GroupBy(runs, func(key string) bool { return !follows(runs, key, sizeKey) })
	curves = slices.DeleteFunc(curves, func(g workloads.Group) bool {
		return len(g.Runs) < 2 || slices.ContainsFunc(g.Runs, func(run workloads.Run) bool { return run.Seconds() == 0 })
	})
	for _, curve := range curves[:min(len(curves), maxCurves)] {
		lines = append(lines, listCurve(curve, sizeKey)...)
	}
	if len(curves) > maxCurves {
		lines = append(lines, fmt.Sprintf("That is %d of %d curves; sweep fewer keys to see the others.", maxCurves, len(curves)), "")
	}
	return lines
}

// follows reports whether the value of a key is fixed by that of the leader, as when they are swept together.
func follows(runs []workloads.Run, key, leader string) bool {
	return !slices.ContainsFunc(workloads.GroupBy(runs, func(k string) bool { return k == leader }), func(g workloads.Group) bool {
		return workloads.Varies(g.Runs, key)
	})
}

// listCurve reckons as the report's figure does: work done in a second, against the smallest job.
func listCurve(curve workloads.Group, sizeKey string) []string {
	size := func(run workloads.Run) float64 {
		n, _ := strconv.ParseFloat(strings.TrimSpace(run.Param(sizeKey)), 64)
		return n
	}
	runs := slices.SortedStableFunc(slices.Values(curve.Runs), func(a, b workloads.Run) int { return cmp.Compare(size(a), size(b)) })
	base, last := runs[0], runs[len(runs)-1]
	rows := []string{strings.TrimPrefix(sizeKey, "job."), "speed-up", "efficiency"}
	if base.Metrics["serial_work_share"] > 0 {
		law := "Amdahl's law"
		if last.Metrics["problem_size"] != base.Metrics["problem_size"] {
			law = "Gustafson's law"
		}
		rows = append(rows, law)
	}
	for i, name := range rows {
		rows[i] = fmt.Sprintf("  %-15s", name)
	}
	shown := min(len(runs), maxPoints)
	for point := range shown {
		run := runs[point*(len(runs)-1)/(shown-1)]
		speedUp := rate(run) / rate(base)
		cells := []string{
			fmt.Sprintf("%.0f", size(run)), fmt.Sprintf("%.2f", speedUp),
			fmt.Sprintf("%.0f%%", 100*speedUp*size(base)/size(run)), fmt.Sprintf("%.2f", idealRate(run)/idealRate(base)),
		}
		for i := range rows {
			rows[i] += fmt.Sprintf(" %7s", cells[i])
		}
	}
	return slices.Concat([]string{strings.TrimSuffix("Scaling with "+curve.Label, " with ") + ":"}, rows, []string{""})
}

func rate(run workloads.Run) float64 {
	return cmp.Or(run.Metrics["work_s"], run.Metrics["problem_size"]) / run.Seconds()
}

// idealRate is the rate with even loads, and nothing but computing.
func idealRate(run workloads.Run) float64 {
	serial := run.Metrics["serial_work_share"]
	return 1 / (serial + (1-serial)/run.Metrics["ranks"])
}
