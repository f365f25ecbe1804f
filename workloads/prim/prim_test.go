package prim

import (
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/traverse"
	"pgregory.net/rapid"

	"hpcsim/internal/testutil/testrun"
	_ "hpcsim/internal/testutil/testseed"
	"hpcsim/machine/pim"
	"hpcsim/workloads"
)

func TestEveryBenchmarkIsVerifiedAtAwkwardSizes(t *testing.T) {
	require.Len(t, benchmarks(), 16)
	for _, b := range benchmarks() {
		t.Run(b.name, rapid.MakeCheck(func(r *rapid.T) {
			draw := func(name string, low, high int) int { return rapid.IntRange(low, high).Draw(r, name) }
			keys := keysOf("benchmark=%s seed=%d dpus=%d tasklets=%d block_size=%d elements=%d query_length=64 bins=%d tile_rows=%d tile_cols=%d tile_length=%d cols=%d row_entries=%d repetitions=%d",
				b.name, draw("seed", 1, 99), draw("dpus", 1, 5), draw("tasklets", 1, 24), 8<<draw("block", 0, 5), max(draw("elements", 1, 3000), map[string]int{"ts": 64}[b.name]),
				draw("bins", 1, 300), draw("m", 1, 9), draw("n", 1, 9), 2*draw("tile", 1, 4), draw("cols", 1, 150), draw("entries", 1, 9), draw("repetitions", 1, 2))
			point, err := testrun.Prepare(t, Kind(), upmem, keys...)
			require.NoError(r, err)
			o := point.Workload.(*options)
			runs, spread := o.noise("test", 0), uint32(draw("spread", 1, 400))
			o.values = func(i int) int64 { return int64(runs.below(4, i/int(1+runs.below(spread, i/512)))) - 1 }
			result, err := o.Run(t.Context(), point.Platform)
			require.NoError(r, err)
			m := result.Metrics
			assert.InEpsilon(r, m["time_s"], m["write_s"]+m["kernel_s"]+m["read_s"], 1e-9)
			assert.InEpsilon(r, 13.92*m["time_s"], m["energy_J"], 1e-9)
			assert.GreaterOrEqual(r, m["padding_share"], 0.0)
		}))
	}
}

// A check that cannot fail would pass a kernel that does nothing.
func TestEveryBenchmarkNoticesAnIdleKernel(t *testing.T) {
	for _, b := range benchmarks() {
		point, err := testrun.Prepare(t, Kind(), upmem, keysOf("benchmark=%s dpus=1 elements=8192", b.name)...)
		require.NoError(t, err)
		o := point.Workload.(*options)
		o.program = func(o *options) (*pim.Program, heapUse) {
			program, heap := b.program(o)
			program.Kernel = func(t *pim.Tasklet) {
				if b.name == "bfs" { // an idle one would leave the frontier as it is, for ever
					pim.Write(t, 0, pim.Alloc[uint64](t, 1))
				}
			}
			return program, heap
		}
		_, err = o.Run(t.Context(), point.Platform)
		assert.ErrorIs(t, err, workloads.ErrWrongAnswer, b.name)
		assert.ErrorContains(t, err, "DPU 0", b.name)
	}
}

func TestResultsAreTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, name := range []string{"ts", "bfs", "sel"} {
		runtime.GOMAXPROCS(1)
		one := run(t, "benchmark=%s dpus=70 elements=50000 query_length=64", name)
		runtime.GOMAXPROCS(7)
		many := run(t, "benchmark=%s dpus=70 elements=50000 query_length=64", name)
		assert.Equal(t, one.Metrics, many.Metrics)
		assert.Equal(t, one.Details, many.Details)
	}
}

func TestWhatDoesNotFitIsRefusedWithSettingsThatDo(t *testing.T) {
	for keys, want := range map[string]string{
		"block_size=1024":                          `16 × 6144 B of buffers \+ 16 × 1024 B of stack .* = 115232 B, and a DPU has 65536 B(?s).*tasklets = 9, or block_size = 256;`,
		"benchmark=va dpus=1 elements=9000000":     `2 × 36000000 B of vector = 72000000 B(?s).*dpus = 2, or elements = 8388608;`,
		"query_length=100":                         `whole blocks(?s).*block_size = 16;`,
		"benchmark=hst-s bins=4096":                `tasklets = 3, or bins = 506;`,
		"benchmark=gemv rows=100000 cols=100000":   `dpus = 603, or rows = 10624, or cols = 10719;`,
		"benchmark=nw dpus=1 elements=9000000":     `dpus = 2;`,
		"benchmark=trns rows=2000000 cols=8":       `rows = 1040432;`,
		"benchmark=trns tile_rows=32":              `tasklets = 12, or tile_rows = 23;`,
		"benchmark=bs elements=9000000 queries=16": `elements = 8388560;`,
	} {
		_, err := testrun.Prepare(t, Kind(), upmem, keysOf("%s", keys)...)
		require.Error(t, err, keys)
		assert.Regexp(t, want, err.Error())
		_, help, _ := strings.Cut(err.Error(), "help:")
		for _, setting := range regexp.MustCompile(`([a-z_.]+) = (\d+)`).FindAllStringSubmatch(help, -1) {
			_, err := testrun.Prepare(t, Kind(), upmem, keysOf("%s %s=%s", keys, setting[1], setting[2])...)
			assert.NoError(t, err, keys, setting[0])
		}
	}
}

func TestAWRAMOfExactlyTheStatedSizeIsEnough(t *testing.T) {
	for _, b := range benchmarks() {
		keys := "benchmark=" + b.name + " dpus=2 elements=5000"
		point, err := testrun.Prepare(t, Kind(), upmem, keysOf("%s", keys)...)
		require.NoError(t, err)
		o := point.Workload.(*options)
		run(t, "%s machine.wram=%d machine.mram=%d", keys, o.wram(point.Platform.PIM).total(), max(o.mram(o).total(), 1024))
	}
}

func TestSerialLevelsAgreeWithGonum(t *testing.T) {
	o := &options{rows: 300, rowEntries: 1, seed: 3}
	entries, g := randomEdges(o), simple.NewDirectedGraph()
	for _, e := range entries {
		if e.row != e.col {
			g.SetEdge(g.NewEdge(simple.Node(e.row), simple.Node(e.col)))
		}
	}
	want := make([]uint32, o.rows)
	new(traverse.BreadthFirst).Walk(g, simple.Node(0), func(n graph.Node, depth int) bool {
		want[n.ID()] = uint32(depth + 1)
		return false
	})
	got, _ := serialLevels(newSparseMatrix(o.rows, o.rows, entries))
	assert.Equal(t, want, got)
	assert.Contains(t, got, uint32(0))
}

func dense(m *sparseMatrix) []float32 {
	cells := make([]float32, m.rows*m.cols)
	for _, e := range m.entries {
		cells[int(e.row)*m.cols+int(e.col)] += e.value
	}
	return cells
}

func TestMatrixMarketFiles(t *testing.T) {
	const banner = "%%MatrixMarket matrix "
	for text, want := range map[string][]float32{
		banner + "coordinate real general\n% note\n\n2 3 2\n2 3 1.5D1\n1 1 -2": {-2, 0, 0, 0, 0, 15},
		banner + "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n":             {1, 1, 1, 0},
		banner + "Coordinate Integer Skew-Symmetric\n2 2 1\n2\t1\t4\n":         {0, -4, 4, 0},
		banner + "array real general\n2 2\n1\n2\n0\n4\n":                       {1, 0, 2, 4},
		banner + "array real symmetric\n2 2\n1\n2\n3\n":                        {1, 2, 2, 3},
		banner + "array real skew-symmetric\n3 3\n1\n2\n3\n":                   {0, -1, -2, 1, 0, -3, 2, 3, 0},
		"2 2 1\n1 2\n": {0, 1, 0, 0},
	} {
		m, err := parseMatrixMarket("m.mtx", text)
		require.NoError(t, err, text)
		assert.Equal(t, want, dense(m), text)
	}
	for text, want := range map[string]string{
		"": "m.mtx:1", banner + "coordinate complex general\n": "cannot be used", "2 2\n": "not the size",
		"2 2 2\n1 1 1\n": `promises 2 entries, and the file has 1\n  --> m.mtx:1`, "2 2 1\n1 1\n1 2\n": `more than the 1 .*\n  --> m.mtx:3`,
		"2 2 1\n0 1 1\n": "row from 1 to 2", "2 2 1\n1 1 1,5\n": "no usable value", "2 2 1\n1 1 1e99\n": "no usable value",
		banner + "coordinate real general\n2 2 1\n1 1\n": "no usable value", banner + "coordinate real symmetric\n2 3 0\n": "cannot be 2 × 3",
	} {
		_, err := parseMatrixMarket("m.mtx", text)
		require.Error(t, err, text)
		assert.Regexp(t, want, err.Error())
	}
}

func FuzzMatrixMarket(f *testing.F) {
	f.Add("%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n1 1 2\n3 1 4\n")
	f.Add("%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n")
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := parseMatrixMarket("m.mtx", text); err == nil {
			assert.False(t, slices.ContainsFunc(m.entries, func(e entry) bool { return int(e.row) >= m.rows || int(e.col) >= m.cols }))
			assert.EqualValues(t, len(m.entries), m.start(m.rows))
		}
	})
}
