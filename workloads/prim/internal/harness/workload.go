package harness

import (
	"cmp"
	"fmt"
	"slices"

	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A Setup is a benchmark with the shared options that it sees.
type Setup struct {
	Benchmark
	*Options
}

// A Workload is the [workload] table of a benchmark on a server.
type Workload struct {
	Setup
	Counted
	warmup, repetitions int
	// all has the benchmarks that were not chosen too, to say whose an unused key is.
	all []Benchmark
}

// Counted says which of the steps around a benchmark belong to each repetition.
type Counted struct{ WithAlloc, WithLoad, WithFree bool }

// Reader returns the Read of a kind of workload. Benchmarks reads the keys of each benchmark
// that the kind offers, chosen or not, so that a sweep can cross benchmarks. The first is the default.
func Reader(benchmarks func(*settings.Table, *Options) []Benchmark) func(*settings.Table) workloads.Workload {
	// The key that names a benchmark comes before the benchmarks' own, so the names are taken from an empty table.
	var names []string
	for _, b := range benchmarks(settings.NewTable(new(settings.Document)), new(Options)) {
		names = append(names, b.Name)
	}
	return func(keys *settings.Table) workloads.Workload {
		name := settings.Choice("benchmark", "which of PrIM's programs to run", names...).Default(names[0]).Read(keys)
		w := readSharedKeys(keys)
		w.all = benchmarks(keys, w.Options)
		w.Benchmark = w.all[max(slices.Index(names, name), 0)]
		w.usualElements = w.UsualElements
		return w
	}
}

func readSharedKeys(keys *settings.Table) *Workload {
	return &Workload{
		Setup: Setup{Options: &Options{
			DPUs:      CountKey("dpus", "DPUs to allocate", 1<<20).Default(pim.DPUsPerRank).Read(keys),
			Tasklets:  ReadTasklets(keys),
			BlockSize: int(BlockSizeKey("; by default 256 B for ts, bs and spmv, and else 1 KiB").Read(keys)),
			Elements:  CountKey("elements", "values in the main input, on all DPUs together; each benchmark has its default", MaxElements).Read(keys),
		}},
		Counted: Counted{
			WithAlloc: settings.Bool("with_alloc", "allocate the DPUs in each repetition and count it; implies `with_load`").Default(false).Read(keys),
			WithLoad:  settings.Bool("with_load", "load the program in each repetition and count it").Default(false).Read(keys),
			WithFree:  settings.Bool("with_free", "count the freeing that `with_alloc` makes necessary").Default(false).Read(keys),
		},
		warmup:      settings.Int("warmup", "repetitions that are run and not counted").Default(0).AtLeast(0).AtMost(1000).Read(keys),
		repetitions: CountKey("repetitions", "runs of the benchmark that are counted; the metrics are their mean", 1000).Default(1).Read(keys),
	}
}

// Check completes the options, and refuses those that the server cannot run.
func (w *Workload) Check(keys *settings.Table, p *platform.Platform) {
	w.noteUnused(keys)
	w.Seed, w.WithLoad = p.Seed, w.WithLoad || w.WithAlloc
	w.BlockSize = cmp.Or(w.BlockSize, w.UsualBlockSize)
	if usable := p.PIM.DPUs(); w.DPUs > usable {
		has, disabled := fmt.Sprint(usable), p.PIM.Ranks*pim.DPUsPerRank-usable
		if disabled > 0 {
			has += fmt.Sprintf(", beside %d that are disabled", disabled)
		}
		keys.Reject("dpus", fmt.Sprintf("cannot be %d: the machine has %s", w.DPUs, has),
			fmt.Sprintf("use at most %d, or set machine.dpu_ranks = %d", usable, CeilDiv(w.DPUs+disabled, pim.DPUsPerRank)))
	}
	w.CheckBlockSize(keys)
	if keys.OK() && w.Prepare != nil {
		w.Prepare(keys)
	}
	if w.Elements = w.ElementsOrUsual(); keys.OK() {
		w.CheckFit(keys, Site{Config: p.PIM, KeyPrefix: "machine.", ProgramKey: "benchmark", HostsPerNode: 1})
	}
}

// MemoryOfDPUs counts the WRAM and the first pages of MRAM.
func MemoryOfDPUs(c *pim.Config, dpus int) sim.Bytes {
	const firstPages = 12 * sim.KiB
	return sim.Bytes(dpus) * (c.WRAM + firstPages)
}

// Memory counts the DPUs, and whatever is not generated.
func (w *Workload) Memory(p *platform.Platform) sim.Bytes {
	need := MemoryOfDPUs(p.PIM, w.DPUs) + sim.Bytes(w.Stored*w.Elements)
	if w.MoreMemory != nil {
		need += w.MoreMemory()
	}
	return need
}
