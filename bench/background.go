//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// crowdedMachine is small enough to simulate every transfer, and its neighbour slows a halo severalfold.
const crowdedMachine = `
machine = {link_bandwidth = "2 GB/s", injection_bandwidth = "4 GB/s", hop_latency = "100 ns", packet_size = "2 KiB"}
job = {nodes = 8, allocation = "random"}
workload = {kind = "halo"}
other_job = [{nodes = 24, allocation = "random", workload = {kind = "background"}}]
`

const (
	smallDragonfly = " machine.kind=dragonfly machine.groups=3 machine.chassis=1 machine.routers=4 machine.nodes_per_router=3 machine.routing=adaptive"
	smallTorus     = " machine.kind=torus machine.dims=6x6"
)

// neighbours give the keys of the halo, and after the bar those of the background job.
var neighbours = []struct{ name, machine, keys, models string }{
	{"short bursts", smallDragonfly, "size=64KiB compute=200ms iterations=500 |", "auto flow"},
	{"short bursts on a torus", smallTorus, "size=64KiB compute=200ms iterations=500 |", "auto flow"},
	{"bursts as long as a transfer", smallDragonfly, "size=2MiB compute=300ms iterations=300 |", "auto flow"},
	{"long bursts", smallTorus, "size=64MiB compute=2s iterations=50 |", "auto flow"},
	{"long transfers", smallDragonfly, "size=8GiB iterations=3 |", "auto flow"},
	{"long transfers on a torus", smallTorus, "size=8GiB iterations=3 | window=2", "auto flow"},
	{"a neighbour that pauses", smallTorus, "size=256KiB compute=500ms iterations=500 | pause=50ms", "auto flow"},
	{"a neighbour of small transfers", smallTorus, "size=16KiB compute=1ms iterations=200 | size=32KiB", "auto flow packet"},
}

// runBackground measures what fast-forwarding changes. It begins at once there, and not after the usual exact transfers.
func (b *bench) runBackground(only *regexp.Regexp) error {
	if err := b.write("crowded.toml", crowdedMachine); err != nil {
		return err
	}
	fmt.Println("| Case | Model | Times longer than alone that the exchanges take | Error in their time | Error in the neighbour's bandwidth | Times fewer transfers |\n|---|---|---|---|---|---|")
	for _, c := range neighbours {
		for model := range strings.FieldsSeq(c.models) {
			if !only.MatchString(c.name + " " + model) {
				continue
			}
			own, theirs, _ := strings.Cut(" "+c.keys, " |")
			keys := "crowded.toml model.network=" + model + c.machine + strings.ReplaceAll(own, " ", " workload.") + strings.ReplaceAll(theirs, " ", " other_job.1.workload.")
			exact, err := b.runBeside(keys + " other_job.1.workload.fast_forward=false")
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			fast, err := b.runBeside(keys + " other_job.1.workload.exact_transfers=0")
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			fmt.Printf("| %s | %s | %.1f | %+.1f%% | %+.1f%% | %.0f |\n", c.name, model, exact.exchanges/exact.alone,
				100*(fast.exchanges/exact.exchanges-1), 100*(fast.bandwidth/exact.bandwidth-1), exact.transfers/fast.transfers)
		}
	}
	return nil
}

type besideResult struct{ exchanges, alone, bandwidth, transfers float64 }

func (b *bench) runBeside(keys string) (besideResult, error) {
	output, err := b.output(slices.Concat([]string{"./hpcsim", "run", "--json"}, strings.Fields(keys))...)
	var study struct {
		Runs []struct {
			Metrics map[string]float64
			Details struct {
				Others []struct{ Metrics map[string]float64 } `json:"other_jobs"`
			}
		}
	}
	if err == nil {
		err = json.Unmarshal(output, &study)
	}
	if err != nil {
		return besideResult{}, err
	}
	m, other := study.Runs[0].Metrics, study.Runs[0].Details.Others[0].Metrics
	return besideResult{m["time_s"] - m["compute_s"], m["alone_s"] - m["compute_s"], other["bandwidth_Bps"], other["simulated_transfers"]}, nil
}
