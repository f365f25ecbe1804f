package search

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"hpcsim/internal/record"
	"hpcsim/internal/scenario"
	"hpcsim/internal/study/observe"
	"hpcsim/internal/testutil/testrun"
	_ "hpcsim/internal/testutil/testseed"
	"hpcsim/machine/pim"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/workloads"
	"hpcsim/workloads/aggregation"
	"hpcsim/workloads/prim/internal/harness"
	"hpcsim/workloads/prim/internal/primtest"
	"hpcsim/workloads/prim/internal/timeseries"
)

const miraWithDPUs = "machine = {preset = 'mira', pim.dpu_ranks = 4}\njob = {nodes = 3, ranks_per_node = 1}"

var kind = Kind(aggregation.Strategies())

func runOnServer(t *testing.T, keys string) *workloads.Result {
	t.Helper()
	return testrun.Run(t, primtest.KindOf(timeseries.Read), primtest.Server, primtest.KeysOf("%s", keys)...)
}

func runSearch(t *testing.T, format string, args ...any) *workloads.Result {
	t.Helper()
	return testrun.Run(t, kind, miraWithDPUs, primtest.KeysOf(format, args...)...)
}

func prepare(t *testing.T, format string, args ...any) (*workload, *scenario.Point) {
	t.Helper()
	point, err := testrun.Prepare(t, kind, miraWithDPUs, primtest.KeysOf(format, args...)...)
	require.NoError(t, err)
	return point.Workload.(*workload), point
}

func TestSearchFindsAPlantedMatchAtEveryPosition(t *testing.T) {
	// The second query reaches over several ranks.
	for _, c := range []struct{ n, m, nodes int }{{100, 9, 2}, {61, 30, 4}} {
		for at := range c.n - c.m + 1 {
			result := runSearch(t, "job.nodes=%d job.ranks_per_node=2 elements=%d query_length=%d match_at=%d dpus=3 tasklets=2 block_size=8 buffer_size=70 aggregators=2 fanout=2", c.nodes, c.n, c.m, at)
			assert.Equal(t, [2]int{0, at}, primtest.Found(t, result))
		}
	}
}

// The oracle is the textbook's 2m(1 − Pearson's correlation), and the planted match is spoiled so that any window may win.
func TestSearchAgreesWithTheTextbookOnAnyJob(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		draw := func(name string, low, high int) int { return rapid.IntRange(low, high).Draw(r, name) }
		m, strategies := draw("m", 2, 70), aggregation.Strategies()
		w, point := prepare(t, "seed=%d machine.preset=%s job.nodes=%d job.ranks_per_node=%d job.mapping=%s machine.pim.random_disabled_dpus=%d elements=%d query_length=%d dpus=%d tasklets=%d block_size=%d aggregators=%d buffer_size=%d strategy=%s fanout=%d",
			draw("seed", 1, 999), []string{"mira", "theta"}[draw("preset", 0, 9)/9], draw("nodes", 1, 5), draw("per node", 1, 4), []string{"block", "random"}[draw("mapping", 0, 1)], draw("disabled", 0, 100),
			max(m, draw("elements", 20, 900)), m, draw("dpus", 1, 3), draw("tasklets", 1, 5), 8<<draw("block", 0, 5),
			draw("aggregators", 1, 5), draw("buffer", 61, 2000), strategies[draw("strategy", 0, len(strategies)-1)].Name(), draw("fanout", 2, 5))
		s := &w.ts.Series
		*s = w.withInput().Series
		s.Values[w.matchAt+m/2] = int32(draw("spoiler", 0, timeseries.Period-1))
		result, err := w.Run(t.Context(), point.Platform)
		require.NoError(r, err)

		asFloats := func(values []int32) (all []float64) {
			for _, v := range values {
				all = append(all, float64(v))
			}
			return all
		}
		distances := make([]float64, len(s.Values)-m+1)
		for i := range distances {
			if distances[i] = 2 * float64(m) * (1 - stat.Correlation(asFloats(s.Values[i:i+m]), asFloats(s.Query), nil)); math.IsNaN(distances[i]) {
				distances[i] = math.Inf(1)
			}
		}
		assert.InDelta(r, slices.Min(distances), distances[primtest.Found(t, result)[1]], 1e-3)
		assert.InDelta(r, slices.Min(distances), testrun.Detail[float64](t, result, "min_distance"), 1e-3)
		var phases []float64
		for _, name := range kind.Phases {
			phases = append(phases, result.Metrics[name])
		}
		assert.InEpsilon(r, result.Seconds(), floats.Sum(phases), 1e-9)
		assert.GreaterOrEqual(r, slices.Min(phases), 0.0)
	})
}

func TestSearchGivesOneServersAnswerForFiles(t *testing.T) {
	const m = 20
	random, series := sim.NewStream(3, "test", 0), make([]float64, 600)
	for i := range series {
		series[i] = random.NormFloat64()
	}
	series[203] = 1e7 // the windows over it are the host's, and lie on both sides of a border
	path := primtest.WriteValues(t, series)
	for _, at := range []int{0, 150, 190, 202, 395, 580} {
		query := slices.Clone(series[at : at+m])
		query[m-1] += 0.1
		keys := fmt.Sprintf("series=%s query=%s dpus=2 tasklets=2 block_size=32", path, primtest.WriteValues(t, query))
		want, got := runOnServer(t, keys), runSearch(t, "%s buffer_size=1001", keys)
		assert.Equal(t, at, primtest.Found(t, got)[1])
		assert.Equal(t, want.Details["min_distance"], got.Details["min_distance"])
		assert.Equal(t, want.Notes, got.Notes)
		assert.Equal(t, 8*600.0, got.Metrics["data_bytes"])
	}
}

func TestSearchKernelTakesWhatItDoesOnAServer(t *testing.T) {
	random, series := sim.NewStream(4, "test", 0), make([]float64, 1024)
	for i := range series {
		series[i] = float64(random.IntN(100))
	}
	keys := fmt.Sprintf("series=%s query=%s dpus=4 tasklets=4 block_size=64", primtest.WriteValues(t, series), primtest.WriteValues(t, series[500:532]))
	want, got := runOnServer(t, keys), runSearch(t, "%s job.nodes=1", keys)
	assert.Equal(t, want.Metrics["kernel_s"], got.Metrics["kernel_s"])
	assert.Equal(t, want.Metrics["read_s"], got.Metrics["read_s"])
}

func TestSearchNoticesAFaultInEachStage(t *testing.T) {
	for want, spoil := range map[string]func(*run){
		"did not get values 0 to": func(r *run) {
			r.world.Storage().Open(seriesFile).Content.Write(8, storage.Real([]byte{255}))
		},
		"the DPUs of rank 0": func(r *run) {
			r.program = func() (*pim.Program, harness.HeapUse) {
				program, heap := r.ts.Benchmark().Program()
				program.Kernel = func(*pim.Tasklet) {}
				return program, heap
			}
		},
		"the tree gave": func(*run) {},
	} {
		w, point := prepare(t, "elements=500 query_length=16 dpus=2 tasklets=2")
		r := w.newRun(t.Context(), point.Platform)
		spoil(r)
		err := r.world.Run(t.Context(), r.rank)
		if r.found.ofDPUs.Index++; err == nil {
			err = r.verify(r.whole.NewSearch(w.ts.Layout()))
		}
		assert.ErrorIs(t, err, workloads.ErrWrongAnswer)
		assert.ErrorContains(t, err, want)
	}
}

func TestSearchIsTheSameOnAnyCoresAndWhenRecorded(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const keys = "job.ranks_per_node=2 elements=9000 query_length=32 dpus=5 tasklets=4 block_size=64 buffer_size=4KiB fanout=2"
	plain := runSearch(t, keys)
	runtime.GOMAXPROCS(5)
	w, point := prepare(t, keys)
	result, recording, err := observe.Run(t.Context(), w, point.Platform, record.Options{MaxSlices: 100})
	require.NoError(t, err)
	assert.Equal(t, plain, result)
	assert.Equal(t, result.Seconds(), sim.Time(recording.Length).Seconds())
	tracks, maps := map[string]int{}, []string{}
	for _, track := range recording.Tracks {
		tracks[track.Kind]++
	}
	for _, m := range recording.Maps {
		maps = append(maps, m.Name)
	}
	assert.Equal(t, map[string]int{"front end": 1, "rank": 6, "DPU rank": 2, record.Tasklet: 4}, tracks)
	assert.Subset(t, maps, []string{"tree", "dpus"})
	assert.Positive(t, recording.Causes["storage"])

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = w.Run(cancelled, point.Platform)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestSearchRefusesWhatCannotRun(t *testing.T) {
	_, err := testrun.Prepare(t, kind, "machine.preset = 'mira'")
	assert.Regexp(t, `no \[machine.pim\](?s).*machine.pim.dpu_ranks = 4`, err)
	for keys, want := range map[string]string{
		"job.ranks_per_node=5":                     `5 MPI ranks, and DPUs for 4(?s).*job.ranks_per_node = 4`,
		"job.ranks_per_node=3 dpus=65":             `workload.dpus(?s).*at most 64`,
		"machine.pim.disabled_dpus=[1,2] dpus=256": `254 usable(?s).*at most 254`,
		"elements=100":                             `100 values for a query of 256`,
		"elements=2 query_length=2":                `2 values to 3 ranks`,
		"elements=300 match_at=45":                 `workload.match_at(?s).*at most 44`,
		"block_size=24":                            `use 16 or 32`,
		"block_size=1024":                          `WRAM(?s).*tasklets = 9, or block_size = 256; or machine.pim.wram`,
		"elements=40000000 dpus=1":                 `MRAM(?s).*dpus = 3, or elements = 16776192; or machine.pim.mram`,
		"machine.pim.iram=100":                     `workload.kind(?s).*machine.pim.iram = 3104`,
		"buffer_size=100GiB":                       `no memory of a node holds`,
		"elements=4000000 buffer_size=1":           `workload.buffer_size(?s).*larger buffer_size`,
	} {
		_, err := testrun.Prepare(t, kind, miraWithDPUs, primtest.KeysOf("%s", keys)...)
		assert.Regexp(t, want, err, keys)
	}
}
