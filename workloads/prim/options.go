package prim

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

const (
	maxElements = 1 << 40
	maxSide     = 1 << 28
)

// options is the [workload] table. Check completes the keys whose defaults depend on the benchmark.
type options struct {
	benchmark
	dpus, tasklets, blockSize, elements int
	withAlloc, withLoad, withFree       bool
	warmup, repetitions                 int

	rows, cols, layers, queries, bins, rowEntries int
	tileRows, tileCols, blockLength, tileLength   int
	matrixPath                                    string
	matrix                                        *sparseMatrix
	series                                        seriesOptions

	// hosts is the MPI ranks of a hybrid search, each with dpus of its own, and hostsPerNode the most on a node. Both are 0 on a server.
	hosts, hostsPerNode int

	seed int64
	// values, if not nil, replaces the input of SEL and UNI, which is too regular to test them well.
	values func(i int) int64
}

func readOptions(keys *settings.Table) *options {
	all := benchmarks()
	names := make([]string, len(all))
	for i, b := range all {
		names[i] = b.name
	}
	count := func(name, help string, most int) settings.Key[int] {
		return settings.Int(name, help).AtLeast(1).AtMost(most)
	}
	return &options{
		benchmark:   all[max(slices.Index(names, settings.Choice("benchmark", "which of PrIM's programs to run", names...).Default("ts").Read(keys)), 0)],
		dpus:        count("dpus", "DPUs to allocate", 1<<20).Default(pim.DPUsPerRank).Read(keys),
		tasklets:    readTasklets(keys),
		blockSize:   int(blockSizeKey("; by default 256 B for ts, bs and spmv, and else 1 KiB").Read(keys)),
		elements:    count("elements", "values in the main input, on all DPUs together; each benchmark has its default", maxElements).Read(keys),
		withAlloc:   settings.Bool("with_alloc", "allocate the DPUs in each repetition and count it; implies `with_load`").Default(false).Read(keys),
		withLoad:    settings.Bool("with_load", "load the program in each repetition and count it").Default(false).Read(keys),
		withFree:    settings.Bool("with_free", "count the freeing that `with_alloc` makes necessary").Default(false).Read(keys),
		warmup:      settings.Int("warmup", "repetitions that are run and not counted").Default(0).AtLeast(0).AtMost(1000).Read(keys),
		repetitions: count("repetitions", "runs of the benchmark that are counted; the metrics are their mean", 1000).Default(1).Read(keys),
		series:      readSeriesOptions(keys),
		rows:        count("rows", "gemv, mlp, trns, spmv: rows of the matrix; bfs: vertices; by default from `elements`", maxSide).Read(keys),
		cols:        count("cols", "gemv, mlp, trns, spmv: columns of the matrix; by default from `elements`", maxSide).Read(keys),
		layers:      count("layers", "mlp: layers of the network", 1000).Default(3).Read(keys),
		queries:     count("queries", "bs: keys to look up; by default an eighth of `elements`", 1<<32).Read(keys),
		bins:        count("bins", "hst-s, hst-l: bins of the histogram", pixelLevels).Default(256).Read(keys),
		matrixPath:  settings.Path("matrix", "spmv, bfs: a Matrix Market file, in place of a generated matrix or graph").Read(keys),
		rowEntries:  count("row_entries", "spmv, bfs: mean non-zeros in a generated row; by default 64 and 10", 1<<16).Read(keys),
		blockLength: count("block_length", "nw: side of the block that a DPU fills in one launch; by default the sequence over the DPUs", 1<<16).Read(keys),
		tileLength:  count("tile_length", "nw: side of the tile that a tasklet fills at a time, an even number", 256).Default(2).Read(keys),
		tileRows:    count("tile_rows", "trns: rows of a tile", 256).Default(16).Read(keys),
		tileCols:    count("tile_cols", "trns: columns of a tile, and of the strip that a DPU gets", 256).Default(8).Read(keys),
	}
}

func blockSizeKey(moreHelp string) settings.Key[sim.Bytes] {
	return settings.Size("block_size", "bytes in one DMA transfer, a power of two"+moreHelp).AtLeast(8).AtMost(pim.MaxDMA)
}

func readTasklets(keys *settings.Table) int {
	return settings.Int("tasklets", "threads on each DPU").Default(16).AtLeast(1).AtMost(pim.MaxTasklets).Read(keys)
}

func (o *options) Check(keys *settings.Table, p *platform.Platform) {
	o.noteUnused(keys)
	o.seed, o.withLoad = p.Seed, o.withLoad || o.withAlloc
	o.blockSize = cmp.Or(o.blockSize, o.benchmark.blockSize)
	if usable := p.PIM.DPUs(); o.dpus > usable {
		has, disabled := fmt.Sprint(usable), p.PIM.Ranks*pim.DPUsPerRank-usable
		if disabled > 0 {
			has += fmt.Sprintf(", beside %d that are disabled", disabled)
		}
		keys.Reject("dpus", fmt.Sprintf("cannot be %d: the machine has %s", o.dpus, has),
			fmt.Sprintf("use at most %d, or set machine.dpu_ranks = %d", usable, ceilDiv(o.dpus+disabled, pim.DPUsPerRank)))
	}
	o.checkBlockSize(keys)
	if keys.OK() && o.prepare != nil {
		o.prepare(o, keys)
	}
	if o.elements = cmp.Or(o.elements, o.benchmark.elements); keys.OK() {
		o.checkFit(keys, p.PIM)
	}
}

func (o *options) checkBlockSize(keys *settings.Table) {
	if size := uint(o.blockSize); bits.OnesCount(size) > 1 {
		lower := 1 << (bits.Len(size) - 1)
		keys.Reject("block_size", fmt.Sprintf("cannot be %d B: it is not a power of two", o.blockSize), fmt.Sprintf("use %d or %d", lower, 2*lower))
	}
}

const perValueFromFile = 40

// memoryOfDPUs counts the WRAM and the first pages of MRAM.
func memoryOfDPUs(c *pim.Config, dpus int) sim.Bytes {
	const firstPages = 12 * sim.KiB
	return sim.Bytes(dpus) * (c.WRAM + firstPages)
}

// Memory counts the DPUs, and whatever is not generated.
func (o *options) Memory(p *platform.Platform) sim.Bytes {
	need := memoryOfDPUs(p.PIM, o.dpus) + sim.Bytes(o.stored*o.elements+perValueFromFile*len(o.series.values))
	switch o.name {
	case "gemv", "mlp":
		need += 16 * sim.Bytes(o.rows+o.cols)
	case "bfs":
		need += sim.Bytes(o.dpus * o.rows / 4)
	}
	return need
}

// shapeMatrix completes rows, cols and elements from those that were given.
func (o *options) shapeMatrix(keys *settings.Table, usualCols int) {
	if o.rows > 0 && o.cols > 0 {
		if o.elements > 0 && o.elements != o.rows*o.cols {
			keys.Unused("when `rows` and `cols` are given", "elements")
		}
	} else if elements := cmp.Or(o.elements, o.benchmark.elements); o.rows > 0 && o.elements > 0 {
		o.cols = ceilDiv(elements, o.rows)
	} else {
		o.cols = cmp.Or(o.cols, min(usualCols, elements))
		o.rows = cmp.Or(o.rows, ceilDiv(elements, o.cols))
	}
	if o.elements = o.rows * o.cols; o.elements > maxElements || max(o.rows, o.cols) > maxSide {
		keys.Reject(keys.FirstGiven("rows", "cols", "elements"), fmt.Sprintf("makes a matrix of %d × %d", o.rows, o.cols), "use at most 2^28 on a side, and 2^40 elements")
	}
}
