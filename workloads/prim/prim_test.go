package prim

import (
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hpcsim/internal/testutil/testrun"
	_ "hpcsim/internal/testutil/testseed"
	"hpcsim/machine/pim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/prim/internal/harness"
	"hpcsim/workloads/prim/internal/primtest"
)

func run(t *testing.T, format string, args ...any) *workloads.Result {
	t.Helper()
	return testrun.Run(t, Kind(), primtest.Server, primtest.KeysOf(format, args...)...)
}

func everyBenchmark() []harness.Benchmark {
	return benchmarks(settings.NewTable(new(settings.Document)), new(harness.Options))
}

func TestEveryBenchmarkIsVerifiedAtAwkwardSizes(t *testing.T) {
	require.Len(t, everyBenchmark(), 16)
	for _, b := range everyBenchmark() {
		t.Run(b.Name, rapid.MakeCheck(func(r *rapid.T) {
			draw := func(name string, low, high int) int { return rapid.IntRange(low, high).Draw(r, name) }
			keys := primtest.KeysOf("benchmark=%s seed=%d dpus=%d tasklets=%d block_size=%d elements=%d query_length=64 bins=%d tile_rows=%d tile_cols=%d tile_length=%d cols=%d row_entries=%d repetitions=%d",
				b.Name, draw("seed", 1, 99), draw("dpus", 1, 5), draw("tasklets", 1, 24), 8<<draw("block", 0, 5), max(draw("elements", 1, 3000), map[string]int{"ts": 64}[b.Name]),
				draw("bins", 1, 300), draw("m", 1, 9), draw("n", 1, 9), 2*draw("tile", 1, 4), draw("cols", 1, 150), draw("entries", 1, 9), draw("repetitions", 1, 2))
			point, err := testrun.Prepare(t, Kind(), primtest.Server, keys...)
			require.NoError(r, err)
			result, err := point.Workload.Run(t.Context(), point.Platform)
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
	for _, b := range everyBenchmark() {
		point, err := testrun.Prepare(t, Kind(), primtest.Server, primtest.KeysOf("benchmark=%s dpus=1 elements=8192", b.Name)...)
		require.NoError(t, err)
		o := point.Workload.(*harness.Workload)
		working := o.Program
		o.Program = func() (*pim.Program, harness.HeapUse) {
			program, heap := working()
			program.Kernel = func(t *pim.Tasklet) {
				if b.Name == "bfs" { // an idle one would leave the frontier as it is, for ever
					pim.Write(t, 0, pim.Alloc[uint64](t, 1))
				}
			}
			return program, heap
		}
		_, err = o.Run(t.Context(), point.Platform)
		assert.ErrorIs(t, err, workloads.ErrWrongAnswer, b.Name)
		assert.ErrorContains(t, err, "DPU 0", b.Name)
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
		"block_size=1024":                            `16 × 6144 B of buffers \+ 16 × 1024 B of stack .* = 115232 B, and a DPU has 65536 B(?s).*tasklets = 9, or block_size = 256;`,
		"benchmark=va dpus=1 elements=9000000":       `2 × 36000000 B of vector = 72000000 B(?s).*dpus = 2, or elements = 8388608;`,
		"query_length=100":                           `whole blocks(?s).*block_size = 16;`,
		"benchmark=hst-s bins=4096":                  `tasklets = 3, or bins = 506;`,
		"benchmark=gemv rows=100000 cols=100000":     `dpus = 603, or rows = 10624, or cols = 10719;`,
		"benchmark=nw dpus=1 elements=9000000":       `dpus = 2;`,
		"benchmark=trns rows=2000000 cols=8":         `rows = 1040432;`,
		"benchmark=trns tile_rows=32":                `tasklets = 12, or tile_rows = 23;`,
		"benchmark=bs elements=9000000 queries=16":   `elements = 8388560;`,
		"benchmark=va block_size=2048 tile_length=3": `tasklets = 12, or block_size = 1024;`,
	} {
		_, err := testrun.Prepare(t, Kind(), primtest.Server, primtest.KeysOf("%s", keys)...)
		require.Error(t, err, keys)
		assert.Regexp(t, want, err.Error())
		_, help, _ := strings.Cut(err.Error(), "help:")
		for _, setting := range regexp.MustCompile(`([a-z_.]+) = (\d+)`).FindAllStringSubmatch(help, -1) {
			_, err := testrun.Prepare(t, Kind(), primtest.Server, primtest.KeysOf("%s %s=%s", keys, setting[1], setting[2])...)
			assert.NoError(t, err, keys, setting[0])
		}
	}
}

func TestAWRAMOfExactlyTheStatedSizeIsEnough(t *testing.T) {
	for _, b := range everyBenchmark() {
		keys := "benchmark=" + b.Name + " dpus=2 elements=5000"
		point, err := testrun.Prepare(t, Kind(), primtest.Server, primtest.KeysOf("%s", keys)...)
		require.NoError(t, err)
		o := point.Workload.(*harness.Workload)
		run(t, "%s machine.wram=%d machine.mram=%d", keys, o.WRAM(point.Platform.PIM).Total(), max(o.MRAM().Total(), 1024))
	}
}
