//go:build unix

package main

import (
	"fmt"
	"regexp"
	"strings"
)

const (
	checkpoint = "machine.preset=mira job.ranks_per_node=16 workload.kind=aggregation workload.pattern=hacc workload.particles_per_rank=25000 workload.strategy=topology-aware"
	profiles   = "machine.preset=mira job.ranks_per_node=16 workload.kind=profile-reduction"
	equalSweep = "machine.preset=mira job.nodes=512 job.ranks_per_node=16 workload.kind=aggregation workload.pattern=hacc workload.files=per-pset seed=1,2,3,4,5,6,7,8"
)

// largest needs more memory than many computers have, so it runs only if -only picks it.
const largest = "software allreduce, 10,485,760 ranks of a torus"

// machines are the arguments of hpcsim run. Those that start with a key apply to an empty scenario.
var machines = []struct{ name, arguments string }{
	{"HACC checkpoint, a file per pset, all 786,432 ranks of Mira", checkpoint + " job.nodes=49152 workload.files=per-pset"},
	{"the same to one file, 131,072 ranks, 256 aggregators", checkpoint + " job.nodes=8192 workload.aggregators=256"},
	{"software allreduce, all 1,572,864 ranks of Sequoia", "machine.preset=sequoia job.nodes=98304 job.ranks_per_node=16 workload.kind=collective workload.algorithm=recursive-doubling"},
	{largest, "machine.preset=sequoia machine.dims=32x32x20x16x2 job.nodes=655360 job.ranks_per_node=16 workload.kind=collective workload.algorithm=recursive-doubling"},
	{"a sweep of 8 equal points, one worker", equalSweep + " --workers=1"},
	{"a sweep of 8 equal points, two workers", equalSweep + " --workers=2"},
	{"`mira-placement`: 14 runs of 8,192 ranks", "mira-placement"},
	{"`theta-placement`: 7 runs of 8,192 ranks", "theta-placement"},
	{"one HACC file from all 70,272 ranks of Theta", "theta-placement job.nodes=4392 workload.aggregators=56 machine.storage.stripe_count=56 workload.strategy=topology-aware"},
	{"profile reduction by a tree, 65,536 ranks", profiles + " job.nodes=4096 workload.method=tree"},
	{"profile reduction by collate, 65,536 ranks", profiles + " job.nodes=4096 workload.method=collate"},
	{"profile reduction by a tree, all of Mira", profiles + " job.nodes=49152 workload.method=tree workload.columns=exclusive"},
	{"`pencil-fft` on 131,072 ranks of Theta, by node", "pencil-fft job.nodes=2048"},
	{"the same on 8,192 nodes of Mira", "pencil-fft machine.preset=mira job.nodes=8192 job.ranks_per_node=16"},
	{"time series of 2²⁵ values on 2,048 DPUs", "pim-scaling workload.dpus=2048 workload.elements=33554432 workload.query_length=256"},
	{"the same through `pim-search`, on 64 nodes of 256 DPUs", "pim-search job.nodes=64 machine.pim.dpu_ranks=4 workload.elements=33554432 workload.query_length=256 workload.block_size=256 workload.aggregators=8"},
	{"GPUs: allreduce of 1 GiB on 2,048 of Alps", "machine.preset=alps job.nodes=512 workload.kind=collective workload.device=gpu workload.size=1GiB"},
	{"GPUs: the same on `dgx-h100`", "machine.preset=dgx-h100 job.nodes=256 workload.kind=collective workload.device=gpu workload.size=1GiB"},
	{"GPUs: alltoall of 512 KiB a pair on 2,160 of Polaris", "machine.preset=polaris job.nodes=540 workload.kind=collective workload.device=gpu workload.op=alltoall workload.size=512KiB"},
	{"GPUs: `llm-training`, 12 runs on 4,096", "llm-training job.nodes=512 workload.batch=2048 model.gpu_transfers=100000"},
	{"randomly mapped halo, 4,096 ranks", "halo-mapping machine.dims=8x8x8 job.ranks_per_node=8 job.mapping=random workload.grid=16x16x16 workload.iterations=2"},
}

func (b *bench) runMachines(only *regexp.Regexp) error {
	fmt.Println("| Case | Wall time | CPU time, peak memory |\n|---|---|---|")
	for _, m := range machines {
		if !only.MatchString(m.name) || m.name == largest && only.String() == "" {
			continue
		}
		arguments := strings.Fields(m.arguments)
		if strings.Contains(arguments[0], "=") {
			arguments = append([]string{"empty.toml"}, arguments...)
		}
		spent, _, err := b.runHpcsim(arguments...)
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		fmt.Printf("| %s | %.3g s | %v |\n", m.name, spent.Wall.Seconds(), spent)
	}
	return nil
}
