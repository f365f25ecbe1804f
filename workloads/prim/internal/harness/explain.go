package harness

import (
	"cmp"
	"fmt"
	"slices"

	"hpcsim/sim"
	"hpcsim/workloads"
)

var phases = []struct{ metric, name string }{
	{"alloc_s", "allocation"}, {"load_s", "loading"}, {"write_s", "writing"}, {"kernel_s", "the kernel"}, {"read_s", "reading"}, {"free_s", "freeing"},
}

// Explain says where the slowest run loses, where the best run's time went, and what padding added.
func Explain(runs []workloads.Run) []string {
	best, slowest := workloads.Extremes(runs)
	subject, m := "The run", best.Metrics
	if len(runs) > 1 {
		subject = "The best run"
	}
	longest := phases[0]
	for _, phase := range phases {
		if m[phase.metric] > m[longest.metric] {
			longest = phase
		}
	}
	line := fmt.Sprintf("%s spends %.0f%% of its time on %s. Its slowest DPU's pipeline is %.0f%% busy, and its DMA engine %.0f%%.",
		subject, 100*m[longest.metric]/best.Seconds(), longest.name, 100*m["pipeline_share"], 100*m["dma_share"])
	lines := append(lossOf(slowest, best), line)
	if m["cpu_s"] > 0 {
		lines = append(lines, fmt.Sprintf("One core of the host would take %v, %.3g times as long.", sim.Seconds(m["cpu_s"]), m["cpu_s"]/best.Seconds()))
	}
	byPadding := func(a, b workloads.Run) int {
		return cmp.Compare(a.Metrics["padding_share"], b.Metrics["padding_share"])
	}
	const notablePadding = 0.05
	if most := slices.MaxFunc(runs, byPadding); most.Metrics["padding_share"] >= notablePadding {
		padded, _ := workloads.Detail[int](most.Result, "padded_elements")
		lines = append(lines, fmt.Sprintf("Padding changes the problem: to give every tasklet whole blocks, %.0f elements became as many as %d.", most.Metrics["elements"], padded))
	}
	return lines
}

func lossOf(slowest, best workloads.Run) []string {
	if workloads.Tied(best.Seconds(), slowest.Seconds()) {
		return nil
	}
	lost := func(metric string) float64 { return slowest.Metrics[metric] - best.Metrics[metric] }
	worst := phases[0]
	for _, phase := range phases {
		if lost(phase.metric) > lost(worst.metric) {
			worst = phase
		}
	}
	line := fmt.Sprintf("The slowest run spends %v longer on %s than the best", sim.Seconds(lost(worst.metric)), worst.name)
	const pipeline, clearly = "pipeline_share", 0.1
	if worst.metric == "kernel_s" && -lost(pipeline) >= clearly {
		line += fmt.Sprintf(", with its pipeline %.0f%% busy against %.0f%%", 100*slowest.Metrics[pipeline], 100*best.Metrics[pipeline])
	}
	return []string{line + "."}
}
