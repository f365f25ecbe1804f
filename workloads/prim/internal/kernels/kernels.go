// Package kernels holds the PrIM benchmarks other than TS. Each has a kernel, a host program, and a reference that checks the answer.
package kernels

import (
	"hpcsim/sim/settings"
	"hpcsim/workloads/prim/internal/harness"
)

// Read reads the keys of every benchmark, in the order of the reference, and gives each its own.
func Read(keys *settings.Table, o *harness.Options) []harness.Benchmark {
	shape, layers, queries, bins := readShape(keys), readLayers(keys), readQueries(keys), readBins(keys)
	sparse, lengths, tile := readSparseInput(keys, shape), readAlignmentLengths(keys), readTile(keys)
	return []harness.Benchmark{
		vectorAdd(o), gemv(o, shape), mlp(o, shape, layers), spmv(o, sparse), selection(o, fromOne), unique(o, evenPairs),
		binarySearch(o, queries), bfs(o, sparse), needlemanWunsch(o, lengths), smallHistogram(o, bins), largeHistogram(o, bins),
		reduction(o), scanThenAdd(o), reduceThenScan(o), transpose(o, shape, tile),
	}
}
