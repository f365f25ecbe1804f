// Package explain says where a run's time went, and which upgrade of the machine would help.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"hpcsim/analysis"
	"hpcsim/internal/base/device"
	"hpcsim/internal/record"
	"hpcsim/internal/scenario"
	"hpcsim/internal/study"
	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// upgrades name the keys of [machine] that make one resource twice as good. Rates, sizes and speeds double, and times halve.
var upgrades = []struct {
	name string
	keys []string
}{
	{"network links twice as fast", []string{"link_bandwidth", "green_bandwidth", "black_bandwidth", "blue_bandwidth"}},
	{"network interfaces twice as fast", []string{"injection_bandwidth", "duplex_bandwidth", "transfer_bandwidth", "message_gap"}},
	{"router buffers twice as large", []string{"router_buffer"}},
	{"half the latency", []string{"hop_latency", "interface_latency", "combine_latency", "memory_latency"}},
	{"half the overheads of MPI", []string{
		"send_overhead", "receive_overhead", "local_*overhead", "handshake_overhead", "rendezvous_overhead", "medium_overhead", "eager_*_bandwidth",
		"collective_overhead", "reduce_overhead", "step_overhead", "shared_cell_overhead", "pack_*", "registration_overhead", "registration_bandwidth",
	}},
	{"memory twice as fast", []string{"memory_bandwidth", "copy_bandwidth", "cache_bandwidth", "cpu.*bandwidth", "memory.*.bandwidth", "memory.*.write_bandwidth"}},
	{"processors twice as fast", []string{"compute_speed", "cpu.core_flops", "reduce_bandwidth", "host_operation_time"}},
	{"GPUs twice as fast", []string{"gpu.flops"}},
	{"GPU memory twice as fast", []string{"gpu.memory_bandwidth"}},
	{"links between GPUs twice as fast", []string{"gpu.link_bandwidth", "gpu.host_bandwidth"}},
	{"PCIe twice as fast", []string{"gpu.pcie_bandwidth"}},
	{"half the overheads of NCCL", []string{"gpu.nccl.*_overhead", "gpu.nccl.*l_latency", "gpu.nccl.*k_latency", "gpu.nccl.rendezvous_latency", "gpu.nccl.*_gap", "gpu.nccl.*_bandwidth"}},
	{"collective hardware twice as fast", []string{"collective_bandwidth"}},
	{"I/O links twice as fast", []string{"storage.bandwidth"}},
	{"I/O nodes twice as fast", []string{"storage.io_node_*_bandwidth"}},
	{"LNET routers twice as fast", []string{"storage.lnet_bandwidth"}},
	{"OSTs twice as fast", []string{"storage.ost_bandwidth"}},
	{"file system twice as fast", []string{"storage.filesystem_bandwidth"}},
	{"storage clients twice as fast", []string{"storage.client_*bandwidth", "storage.node_*bandwidth"}},
	{"half the time of requests and locks", []string{"storage.request_*", "storage.partial_write_cost", "storage.lock_time"}},
	{"half the time of creates, opens and closes", []string{"storage.create_cost", "storage.open_cost", "storage.close_cost", "storage.metadata_latency"}},
	{"DPU clock twice as fast", []string{"frequency"}},
	{"DMA twice as fast", []string{"dma_*"}},
	{"host transfers twice as fast", []string{"write_bandwidth", "read_bandwidth", "wram_byte_time"}},
	{"half the overheads of the host library", []string{"write_overhead", "read_overhead", "wram_*_overhead", "rank_overhead", "launch_*", "alloc_*", "free_*"}},
}

// An Upgrade is a run on a better machine.
type Upgrade struct {
	Name      string   `json:"name"`
	Overrides []string `json:"overrides"`
	Seconds   float64  `json:"time_s,omitempty"`
	// Latency is that of traffic at a load, which is judged by it.
	Latency float64 `json:"mean_latency_s,omitempty"`
	Error   string  `json:"error,omitempty"`
}

func (u Upgrade) score() float64 { return cmp.Or(u.Latency, u.Seconds) }

func scoreOf(o analysis.Outcome) float64 { return cmp.Or(o.Metrics["mean_latency_s"], o.Seconds()) }

// improved returns a key's value made twice as good, or false if it is free or unlimited already.
func improved(point *scenario.Point, key string) (string, bool) {
	written, declared, _ := point.Value(key)
	number := func(value float64, unit string) (string, bool) {
		return strconv.FormatFloat(value, 'f', -1, 64) + unit, value > 0
	}
	switch declared.Type {
	case "rate":
		rate, _ := sim.ParseRate(written)
		return number(2*float64(rate)/1e9, "GB/s")
	case "time":
		time, _ := sim.ParseTime(written)
		return number(math.Ceil(float64(time)/2)/1e3, "ns")
	case "size": // of a buffer, which only the packet model fills
		size, _ := sim.ParseBytes(written)
		return fmt.Sprint(2*int64(size), "B"), size > 0 && point.Platform.Spec.Model == machine.PacketModel
	case "frequency":
		frequency, _ := sim.ParseFrequency(written)
		return number(2*float64(frequency)/1e6, "MHz")
	}
	value, _ := strconv.ParseFloat(written, 64)
	if path.Ext(key) == ".compute_speed" || strings.HasSuffix(key, "flops") {
		return number(2*value, "")
	}
	return number(value/2, "")
}

// sameTraffic returns overrides under which a run at a load offers the same messages after an upgrade.
func sameTraffic(point *scenario.Point, o analysis.Outcome, upgraded []string) []string {
	load, rateKey := o.Metrics["offered_load"], "injection_bandwidth"
	if load == 0 {
		return nil
	} else if point.Platform.Spec.InjectionBandwidth == sim.Unlimited {
		rateKey = "link_bandwidth"
	}
	if slices.Contains(upgraded, rateKey) { // the load is a share of that rate
		load /= 2
	}
	return []string{fmt.Sprint("workload.load=", load), fmt.Sprintf("workload.duration=%.3fns", o.Metrics["duration_s"]*1e9)}
}

// Upgrades reruns a point with each resource doubled, and returns the best first. It skips storage if the recording shows none in use.
func Upgrades(ctx context.Context, plan *scenario.Plan, index int, original analysis.Outcome, kinds []workloads.Kind, options study.Options) ([]Upgrade, error) {
	point, err := plan.Point(index)
	if err != nil {
		return nil, err
	}
	var tried []Upgrade
	var runs study.List
	for _, u := range upgrades {
		upgrade := Upgrade{Name: u.name}
		for _, d := range point.Declarations() {
			name := device.AsOnServer(d.Name)
			wanted := slices.ContainsFunc(u.keys, func(key string) bool { ok, _ := path.Match("machine."+key, name); return ok })
			wanted = wanted && (point.UsesGPUs || !strings.HasPrefix(name, device.GPU.KeyPrefix()))
			if onStorage, _ := path.Match("machine.storage.*", d.Name); !wanted || onStorage && original.Recording.Causes[record.CauseNames[record.Storage]] == 0 {
				continue
			} else if value, ok := improved(point, d.Name); ok {
				upgrade.Overrides = append(upgrade.Overrides, fmt.Sprint(d.Name, "=", value))
			}
		}
		if upgrade.Overrides == nil {
			continue
		}
		upgrade.Overrides = append(upgrade.Overrides, sameTraffic(point, original, u.keys)...)
		better, err := plan.Only(index, upgrade.Overrides...)
		if err != nil {
			return nil, err
		} else if checked, err := better.Check(ctx, kinds, 0); err == nil { // else a key is at the end of its range
			tried, runs = append(tried, upgrade), append(runs, checked)
		}
	}
	var outcomes []analysis.Outcome
	if options.Observe = nil; runs != nil {
		outcomes = study.Run(ctx, runs, options).Outcomes
	}
	for i, o := range outcomes {
		if tried[i].Error = o.Error; o.Result != nil {
			tried[i].Seconds, tried[i].Latency = o.Seconds(), o.Metrics["mean_latency_s"]
		}
	}
	slices.SortStableFunc(tried, func(a, b Upgrade) int {
		return cmp.Or(cmp.Compare(a.Error, b.Error), cmp.Compare(a.score(), b.score()))
	})
	return tried, nil
}
