// Package prim holds the sixteen PrIM benchmarks for UPMEM DPUs (Gómez-Luna et
// al., arXiv:2105.03814), written anew from their published behaviour. Each
// has a kernel, a host program and a reference that checks the answer.
// [SearchKind] runs one of them, TS, on the DPUs of a whole networked machine.
//
// Instruction counts are those of the benchmarks' binaries from SDK 2021.3 at
// -O2, unless a comment says that they are estimated.
package prim

import (
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/aggregation"
	"hpcsim/workloads/prim/internal/harness"
	"hpcsim/workloads/prim/internal/kernels"
	"hpcsim/workloads/prim/internal/search"
	"hpcsim/workloads/prim/internal/timeseries"
)

// Kind returns the workload that runs one of the benchmarks.
func Kind() workloads.Kind {
	return workloads.Kind{
		Name: "pim", Summary: "a PrIM benchmark on UPMEM DPUs: time series, GEMV, histograms and 13 more",
		UsesDPUs: true,
		Read:     harness.Reader(benchmarks),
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
		Explain:   harness.Explain,
		Summarise: timeseries.Summarise,
	}
}

// benchmarks reads the keys of every benchmark. The first is the default.
func benchmarks(keys *settings.Table, o *harness.Options) []harness.Benchmark {
	return append([]harness.Benchmark{timeseries.Read(keys, o)}, kernels.Read(keys, o)...)
}

// SearchKind returns the workload in which MPI ranks read a time series through the aggregation library, search
// it on their nodes' DPUs, and reduce the best match over a tree. Scenarios can name the given strategies too.
func SearchKind(extra ...aggregation.Strategy) workloads.Kind {
	return search.Kind(append(aggregation.Strategies(), extra...))
}
