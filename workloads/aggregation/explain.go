package aggregation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/workloads"
)

const (
	strategyKey    = "workload.strategy"
	maxComparisons = 4
	// nearBound is the share of the storage bound above which a placement has little left to gain.
	nearBound = 0.9
)

// explain gives the storage bound, and why the strategies differ or do not.
func explain(runs []workloads.Run) (lines []string) {
	best := slices.MinFunc(runs, byTime)
	if bound, ok := workloads.Detail[string](best.Result, "storage_bound"); ok && best.Seconds() > 0 {
		least := best.Metrics["data_bytes"] / best.Metrics["storage_bound_Bps"]
		subject := map[bool]string{true: "this run", false: "the best run"}[len(runs) == 1]
		lines = append(lines, fmt.Sprintf("Storage bound: %s, so %v need at least %v; %s reaches %.0f%% of it.",
			bound, sim.Bytes(best.Metrics["data_bytes"]), sim.Seconds(least), subject, 100*least/best.Seconds()))
	}
	comparisons := workloads.GroupBy(runs, func(key string) bool { return key != strategyKey && workloads.Varies(runs, key) })
	if len(comparisons) == len(runs) || len(comparisons) > maxComparisons {
		return lines
	}
	for _, c := range comparisons {
		prefix := "The"
		if c.Label != "" {
			prefix = "With " + c.Label + ", the"
		}
		if len(c.Runs) > 1 {
			lines = append(lines, prefix+" "+compareStrategies(c.Runs))
		}
	}
	return lines
}

func byTime(a, b workloads.Run) int { return cmp.Compare(a.Seconds(), b.Seconds()) }

func compareStrategies(runs []workloads.Run) string {
	fastest, slowest := slices.MinFunc(runs, byTime), slices.MaxFunc(runs, byTime)
	verdict := fmt.Sprintf("strategies differ by up to %.0f%%", 100*(slowest.Seconds()/fastest.Seconds()-1))
	tied := workloads.Tied(fastest.Seconds(), slowest.Seconds())
	if tied {
		verdict = "strategies tie"
	}
	class, _ := workloads.Detail[string](slowest.Result, "limit_class")
	switch bound := slowest.Metrics["storage_bound_Bps"]; {
	case bound > 0 && slowest.Metrics["bandwidth_Bps"] >= nearBound*bound:
		return fmt.Sprintf("%s: storage hides the placement, as even the slowest reaches %.0f%% of the bound.", verdict, 100*slowest.Metrics["bandwidth_Bps"]/bound)
	case tied && storage.IsResource(class):
		return fmt.Sprintf("%s: storage hides the placement (%s).", verdict, limitOf(slowest))
	case tied:
		return fmt.Sprintf("%s (%s).", verdict, limitOf(slowest))
	}
	return fmt.Sprintf("%s: %s.", verdict, cause(fastest, slowest))
}

func limitOf(run workloads.Run) string {
	limit, _ := workloads.Detail[string](run.Result, "limit")
	if limit == workloads.LatencyBound || limit == workloads.SeveralResources {
		return "the limit is " + limit
	}
	return fmt.Sprintf("%s is %.0f%% busy", limit, 100*run.Metrics["busiest_resource_share"])
}

// cause names the phase in which the slowest run lost most, and the bridges if they are why.
func cause(fastest, slowest workloads.Run) string {
	lost := func(phase string) float64 { return slowest.Metrics[phase] - fastest.Metrics[phase] }
	phase := slices.MaxFunc([]string{"io_s", "aggregation_s", "election_s"}, func(a, b string) int { return cmp.Compare(lost(a), lost(b)) })
	slow, fast := slowest.Param(strategyKey), fastest.Param(strategyKey)

	const share = "busiest_bridge_share"
	if class, _ := workloads.Detail[string](slowest.Result, "limit_class"); phase == "io_s" && class == storage.IOLink && lost(share) > 0 {
		return fmt.Sprintf("%s sends %.0f%% of an I/O node's data over one bridge, and %s %.0f%%",
			slow, 100*slowest.Metrics[share], fast, 100*fastest.Metrics[share])
	}
	name := strings.NewReplacer("io_s", "I/O", "_s", "").Replace(phase)
	return fmt.Sprintf("%s spends %v longer in %s than %s (%s)", slow, sim.Seconds(lost(phase)), name, fast, limitOf(slowest))
}
