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
	methodKey      = "workload.method"
	maxComparisons = 4
	// nearBound is the share of the storage bound above which a run has little left to gain.
	nearBound = 0.9
)

// explain gives the storage bound, and why the runs differ or do not.
func explain(runs []workloads.Run) (lines []string) {
	machines := workloads.GroupBy(runs, func(key string) bool { return key == "machine.preset" })
	for _, machine := range machines {
		if line := boundOf(machine.Runs); line != "" && len(machines) > 1 {
			lines = append(lines, "["+machine.Label+"] "+line)
		} else if line != "" {
			lines = append(lines, line)
		}
	}
	subject := comparedKey(runs)
	comparisons := workloads.GroupBy(runs, func(key string) bool { return key != subject && workloads.Varies(runs, key) })
	comparisons = slices.DeleteFunc(comparisons, func(c workloads.Group) bool { return len(c.Runs) == 1 || subject == "" })
	lead := "With "
	if len(comparisons) > maxComparisons {
		lead = fmt.Sprintf("Of %d comparisons, the widest: with ", len(comparisons))
		comparisons = []workloads.Group{slices.MaxFunc(comparisons, func(a, b workloads.Group) int { return cmp.Compare(spread(a.Runs), spread(b.Runs)) })}
	}
	for _, c := range comparisons {
		prefix := "The"
		if c.Label != "" {
			prefix = lead + c.Label + ", the"
		}
		lines = append(lines, prefix+" "+compare(subject, c.Runs)+".")
	}
	return lines
}

func boundOf(runs []workloads.Run) string {
	best, _ := workloads.Extremes(runs)
	bound, ok := workloads.Detail[string](best.Result, "storage_bound")
	if !ok || best.Seconds() == 0 {
		return ""
	}
	least, subject := best.Metrics["data_bytes"]/best.Metrics["storage_bound_Bps"], "the best run"
	if len(runs) == 1 {
		subject = "this run"
	}
	return fmt.Sprintf("Storage bound: %s, so %v need at least %v; %s reaches %.0f%% of it.",
		bound, sim.Bytes(best.Metrics["data_bytes"]), sim.Seconds(least), subject, 100*least/best.Seconds())
}

// spread is the slowest run's time over the fastest's.
func spread(runs []workloads.Run) float64 {
	fastest, slowest := workloads.Extremes(runs)
	return slowest.Seconds() / fastest.Seconds()
}

// comparedKey picks the key whose effect to explain: the strategy, or the method, or else the last that varies.
func comparedKey(runs []workloads.Run) string {
	keys := []string{strategyKey, methodKey}
	for _, param := range slices.Backward(runs[0].Params) {
		keys = append(keys, param.Key)
	}
	if i := slices.IndexFunc(keys, func(key string) bool { return workloads.Varies(runs, key) }); i >= 0 {
		return keys[i]
	}
	return ""
}

func compare(key string, runs []workloads.Run) string {
	fastest, slowest := workloads.Extremes(runs)
	things, hidden := "runs", "the difference"
	slow, fast := slowest.Param(key), fastest.Param(key)
	switch key {
	case strategyKey:
		things, hidden = "strategies", "the placement"
	case methodKey:
		things = "methods"
	default:
		slow = workloads.Param{Key: key}.Name() + " = " + slow
	}
	tied, ratio := workloads.Tied(fastest.Seconds(), slowest.Seconds()), spread(runs)
	verdict := fmt.Sprintf("%s differ by up to %.0f%%", things, 100*(ratio-1))
	switch {
	case tied:
		verdict = things + " tie"
	case fastest.Seconds() == 0:
		verdict = things + " differ"
	case ratio >= 2:
		verdict = fmt.Sprintf("%s differ by up to %.1f times", things, ratio)
	}
	switch bound := slowest.Metrics["storage_bound_Bps"]; {
	case bound > 0 && bound == fastest.Metrics["storage_bound_Bps"] && slowest.Metrics["bandwidth_Bps"] >= nearBound*bound:
		return fmt.Sprintf("%s: storage hides %s, as even the slowest reaches %.0f%% of its bound", verdict, hidden, 100*slowest.Metrics["bandwidth_Bps"]/bound)
	case tied && storage.IsResource(limitClass(slowest)):
		return fmt.Sprintf("%s: storage hides %s (%s)", verdict, hidden, limitOf(slowest))
	case tied:
		return fmt.Sprintf("%s (%s)", verdict, limitOf(slowest))
	}
	return fmt.Sprintf("%s: %s %s", verdict, slow, cause(slowest, fastest, fast))
}

func limitClass(run workloads.Run) string {
	class, _ := workloads.Detail[string](run.Result, "limit_class")
	return class
}

func limitOf(run workloads.Run) string {
	limit, _ := workloads.Detail[string](run.Result, "limit")
	if limit == workloads.LatencyBound || limit == workloads.SeveralResources || limit == storage.Locks || run.Metrics["busiest_resource_share"] == 0 {
		return "the limit is " + limit
	}
	return fmt.Sprintf("%s is %.0f%% busy", limit, 100*run.Metrics["busiest_resource_share"])
}

// cause names the phase in which the slowest run lost most, and for I/O the mechanism, where the run shows one.
func cause(slowest, fastest workloads.Run, fast string) string {
	more := func(metric string) float64 { return slowest.Metrics[metric] - fastest.Metrics[metric] }
	phase := slices.MaxFunc([]string{"io_s", "aggregation_s", "election_s", "metadata_s"}, func(a, b string) int { return cmp.Compare(more(a), more(b)) })
	lockSeconds := func(run workloads.Run) float64 { return run.Metrics["lock_wait_share"] * run.Metrics["io_s"] }
	const share = "busiest_bridge_share"
	bound, _ := workloads.Detail[string](slowest.Result, "storage_bound")
	switch sieved := slowest.Metrics["storage_bytes"] / slowest.Metrics["data_bytes"]; {
	case phase != "io_s":
	case sieved >= 1.5 && more("storage_bytes") > 0:
		return fmt.Sprintf("moves %.1f times its data to or from storage, since each call takes in the holes between its pieces", sieved)
	case limitClass(slowest) == storage.IOLink && more(share) > 0:
		return fmt.Sprintf("sends %.0f%% of an I/O node's data over one bridge, and %s %.0f%%", 100*slowest.Metrics[share], fast, 100*fastest.Metrics[share])
	case lockSeconds(slowest)-lockSeconds(fastest) >= more(phase)/2:
		return fmt.Sprintf("has its writes wait for locks %.0f%% of their time, and %s %.0f%%", 100*slowest.Metrics["lock_wait_share"], fast, 100*fastest.Metrics["lock_wait_share"])
	case bound != "" && slowest.Metrics["storage_bound_Bps"] < fastest.Metrics["bandwidth_Bps"]:
		return "is held to " + bound
	}
	name := strings.NewReplacer("io_s", "I/O", "_s", "").Replace(phase)
	return fmt.Sprintf("spends %v longer in %s than %s (%s)", sim.Seconds(more(phase)), name, fast, limitOf(slowest))
}
