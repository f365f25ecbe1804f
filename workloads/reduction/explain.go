package reduction

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcsim/sim"
	"hpcsim/workloads"
)

// explain names the phase in which the slowest run lost most.
func explain(runs []workloads.Run) []string {
	fastest, slowest := workloads.Extremes(runs)
	if workloads.Tied(fastest.Seconds(), slowest.Seconds()) {
		return nil
	}
	label := func(run workloads.Run) string {
		return workloads.GroupBy([]workloads.Run{run}, func(key string) bool { return workloads.Varies(runs, key) })[0].Label
	}
	lost := func(phase string) float64 { return slowest.Metrics[phase] - fastest.Metrics[phase] }
	phase := slices.MaxFunc([]string{"statistics_s", "histogram_s", "unify_s"}, func(a, b string) int { return cmp.Compare(lost(a), lost(b)) })
	line := fmt.Sprintf("The slowest, %s, loses %v against %s in the %s phase", label(slowest), sim.Seconds(lost(phase)), label(fastest), strings.TrimSuffix(phase, "_s"))
	if busy := slowest.Metrics["front_end_share"]; busy >= 0.5 {
		line += fmt.Sprintf(", with its front end %.0f%% busy", 100*busy)
	}
	return []string{line + "."}
}

// summarise warns of unequal work, and shows the first run's top events.
func summarise(runs []workloads.Run) (lines []string) {
	var kinds []string
	for _, run := range runs {
		if work, _ := workloads.Detail[string](run.Result, "work"); !slices.Contains(kinds, work) {
			kinds = append(kinds, work)
		}
	}
	// A difference that comes from the methods' defaults has a caution of its own, unless an earlier release made the results.
	swept := slices.ContainsFunc([]string{"columns", "bins", "keep_threshold"}, func(key string) bool { return workloads.Varies(runs, "workload."+key) })
	if len(kinds) > 1 && (swept || runs[0].Defaults() == nil) {
		lines = append(lines, fmt.Sprintf("The runs do not do equal work: (%s) against (%s). Set columns, bins and keep_threshold to compare like with like.", kinds[0], kinds[1]))
	}
	first := runs[0]
	events, _ := workloads.Detail[[]topEvent](first.Result, "top_events")
	metrics, _ := workloads.Detail[[]string](first.Result, "metrics")
	if len(events) == 0 {
		return lines
	}
	heading := fmt.Sprintf("Top events by exclusive %s, of %.0f on %.0f threads", metrics[0], first.Metrics["events"], first.Metrics["threads"])
	if len(runs) > 1 {
		heading += " in the first run"
	}
	lines = append(lines, "", heading+":", fmt.Sprintf("  %5s %11s %11s %11s %11s", "share", "mean", "deviation", "min", "max"))
	for _, e := range events {
		lines = append(lines, fmt.Sprintf("  %4.0f%% %11.5g %11.5g %11.5g %11.5g  %.70s", 100*e.Share, e.Mean, e.Deviation, e.Min, e.Max, e.Name))
	}
	return append(lines, "")
}
