//go:build unix

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hpcsim/sim"
)

// memoryCases take about 100 to 400 MB. Each is a preset, its nodes and ranks on each, and keys, which without a table are the workload's.
var memoryCases = []string{
	"mira 3072 16 kind=profile-reduction method=tree columns=exclusive events=20",
	"theta 600 64 kind=profile-reduction method=tree events=20",
	"summit 250 16 kind=profile-reduction method=tree events=300 real_bytes=1GiB",
	"frontier 1000 8 kind=profile-reduction method=tree events=400 rank_specific=0.1 columns=exclusive",
	"mira 3072 16 kind=profile-reduction events=4 columns=exclusive real_bytes=0",
	"theta 600 64 kind=profile-reduction events=4 columns=exclusive",
	"mira 256 16 kind=profile-reduction events=300 columns=exclusive batched_histograms=true real_bytes=1GiB",
	"frontier 8 8 kind=profile-reduction events=50000 batched_histograms=true",
	"alps 1024 4 kind=collective device=gpu size=1GiB",
	"dgx-h100 512 8 kind=collective device=gpu op=allgather size=1MiB",
	"dgx-h100 512 8 kind=llm-training layers=96 hidden=12288 heads=96 batch=512 tensor=8 pipeline=4",
	"mira 2048 16 kind=halo",
	"mira 16384 16 kind=pingpong",
	"theta 4096 64 kind=pingpong",
	"mira 2048 16 kind=sendrecv iterations=2",
	"summit 1000 24 kind=sendrecv iterations=2 size=1MiB",
	"mira 256 16 kind=stream size=8",
	"theta 256 16 kind=stream",
	"frontier 512 8 kind=stream size=64KiB",
	"mira 1024 16 kind=halo",
	"theta 256 64 kind=halo size=8",
	"frontier 2000 8 kind=halo size=1MiB",
	"summit 500 24 kind=halo size=1MiB job.mapping=random",
	"mira 1024 16 kind=halo size=1MiB model.network=flow",
	"mira 49152 1 kind=flows",
	"theta 4096 1 kind=flows pattern=random flows_per_node=16",
	"summit 4096 1 kind=flows pattern=random flows_per_node=32",
	"frontier 700 1 kind=flows pattern=all-to-all size=1KiB",
	"mira 32768 1 kind=flows pattern=incast model.network=flow",
	"theta 1024 1 kind=flows size=32KiB model.network=packet",
	"mira 1024 16 kind=skeleton phase.a.kind=parallel phase.a.time=1s phase.b.kind=halo phase.c.kind=allreduce scaling=weak",
	"theta 512 64 kind=skeleton phase.a.kind=parallel phase.a.time=1s phase.c.kind=allreduce",
	"mira 1024 16 kind=skeleton phase.a.kind=halo phase.b.kind=checkpoint phase.b.files=per-pset phase.b.size=64KiB scaling=weak",
	"mira 1024 16 kind=replay file=ring.goal",
	"theta 256 64 kind=replay file=ring.ti",
	"upmem - - kind=pim benchmark=va dpus=2048 elements=16777216",
	"upmem - - kind=pim benchmark=ts dpus=2048 elements=4194304 query_length=16 block_size=64",
	"upmem - - kind=pim benchmark=scan-ssa dpus=256 elements=8388608",
	"upmem - - kind=pim benchmark=sel dpus=256 elements=8388608",
	"upmem - - kind=pim benchmark=spmv dpus=256 elements=4194304",
	"upmem - - kind=pim benchmark=bfs dpus=64 elements=4194304",
	"upmem - - kind=pim benchmark=nw dpus=64 elements=9437184",
	"upmem - - kind=pim benchmark=trns dpus=64 elements=8388608",
	"upmem - - kind=pim benchmark=red dpus=2048 elements=8388608",
	"mira 32 1 kind=pim-search machine.pim.dpu_ranks=1 elements=2097152 query_length=16 block_size=64",
	"theta 8 1 kind=pim-search machine.pim.dpu_ranks=1 elements=4194304 query_length=16 block_size=64",
	"mira 2048 16 kind=aggregation pattern=hacc files=per-pset",
	"theta 512 64 kind=aggregation method=mpi-io bytes_per_rank=32KiB",
	"mira 8192 16 kind=collective algorithm=recursive-doubling",
	"frontier 4096 8 kind=collective op=allgather",
	`theta 256 64 kind=program command=["./rebuilt","1","both","16","32","32"]`,
}

// runMemory sets each estimate beside the peak.
func (b *bench) runMemory(only *regexp.Regexp) error {
	if err := b.writeRings(16384); err != nil {
		return err
	}
	fmt.Println("| Case | Estimate | Peak | Error |\n|---|---|---|---|")
	for _, name := range memoryCases {
		if !only.MatchString(name) {
			continue
		}
		arguments := argumentsOfMemoryCase(name)
		peak, err := b.peakOf(arguments)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		_, refusal := b.output(slices.Concat([]string{"./hpcsim", "run", "--max-memory=1MB"}, arguments)...)
		found := estimate.FindStringSubmatch(fmt.Sprint(refusal))
		if found == nil {
			return fmt.Errorf("%s gave no estimate: %v", name, refusal)
		}
		estimated, err := sim.ParseBytes(found[1])
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.0f MB | %.0f MB | %+.0f%% |\n", name, float64(estimated)/1e6, peak/1e6, 100*(float64(estimated)/peak-1))
	}
	return nil
}

func argumentsOfMemoryCase(name string) []string {
	words := strings.Fields(name)
	arguments := []string{"empty.toml", "machine.preset=" + words[0]}
	if words[1] != "-" {
		arguments = append(arguments, "job.nodes="+words[1], "job.ranks_per_node="+words[2])
	}
	for _, key := range words[3:] {
		if table, _, _ := strings.Cut(key, "."); table != "job" && table != "model" && table != "machine" {
			key = "workload." + key
		}
		arguments = append(arguments, key)
	}
	return arguments
}

// peakOf counts both processes of a user's program, which reports them itself.
func (b *bench) peakOf(arguments []string) (bytes float64, err error) {
	if !slices.Contains(arguments, "workload.kind=program") {
		spent, _, err := b.runOnce(arguments...)
		return float64(spent.PeakBytes), err
	}
	if err := b.write("stencil.c", stencilProgram); err != nil {
		return 0, err
	}
	for _, command := range []string{"./hpcsim sdk sdk", "sdk/bin/mpicc -O2 stencil.c -o rebuilt"} {
		if _, err := b.output(strings.Fields(command)...); err != nil {
			return 0, err
		}
	}
	spent, err := b.measureProgram(true, func(wrapper []string) []string {
		return slices.Concat(wrapper, strings.Fields("./hpcsim exec -n 16384 machine.preset=theta job.ranks_per_node=64 -- ./rebuilt 1 both 16 32 32"))
	})
	return spent.bytes, err
}

// writeRings writes traces in both formats, in which every rank passes some messages on.
func (b *bench) writeRings(ranks int) error {
	const rounds = 4
	goal, trace := fmt.Appendf(nil, "num_ranks %d\n", ranks), []byte(nil)
	for rank := range ranks {
		next, previous := (rank+1)%ranks, (rank+ranks-1)%ranks
		goal, trace = fmt.Appendf(goal, "rank %d {\n", rank), fmt.Appendf(trace, "%d init\n", rank)
		for round := range rounds {
			goal = fmt.Appendf(goal, "s%[1]d: send 4096b to %[2]d tag %[1]d\nr%[1]d: recv 4096b from %[3]d tag %[1]d\n", round, next, previous)
			if round > 0 {
				goal = fmt.Appendf(goal, "s%d requires r%d\n", round, round-1)
			}
			trace = fmt.Appendf(trace, "%[1]d compute 1000\n%[1]d irecv %[3]d 0 512 0\n%[1]d isend %[2]d 0 512 0\n%[1]d waitall 2\n", rank, next, previous)
		}
		goal, trace = append(goal, "}\n"...), fmt.Appendf(trace, "%d finalize\n", rank)
	}
	if err := b.write("ring.goal", string(goal)); err != nil {
		return err
	}
	return b.write("ring.ti", string(trace))
}
