// Package prim holds the sixteen PrIM benchmarks for UPMEM DPUs (Gómez-Luna et
// al., arXiv:2105.03814), written anew from their published behaviour. Each
// has a kernel, a host program and a reference that checks the answer.
// [SearchKind] runs one of them, TS, on the DPUs of a whole networked machine.
//
// Instruction counts are those of the benchmarks' binaries from SDK 2021.3 at
// -O2, unless a comment says that they are estimated.
package prim

import (
	"hpcsim/machine/pim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// Kind returns the workload that runs one of the benchmarks.
func Kind() workloads.Kind {
	return workloads.Kind{
		Name: "pim", Summary: "a PrIM benchmark on UPMEM DPUs: time series, GEMV, histograms and 13 more",
		UsesDPUs: true,
		Read:     func(keys *settings.Table) workloads.Workload { return readOptions(keys) },
		Columns: []workloads.Column{
			{Header: "alloc", Name: "alloc_s", Usual: "0"}, {Header: "load", Name: "load_s", Usual: "0"},
			{Header: "write", Name: "write_s"}, {Header: "kernel", Name: "kernel_s"}, {Header: "read", Name: "read_s"},
			{Header: "free", Name: "free_s", Usual: "0"}, {Header: "host CPU", Name: "cpu_s", Usual: "0"}, {Header: "energy", Name: "energy_J", Usual: "0"},
			{Header: "padding", Name: "padding_share", Usual: "0%"}, {Header: "kernel limit", Name: "limit"},
		},
		Phases: []string{"alloc_s", "load_s", "write_s", "kernel_s", "read_s", "free_s"}, Work: []string{"elements"},
		WorkKeys: []string{
			"benchmark", "elements", "rows", "cols", "layers", "queries", "bins", "row_entries", "matrix",
			"query_length", "variant", "series", "query", "series_column", "query_column", "with_alloc", "with_load", "with_free",
		},
		Explain:   explain,
		Summarise: summarise,
	}
}

// A benchmark is one of PrIM's programs.
type benchmark struct {
	name string
	// The defaults of the keys of these names.
	blockSize, elements int
	// keys are those that only some benchmarks use.
	keys []string
	// estimated names the instruction counts that were not taken from the binaries, or is empty.
	estimated string
	// prepare, if not nil, completes and checks the options, and reads the input files.
	prepare func(o *options, keys *settings.Table)
	// suits, if not nil, says why a block size cannot be used.
	suits func(o *options) (complaint string)
	// program has the kernel of every launch. It also says what WRAM heap the kernel takes.
	program func(o *options) (*pim.Program, heapUse)
	// mram returns the bytes that the fullest DPU needs.
	mram func(o *options) sum
	// stored is the bytes of the computer's memory for each element: an output in MRAM and on the host, or an input that is not generated.
	stored int
	// run is one repetition of the host program, between loading and freeing. It verifies the answer.
	run func(s *session) outcome
}

// An outcome is what a verified repetition has to report.
type outcome struct {
	check string
	// padded is the elements that the DPUs worked on.
	padded int
	// hostOperations is the work of the reference on one core of the host.
	hostOperations int
	// describe, if not nil, adds what only this benchmark has.
	describe func(*workloads.Result)
}

func benchmarks() []benchmark {
	return []benchmark{
		timeSeries(), vectorAdd(), gemv(), mlp(), spmv(), selection(), unique(), binarySearch(), bfs(), needlemanWunsch(),
		smallHistogram(), largeHistogram(), reduction(), scanThenAdd(), reduceThenScan(), transpose(),
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, multiple int) int { return ceilDiv(a, multiple) * multiple }

// evenShare returns part i of n things that are dealt as evenly as can be.
func evenShare(n, parts, i int) (first, count int) {
	first, count = i*(n/parts)+min(i, n%parts), n/parts
	if i < n%parts {
		count++
	}
	return first, count
}
