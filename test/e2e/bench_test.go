package e2e

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"hpcsim"
)

// The cases of docs/internals/performance.md. Each is a command line.
var benchmarks = []struct{ name, command string }{
	{"MiraPlacement", "run mira-placement"},
	{"ThetaPlacement", "run theta-placement"},
	{"ThetaWhole", "run theta-placement job.nodes=4392 workload.aggregators=56 machine.storage.stripe_count=56 workload.strategy=topology-aware"},
	{"Permutation4096", "run testdata/bench/flows.toml"},
	{"Incast4096", "run testdata/bench/flows.toml workload.pattern=incast"},
	{"Dense1024", "run testdata/bench/flows.toml machine.dims=4x4x4x8x2 workload.pattern=random workload.flows_per_node=16"},
	{"DriftingHalo", "run halo-mapping machine.dims=8x8x8 job.ranks_per_node=8 job.mapping=random workload.grid=16x16x16 workload.iterations=2"},
	{"Tree65536", "run testdata/bench/reduction.toml"},
	{"Collate65536", "run testdata/bench/reduction.toml workload.method=collate"},
	{"TreeWholeMira", "run testdata/bench/reduction.toml job.nodes=49152 workload.columns=exclusive"},
	{"TimeSeries2048", "run pim-scaling workload.dpus=2048 workload.elements=33554432 workload.query_length=256"},
	{"Allreduce65536", "run testdata/bench/allreduce.toml"},
}

func BenchmarkRun(b *testing.B) {
	for _, c := range benchmarks {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				var stderr bytes.Buffer
				if hpcsim.Execute(b.Context(), strings.Fields(c.command), io.Discard, &stderr, hpcsim.Extensions{}) != 0 {
					b.Fatal(stderr.String())
				}
			}
		})
	}
}
