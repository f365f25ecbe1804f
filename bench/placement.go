//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// placements are varied checkpoints. Keys without a dot are those of [workload].
var placements = []string{
	"mira job.nodes=128 pattern=hacc imbalance=0.5 aggregators=4",
	"mira job.nodes=128 pattern=hacc imbalance=0.5 aggregators=8",
	"mira job.nodes=256 pattern=hacc files=per-pset aggregators=2",
	"mira job.nodes=256 pattern=hacc files=per-pset aggregators=16 layout=soa",
	"mira job.nodes=512 pattern=hacc aggregators=8",
	"mira job.nodes=512 pattern=hacc aggregators=32 buffer_size=8MiB",
	"mira job.nodes=256 pattern=hacc aggregators=8 direction=read",
	"mira job.nodes=256 pattern=hacc aggregators=8 domains=contiguous",
	"mira job.nodes=256 pattern=hacc aggregators=8 job.mapping=random",
	"mira job.nodes=256 pattern=hacc aggregators=16 machine.storage.target=null",
	"mira job.nodes=128 bytes_per_rank=1MiB segments=4 aggregators=6 pipelining=false",
	"mira job.nodes=256 bytes_per_rank=2MiB aggregators=8 machine.link_bandwidth=200MB/s",
	"mira job.nodes=128 bytes_per_rank=16KiB aggregators=4 buffer_size=8MiB",
	"theta job.nodes=128 pattern=hacc aggregators=8 machine.storage.stripe_count=8",
	"theta job.nodes=256 pattern=hacc imbalance=0.5 aggregators=48 machine.storage.stripe_count=48",
	"theta job.nodes=256 pattern=hacc aggregators=24 machine.storage.stripe_count=24 job.allocation=random",
	"theta job.nodes=256 pattern=hacc aggregators=16 machine.storage.stripe_count=16 direction=read",
	"theta job.nodes=256 pattern=hacc aggregators=16 machine.storage.target=null",
	"theta job.nodes=512 pattern=hacc aggregators=32 machine.storage.target=null machine.routing=minimal",
	"theta job.nodes=256 bytes_per_rank=1MiB aggregators=48 machine.storage.stripe_count=48 machine.routing=minimal machine.storage.client_bandwidth=2GB/s",
	"theta job.nodes=256 bytes_per_rank=1MiB aggregators=32 domains=contiguous machine.storage.stripe_count=32",
	"theta job.nodes=128 bytes_per_rank=2MiB aggregators=16 machine.storage.stripe_count=16 machine.link_bandwidth=200MB/s machine.routing=minimal",
}

const strategies = "workload.strategy=balanced,shortest-path,longest-path,topology-aware,memory-aware,contention-aware,uniform,random"

func (b *bench) runPlacements(only *regexp.Regexp) error {
	fmt.Println("| Scenario | Best of the seven | Its limit | `balanced` against that | Against their median |\n|---|---|---|---|---|")
	for _, name := range placements {
		if !only.MatchString(name) {
			continue
		}
		words := strings.Fields(name)
		arguments := []string{"./hpcsim", "run", "empty.toml", "--json", "machine.preset=" + words[0], "job.ranks_per_node=8", "workload.kind=aggregation", strategies}
		if words[0] == "theta" {
			arguments = append(arguments, "machine.storage.stripe_size=16MiB")
		}
		for _, word := range words[1:] {
			if key, _, _ := strings.Cut(word, "="); !strings.Contains(key, ".") {
				word = "workload." + word
			}
			arguments = append(arguments, word)
		}
		type run struct {
			Params  map[string]string
			Metrics map[string]float64
			Details struct {
				Limit string `json:"limit_class"`
			}
		}
		var study struct{ Runs []run }
		output, err := b.output(arguments...)
		if err == nil {
			err = json.Unmarshal([]byte(output), &study)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		ours, seven := study.Runs[0].Metrics["time_s"], study.Runs[1:]
		slices.SortStableFunc(seven, func(a, b run) int { return cmp.Compare(a.Metrics["time_s"], b.Metrics["time_s"]) })
		against := func(r run) float64 { return 100 * (ours/r.Metrics["time_s"] - 1) }
		fmt.Printf("| %s | %s, %.3g s | %s | %+.1f%% | %+.1f%% |\n", strings.NewReplacer("job.", "", "machine.storage.", "", "machine.", "").Replace(name),
			seven[0].Params["workload.strategy"], seven[0].Metrics["time_s"], seven[0].Details.Limit, against(seven[0]), against(seven[3]))
	}
	return nil
}
