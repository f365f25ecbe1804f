//go:build unix

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// scalings are workloads that run on 200 nodes and on 2,000, with 16 ranks on each. Their keys are those of [workload].
var scalings = []struct{ preset, keys string }{
	{"mira", "kind=pingpong"},
	{"mira", "kind=flows flows_per_node=4 pattern=random"},
	{"mira", "kind=halo"},
	{"mira", "kind=collective op=allreduce algorithm=rabenseifner size=1MiB"},
	{"mira", "kind=collective op=gather algorithm=linear size=1KiB"},
	{"mira", "kind=collective op=allgather"},
	{"mira", "kind=collective op=scan"},
	{"mira", "kind=aggregation files=per-pset pattern=hacc strategy=topology-aware"},
	{"mira", "kind=aggregation strategy=contention-aware bytes_per_rank=32KiB"},
	{"mira", "kind=aggregation files=per-pset method=mpi-io"},
	{"mira", "kind=aggregation files=per-rank method=independent"},
	{"mira", "kind=profile-reduction method=tree"},
	{"mira", "kind=profile-reduction method=collate events=10"},
	{"theta", "kind=halo"},
	{"theta", "kind=collective op=allreduce"},
	{"theta", "kind=aggregation strategy=topology-aware aggregators=48 bytes_per_rank=32KiB"},
}

var estimate = regexp.MustCompile(`estimated ([\d.]+ \w+)`)

func (b *bench) runScalings(only *regexp.Regexp) error {
	fmt.Println("| Workload | 3,200 ranks | 32,000 ranks | Its estimate | Times the CPU time | Times the memory |\n|---|---|---|---|---|---|")
	for _, s := range scalings {
		name := s.preset + ": " + strings.TrimPrefix(s.keys, "kind=")
		if !only.MatchString(name) {
			continue
		}
		arguments := strings.Fields("empty.toml job.ranks_per_node=16 machine.preset=" + s.preset + strings.ReplaceAll(" "+s.keys, " ", " workload."))
		var costs []cost
		for _, nodes := range []string{"200", "2000"} {
			spent, _, err := b.runHpcsim(append(arguments, "job.nodes="+nodes)...)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			costs = append(costs, spent)
		}
		_, refusal := b.output(slices.Concat([]string{"./hpcsim", "run"}, arguments, []string{"job.nodes=2000", "--max-memory=1MB"})...)
		estimated := estimate.FindStringSubmatch(fmt.Sprint(refusal))
		if estimated == nil {
			return fmt.Errorf("%s gave no estimate: %v", name, refusal)
		}
		fmt.Printf("| %s | %v | %v | %s | %.0f | %.1f |\n", name, costs[0], costs[1], estimated[1], costs[1].CPU.Seconds()/costs[0].CPU.Seconds(), float64(costs[1].PeakBytes)/float64(costs[0].PeakBytes))
	}
	return nil
}
