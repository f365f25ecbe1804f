package e2e

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testheavy"
	"hpcsim/scenarios"
)

func (r run) seconds() float64 { return r.Metrics["time_s"] }

// ideas holds each built-in scenario to what its first line says it shows.
var ideas = map[string]func(*testing.T, map[string]run){
	"mira-placement": func(t *testing.T, all map[string]run) {
		require.Len(t, all, 14)
		for name, r := range all {
			// An I/O node takes 2.52 GB/s, and one bridge 1.8.
			limit := 4 * min(2.52e9, 1.8e9/r.Metrics["busiest_bridge_share"])
			assert.InDelta(t, 0.96, r.Metrics["bandwidth_Bps"]/limit, 0.04, name)
		}
		assert.Equal(t, all["8 topology-aware"].Details["aggregator_ranks"], all["8 memory-aware"].Details["aggregator_ranks"])
	},
	"theta-placement": func(t *testing.T, all map[string]run) {
		for name, r := range all {
			assert.InDelta(t, 0.95, r.Metrics["bandwidth_Bps"]/(48*190e6), 0.05, name)
		}
	},
	"dragonfly-placement": func(t *testing.T, all map[string]run) {
		assert.Greater(t, all["minimal shortest-path"].seconds(), 1.3*all["minimal random"].seconds())
		assert.InEpsilon(t, all["adaptive random"].seconds(), all["adaptive shortest-path"].seconds(), 0.05)
	},
	"buffer-and-stripe": func(t *testing.T, all map[string]run) {
		assert.Zero(t, all["8 MiB"].Metrics["lock_transfers"])
		for size, r := range all {
			assert.True(t, size == "8 MiB" || r.seconds() > 1.05*all["8 MiB"].seconds(), size)
		}
	},
	"tapioca-vs-mpi-io": func(t *testing.T, all map[string]run) {
		assert.Greater(t, all["mira aos mpi-io"].seconds(), 5*all["mira aos tapioca"].seconds())
		for _, machine := range []string{"mira", "theta"} {
			assert.Greater(t, all[machine+" aos mpi-io"].seconds(), all[machine+" aos tapioca"].seconds())
			assert.Less(t, all[machine+" soa mpi-io"].seconds(), 2*all[machine+" soa tapioca"].seconds())
		}
	},
	"memory-tiers": func(t *testing.T, all map[string]run) {
		assert.Equal(t, all["mcdram"].seconds(), all["auto"].seconds())
		assert.Less(t, all["mcdram"].seconds(), all["ddr"].seconds())
		assert.Less(t, 10*all["ddr"].seconds(), all["ssd"].seconds())
	},
	"saturation": func(t *testing.T, all map[string]run) {
		accepted := func(name string) float64 { return all[name].Metrics["accepted_load"] }
		assert.InEpsilon(t, 0.3, accepted("packet 0.3"), 0.02)
		assert.InEpsilon(t, 0.45, accepted("auto 0.45"), 0.02)
		assert.Less(t, accepted("packet 0.6"), 0.45)
		assert.Greater(t, all["auto 0.6"].Metrics["mean_latency_s"], 10*all["auto 0.1"].Metrics["mean_latency_s"])
	},
	"incast-bystander": func(t *testing.T, all map[string]run) {
		assert.Greater(t, all["false"].Metrics["slowdown"], 4.0)
		assert.Less(t, all["true"].Metrics["slowdown"], 1.1)
	},
	"dragonfly-routing": func(t *testing.T, all map[string]run) {
		assert.Greater(t, all["minimal"].seconds(), 4*max(all["valiant"].seconds(), all["adaptive"].seconds()))
	},
	"allocation": func(t *testing.T, all map[string]run) {
		assert.Less(t, all["contiguous 8 B"].seconds(), all["random 8 B"].seconds())
		assert.Greater(t, all["contiguous 1 MiB"].seconds(), all["random 1 MiB"].seconds())
	},
	"collate-vs-tree": func(t *testing.T, all map[string]run) {
		for _, series := range []string{"mira collate", "mira tree", "theta collate", "theta tree"} {
			assert.Less(t, all["8 "+series].seconds(), all["128 "+series].seconds())
			assert.Equal(t, all["8 mira collate"].Details["work"], all["128 "+series].Details["work"])
		}
	},
	"tree-fanout": func(t *testing.T, all map[string]run) {
		assert.Less(t, all["4"].seconds(), min(all["2"].seconds(), all["16"].seconds()))
		assert.Greater(t, all["4096"].Metrics["front_end_share"], 0.9)
	},
	"tree-placement": func(t *testing.T, all map[string]run) {
		assert.Greater(t, all["dedicated packed"].seconds(), 2*all["dedicated spread"].seconds())
		assert.Less(t, all["shared near"].seconds(), all["dedicated near"].seconds())
	},
	"pim-scaling": func(t *testing.T, all map[string]run) {
		kernel := func(dpus string) float64 { return all[dpus].Metrics["kernel_s"] }
		assert.InEpsilon(t, 4, kernel("64")/kernel("256"), 0.05)
		assert.InEpsilon(t, kernel("1024"), kernel("2560"), 0.02, "padding gives each DPU the same slice")
		assert.Greater(t, all["2560"].seconds(), all["1024"].seconds())
	},
	"pim-tasklets": func(t *testing.T, all map[string]run) {
		kernel := func(tasklets string) float64 { return all[tasklets].Metrics["kernel_s"] }
		assert.InEpsilon(t, 8, kernel("1")/kernel("8"), 0.05)
		assert.InEpsilon(t, kernel("12"), kernel("24"), 0.03)
	},
	"pim-block-size": func(t *testing.T, all map[string]run) {
		assert.Equal(t, `"DMA engine"`, string(all["8 B"].Details["limit"]))
		assert.Equal(t, `"pipeline"`, string(all["1 KiB"].Details["limit"]))
		assert.Greater(t, all["8 B"].Metrics["kernel_s"], 5*all["1 KiB"].Metrics["kernel_s"])
	},
	"pim-phases": func(t *testing.T, all map[string]run) {
		assert.Positive(t, all["1024 true"].Metrics["alloc_s"])
		assert.Zero(t, all["1024 false"].Metrics["alloc_s"])
		assert.Less(t, all["1024 false"].seconds(), all["256 false"].seconds())
		assert.Greater(t, all["1024 true"].seconds(), all["256 true"].seconds())
	},
	"pim-multiplier": func(t *testing.T, all map[string]run) {
		assert.Equal(t, all["software va"].seconds(), all["hardware va"].seconds())
		for _, benchmark := range []string{"ts", "gemv", "hst-s"} {
			assert.Greater(t, all["software "+benchmark].Metrics["kernel_s"], 1.6*all["hardware "+benchmark].Metrics["kernel_s"])
		}
	},
	"broken-links": func(t *testing.T, all map[string]run) {
		assert.InEpsilon(t, 2, all["1 1"].seconds()/all["0 1"].seconds(), 0.01)
	},
	"slow-node": func(t *testing.T, all map[string]run) {
		assert.InEpsilon(t, 2, all["0.5"].seconds()/all["1"].seconds(), 0.02)
	},
	"lost-ost": func(t *testing.T, all map[string]run) {
		assert.InEpsilonSlice(t, []float64{4, 2}, []float64{all["0.25"].seconds() / all["1"].seconds(), all["0"].seconds() / all["1"].seconds()}, 0.02)
	},
	"noise": func(t *testing.T, all map[string]run) {
		assert.Greater(t, all["256 false"].seconds(), 5*all["256 true"].seconds())
		assert.Less(t, all["4 false"].seconds(), 1.5*all["4 true"].seconds())
	},
	"other-jobs": func(t *testing.T, all map[string]run) {
		assert.Less(t, all["contiguous contiguous"].Metrics["slowdown"], 1.2)
		assert.Greater(t, all["random random"].Metrics["slowdown"], 2.0)
	},
	"shared-storage": func(t *testing.T, all map[string]run) {
		assert.InDelta(t, all["240 GB/s"].Metrics["alone_s"], all["240 GB/s"].seconds(), 4.5e-3, "it waits only for the other job's four creates, of 1 ms each")
		assert.Greater(t, all["6 GB/s"].Metrics["slowdown"], 2.0)
	},
	"amdahl": func(t *testing.T, all map[string]run) {
		assert.InEpsilon(t, 0.05+0.95/256, all["256 strong"].seconds(), 1e-9)
		assert.InEpsilon(t, 0.05+0.95*256, all["256 weak"].Metrics["work_s"]/all["256 weak"].seconds(), 1e-9)
	},
	"stencil-checkpoint": func(t *testing.T, all map[string]run) {
		few, many := all["8"].Metrics, all["128"].Metrics
		assert.InEpsilon(t, 16, few["parallel_s"]/many["parallel_s"], 0.05)
		assert.InEpsilon(t, few["checkpoint_s"], many["checkpoint_s"], 0.1)
		assert.Greater(t, many["checkpoint_s"], 2*many["parallel_s"])
	},
	"pencil-fft": func(t *testing.T, all map[string]run) {
		few, many := all["4"].Metrics, all["64"].Metrics
		assert.InEpsilon(t, 16, few["parallel_s"]/many["parallel_s"], 1e-6)
		assert.Less(t, few["collective_s"]/many["collective_s"], 12.0)
	},
	"wavefront": func(t *testing.T, all map[string]run) {
		assert.Less(t, all["16"].seconds(), 0.5*all["1"].seconds())
		assert.Less(t, all["16"].seconds(), 0.8*all["256"].seconds())
	},
	"gpu-allreduce": func(t *testing.T, all map[string]run) {
		assert.Less(t, 2*all["tree 1 KiB"].seconds(), all["ring 1 KiB"].seconds())
		assert.Less(t, 1.2*all["ring 1 GiB"].seconds(), all["tree 1 GiB"].seconds())
		for _, size := range []string{"1 KiB", "4 MiB", "1 GiB"} {
			assert.Equal(t, min(all["ring "+size].seconds(), all["tree "+size].seconds()), all["auto "+size].seconds(), size)
		}
	},
	"llm-training": func(t *testing.T, all map[string]run) {
		assert.InEpsilon(t, all["1 pipeline 16 8"].seconds(), all["16 pipeline 16 8"].seconds(), 0.01)
		assert.Greater(t, all["16 data 16 8"].seconds(), 1.1*all["1 data 16 8"].seconds())
	},
	"hydro": func(t *testing.T, all map[string]run) {
		assert.Less(t, all["8 true"].Metrics["halo_s"], 0.8*all["8 false"].Metrics["halo_s"])
	},
	"pim-search": func(t *testing.T, all map[string]run) {
		one, many := all["1"].Metrics, all["32"].Metrics
		assert.Greater(t, one["kernel_s"], 10*one["input_s"])
		assert.Greater(t, many["input_s"], 2*many["kernel_s"])
		assert.Less(t, many["time_s"], one["time_s"]/5)
		for nodes, r := range all {
			assert.Equal(t, r.Details["planted_at"], r.Details["min_index"], nodes)
		}
	},
	"all-to-all-groups": func(t *testing.T, all map[string]run) {
		assert.Less(t, all["1 16"].seconds(), 0.8*all["4 4"].seconds())
	},
	"edge-list": func(t *testing.T, all map[string]run) {
		// Three hops, and 1 MB or 4 MB at 5 GB/s.
		assert.InEpsilonSlice(t, []float64{200.3e-6, 800.3e-6}, []float64{all["shift"].seconds(), all["bisection"].seconds()}, 1e-9)
	},
	"fat-tree-routing": func(t *testing.T, all map[string]run) {
		const unshared = 1048576 / 12.5e9
		assert.Greater(t, all["deterministic"].seconds(), 4*unshared)
		assert.InDelta(t, 1.5, all["adaptive"].seconds()/unshared, 0.5)
	},
	"fat-tree-rails": func(t *testing.T, all map[string]run) {
		const unshared, latency = 1048576 / 50e9, 200e-9
		for point, sharers := range map[string]float64{"1 by-rail 4": 1, "4 by-rail 4": 1, "1 in-order 4": 1, "4 in-order 4": 4, "1 by-rail 64": 1, "4 by-rail 64": 4} {
			assert.InEpsilon(t, sharers*unshared+latency, all[point].seconds(), 1e-6, point)
		}
	},
	"fat-tree-taper": func(t *testing.T, all map[string]run) {
		const unshared, latency = 1048576 / 12.5e9, 400e-9
		for taper, sharers := range map[string]float64{"1": 1, "2": 2, "4": 4} {
			assert.InEpsilon(t, unshared+latency, all[taper+" shift"].seconds(), 1e-6)
			assert.InEpsilon(t, sharers*unshared+latency, all[taper+" bisection"].seconds(), 1e-6)
		}
	},
	"frontier-interfaces": func(t *testing.T, all map[string]run) {
		for ranks, rate := range map[string]float64{"1": 23.44e9, "2": 2 * 23.44e9, "4": 4 * 23.44e9, "8": 4 * 23.44e9} {
			assert.InEpsilon(t, rate, all[ranks].Metrics["bandwidth_Bps"], 0.01, ranks)
		}
	},
	"rank-mapping": func(t *testing.T, all map[string]run) {
		assert.Equal(t, 1.0, all["listed"].Metrics["mean_hops"])
		// Twelve steps within rows, three of 4 hops between them, and 6 hops back.
		assert.Equal(t, 30.0/16, all["block"].Metrics["mean_hops"])
		assert.Less(t, all["listed"].seconds(), min(all["block"].seconds(), all["random"].seconds()))
	},
	"summit-pingpong": func(t *testing.T, all map[string]run) {
		for size, measured := range map[string]float64{"8 B": 1.28e-6, "64 KiB": 12.49e-6, "4 MiB": 368.63e-6} {
			assert.InEpsilon(t, measured, all[size].seconds(), 0.07, size)
		}
		assert.InEpsilon(t, 2.17e-6, all["1 KiB"].seconds(), 0.4)
	},
	"replay": func(t *testing.T, all map[string]run) {
		var seconds []float64
		for _, r := range all {
			seconds = append(seconds, r.seconds())
		}
		slices.Sort(seconds)
		// Computing takes 4, 2, 0.5 and 0.25 ms, and the messages 1 ms beside it.
		assert.InEpsilonSlice(t, []float64{1e-3, 1e-3, 2e-3, 4e-3}, seconds, 1e-3)
	},
	"pingpong": func(t *testing.T, all map[string]run) {
		assert.InEpsilon(t, 2.38e-6, all["8 B"].seconds(), 0.01)
		assert.InEpsilon(t, 1.8e9, all["1 MiB"].Metrics["bandwidth_Bps"], 0.01)
	},
	"allreduce": func(t *testing.T, all map[string]run) {
		assert.Less(t, all["recursive-doubling 8 B"].seconds(), all["ring 8 B"].seconds())
		assert.Greater(t, all["recursive-doubling 4 MiB"].seconds(), all["ring 4 MiB"].seconds())
	},
	"node-aware": func(t *testing.T, all map[string]run) {
		assert.Less(t, 2*all["node-aware 2 KiB"].seconds(), all["recursive-doubling 2 KiB"].seconds())
		assert.Greater(t, all["node-aware 1 MiB"].seconds(), all["auto 1 MiB"].seconds())
	},
	"halo-mapping": func(t *testing.T, all map[string]run) {
		assert.InEpsilon(t, 5*(20e-6+40e-9+65536/2e9), all["block"].seconds(), 1e-9)
		assert.Greater(t, min(all["CBAT"].seconds(), all["random"].seconds()), 2*all["block"].seconds())
	},
	"contention": func(t *testing.T, all map[string]run) {
		assert.InEpsilon(t, 4, all["bisection"].seconds()/all["shift"].seconds(), 0.01)
		assert.Greater(t, all["incast"].seconds(), 100*all["shift"].seconds())
	},
}

// smaller has the overrides with which the slowest scenarios still show their ideas. With -whole they also run as they are.
var smaller = map[string]string{
	"dragonfly-placement": " job.ranks_per_node=1 workload.particles_per_rank=800000 workload.strategy=shortest-path,random",
	"mira-placement":      " job.ranks_per_node=2 workload.particles_per_rank=200000",
	"theta-placement":     " job.nodes=128 job.ranks_per_node=2 workload.particles_per_rank=800000 workload.strategy=topology-aware,uniform",
	"tapioca-vs-mpi-io":   " job.ranks_per_node=2 workload.particles_per_rank=200000",
	"collate-vs-tree":     " job.nodes=8,128 job.ranks_per_node=1",
	"llm-training":        " workload.tensor=8,8 workload.pipeline=16,16 workload.outermost=pipeline,data machine.taper=1,16",
	"tree-fanout":         " job.nodes=32 workload.fanout=2,4,16,4096",
	"tree-placement":      " job.nodes=64 machine.partition=128",
}

// onlyAtFullSize has the slow scenarios whose ideas need their size, and so need -whole.
var onlyAtFullSize = []string{"buffer-and-stripe", "dragonfly-routing", "noise", "pim-phases", "pim-scaling", "pim-search"}

func TestBuiltInScenariosShowTheirIdeas(t *testing.T) {
	t.Parallel()
	testheavy.Mark(t)
	for _, name := range scenarios.Examples.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if require.Contains(t, ideas, name); slices.Contains(onlyAtFullSize, name) {
				testheavy.WholeOnly(t)
			}
			ideas[name](t, runs(t, name+smaller[name]))
			if testheavy.Whole() && smaller[name] != "" {
				ideas[name](t, runs(t, name))
			}
		})
	}
}

// tiny has the overrides that make each built-in scenario on a preset's network take a moment, whether or not it still shows its idea.
var tiny = map[string]string{
	"allocation":          "job.nodes=16",
	"allreduce":           "job.nodes=8 workload.size=8B,64KiB",
	"buffer-and-stripe":   "job.nodes=24 job.ranks_per_node=1 workload.buffer_size=2MiB,12MiB",
	"collate-vs-tree":     "job.nodes=8 job.ranks_per_node=2 workload.events=10",
	"dragonfly-routing":   "job.nodes=32 workload.shift=16",
	"frontier-interfaces": "workload.window=2 job.ranks_per_node=1,8",
	"incast-bystander":    "job.nodes=8 other_job.1.nodes=16",
	"gpu-allreduce":       "job.nodes=2",
	"llm-training":        "job.nodes=4 workload.layers=4 workload.hidden=768 workload.batch=8 workload.tensor=8 workload.pipeline=2 workload.outermost=data machine.taper=4",
	"lost-ost":            "job.nodes=4 job.ranks_per_node=2",
	"memory-tiers":        "job.ranks_per_node=4",
	"mira-placement":      "job.nodes=32 job.ranks_per_node=1 workload.aggregators=2",
	"node-aware":          "job.nodes=4 job.ranks_per_node=4 workload.size=2KiB,64KiB",
	"noise":               "job.nodes=4",
	"other-jobs":          "job.nodes=8 other_job.1.nodes=16",
	"pim-search":          "job.nodes=4 workload.elements=4096",
	"dragonfly-placement": "job.nodes=32 job.ranks_per_node=1 workload.aggregators=2",
	"pencil-fft":          "job.nodes=4 job.ranks_per_node=4",
	"wavefront":           "job.nodes=2 workload.phase.sweep.blocks=4",
	"hydro":               "job.nodes=4 job.ranks_per_node=8",
	"pingpong":            "job.nodes=32",
	"shared-storage":      "job.nodes=32 job.ranks_per_node=1 other_job.1.nodes=32 other_job.1.ranks_per_node=1",
	"slow-node":           "job.nodes=128 workload.iterations=1",
	"stencil-checkpoint":  "job.nodes=8 workload.iterations=10",
	"summit-pingpong":     "",
	"tapioca-vs-mpi-io":   "job.nodes=32 job.ranks_per_node=1",
	"theta-placement":     "job.nodes=32 job.ranks_per_node=1 workload.aggregators=2",
	"tree-fanout":         "job.nodes=4 workload.events=10 workload.fanout=2,64",
	"tree-placement":      "job.nodes=8 job.ranks_per_node=4 machine.partition=32 workload.events=10",
}

var onNetworkPreset = regexp.MustCompile(`(?m)^(preset = |"machine\.preset" = \[)"`)

func TestBuiltInScenariosOnPresetsVerifyUnderFlowAndAuto(t *testing.T) {
	t.Parallel()
	var onPresets []string
	for _, name := range scenarios.Examples.Names() {
		if text := execute(t, "init "+name+" -"); onNetworkPreset.MatchString(text) && !strings.Contains(text, `preset = "upmem`) {
			onPresets = append(onPresets, name)
		}
	}
	require.ElementsMatch(t, onPresets, slices.Collect(maps.Keys(tiny)))
	for _, name := range onPresets {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			flow, auto := runs(t, name+" model.network=flow "+tiny[name]), runs(t, name+" model.network=auto "+tiny[name])
			require.NotEmpty(t, flow)
			for point, r := range flow {
				assert.Positive(t, r.seconds(), point)
				assert.Positive(t, auto[point].seconds(), point)
			}
		})
	}
}

func TestEveryWorkloadRunsOnEveryPreset(t *testing.T) {
	t.Parallel()
	for _, preset := range scenarios.Presets.Names() {
		if strings.HasPrefix(preset, "upmem") {
			assert.Positive(t, runs(t, "testdata/empty.toml workload.kind=pim machine.preset="+preset)[""].seconds())
			continue
		}
		for _, kind := range []string{"aggregation", "collective", "flows", "halo", "pingpong", "profile-reduction", "stream", "skeleton workload.phase.1.kind=halo"} {
			all := runs(t, "testdata/empty.toml job.nodes=24 job.ranks_per_node=3 machine.preset="+preset+" workload.kind="+kind)
			assert.Positive(t, all[""].seconds(), "%s on %s", kind, preset)
		}
	}
}
