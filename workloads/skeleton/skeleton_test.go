package skeleton_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hpcsim/internal/testutil/testrun"
	_ "hpcsim/internal/testutil/testseed"
	"hpcsim/machine/mpi"
	"hpcsim/workloads"
	"hpcsim/workloads/aggregation"
	"hpcsim/workloads/internal/operation"
	"hpcsim/workloads/skeleton"
	"hpcsim/workloads/traffic"
)

const (
	ideal = "machine = {kind = 'torus', dims = [4, 4, 4]}\n"
	torus = "machine = {kind = 'torus', dims = [4, 4, 4], link_bandwidth = '1 GB/s', hop_latency = '1 us'}\n"
	mira  = "machine.preset = 'mira'\njob = {nodes = 16, ranks_per_node = 2}\n"
	theta = "machine.preset = 'theta'\njob = {nodes = 6, ranks_per_node = 2}\n"
)

// loop writes a list of phases, each given as the inside of an inline table.
func loop(phases ...string) string {
	return "workload.phase = [{" + strings.Join(phases, "}, {") + "}]\n"
}

func run(t *testing.T, scenario string, overrides ...string) *workloads.Result {
	t.Helper()
	return testrun.Run(t, skeleton.Kind(), scenario, overrides...)
}

type report struct {
	Name, Algorithm string
	Calls           int
	Seconds         float64 `json:"time_s"`
	Inside          float64 `json:"mean_rank_s"`
	Heaviest        float64 `json:"heaviest_load"`
	Size            int64   `json:"size_bytes"`
	Faces           []int64 `json:"face_bytes"`
}

func phases(t *testing.T, result *workloads.Result) []report {
	return testrun.Detail[[]report](t, result, "phases")
}

var amdahl = ideal + loop("kind = 'serial', time = '1 s'", "kind = 'compute', time = '9 s'", "kind = 'barrier'")

func TestAmdahlAndGustafson(t *testing.T) {
	for _, p := range []float64{1, 2, 7, 64} {
		job := fmt.Sprint("job.ranks=", p)
		strong, weak := run(t, amdahl, job, "workload.iterations=3"), run(t, amdahl, job, "workload.iterations=3", "workload.scaling=weak")
		assert.InEpsilon(t, 3*(1+9/p), strong.Seconds(), 1e-12)
		assert.InEpsilon(t, 1/(0.1+0.9/p), strong.Metrics["work_s"]/strong.Seconds(), 1e-12)
		assert.Equal(t, 30.0, weak.Seconds())
		assert.InEpsilon(t, 0.1+0.9*p, weak.Metrics["work_s"]/weak.Seconds(), 1e-12)
		assert.Equal(t, 3.0, strong.Metrics["serial_s"])
	}
}

func TestComputingIsTheLimitOnlyIfOneKindOutlastsTheRest(t *testing.T) {
	// The allreduce takes 6 rounds of 10 ms.
	for times, want := range map[[2]int]string{{50, 15}: workloads.LatencyBound, {15, 50}: workloads.LatencyBound, {70, 15}: "serial compute", {65, 70}: "parallel compute"} {
		scenario := ideal + loop(fmt.Sprintf("kind = 'serial', time = '%d ms'", times[0]), fmt.Sprintf("kind = 'parallel', time = '%d ms'", times[1]), "kind = 'allreduce', algorithm = 'recursive-doubling'")
		result := run(t, scenario, "workload.scaling=weak", "machine.interface_latency=10ms")
		assert.InEpsilon(t, 0.06, result.Metrics["collective_s"], 1e-3)
		assert.Equal(t, want, testrun.Detail[string](t, result, "limit"), times)
	}
}

func TestBothScalingsAgreeInTheBaseJob(t *testing.T) {
	scenario := torus + loop("kind = 'parallel', time = '1 ms'", "kind = 'halo'", "kind = 'alltoall', size = 4096, scaled = true", "kind = 'checkpoint', size = 1000")
	base := []string{"job.ranks=12", "workload.base_ranks=12"}
	assert.Equal(t, run(t, scenario, base...), run(t, scenario, append(base, "workload.scaling=weak")...))
}

func TestSizesScale(t *testing.T) {
	scenario := ideal + loop("kind = 'halo', size = 6400", "kind = 'halo', size = 6400, dimensions = 2", "kind = 'halo', size = 6400, dimensions = 1",
		"kind = 'bcast', size = 8192", "kind = 'bcast', size = 8192, scaled = true", "kind = 'alltoall', size = 8192, scaled = true", "kind = 'checkpoint', size = 8192")
	for scaling, want := range map[string][]int64{"strong": {400, 800, 6400, 8192, 128, 2, 128}, "weak": {6400, 6400, 6400, 8192, 8192, 128, 8192}} {
		for i, ph := range phases(t, run(t, scenario, "workload.scaling="+scaling)) {
			assert.Equal(t, want[i], append(ph.Faces, ph.Size)[0], "%s, phase %s", scaling, ph.Name)
		}
	}
}

func TestAStencilEqualsTheHaloWorkload(t *testing.T) {
	// A cube of 120³ cells has faces of 115,200 bytes, and takes 1,728 µs at 1 ns a cell.
	stencil := torus + loop("kind = 'parallel', time = '1728 us'", "kind = 'halo', size = 115200")
	for _, ranks := range []int{1, 2, 12, 30, 64} {
		both := []string{fmt.Sprint("job.ranks=", ranks), "workload.iterations=3"}
		want := testrun.Run(t, traffic.Halo(), torus, append(both, "workload.domain=120x120x120", "workload.compute_per_cell=1ns")...)
		got := run(t, stencil, both...)
		assert.Equal(t, want.Seconds(), got.Seconds(), ranks)
		assert.Equal(t, want.Metrics["exchange_s"], got.Metrics["halo_s"], ranks)
	}
}

func TestACollectiveEqualsItsWorkload(t *testing.T) {
	for _, op := range operation.Collectives() {
		for _, size := range []string{"24", "1MiB"} {
			want := testrun.Run(t, traffic.Collective(), mira, "workload.op="+string(op), "workload.size="+size)
			got := run(t, mira+loop(fmt.Sprintf("kind = 'collective', op = '%s', size = '%s'", string(op), size)))
			assert.Equal(t, want.Seconds(), got.Metrics["collective_s"], "%s of %s", op, size)
			assert.Equal(t, testrun.Detail[string](t, want, "algorithm"), phases(t, got)[0].Algorithm)
		}
	}
}

func TestACheckpointEqualsItsWorkload(t *testing.T) {
	for _, machine := range []string{mira, theta} {
		for _, keys := range [][]string{
			{"strategy=topology-aware", "aggregators=3", "buffer_size=4MiB", "imbalance=0.5"}, {"method=mpi-io"},
			{"method=independent", "files=per-rank"}, {"direction=read", "files=per-pset"},
		} {
			alone, inLoop := []string{"workload.bytes_per_rank=2MiB"}, []string{"workload.scaling=weak"}
			for _, key := range keys {
				alone, inLoop = append(alone, "workload."+key), append(inLoop, "workload.phase.1."+key)
			}
			want := testrun.Run(t, aggregation.Kind(), machine, alone...)
			assert.Equal(t, want.Seconds(), run(t, machine+loop("kind = 'checkpoint', size = '2 MiB'"), inLoop...).Metrics["checkpoint_s"], keys)
		}
	}
}

func TestEveryCheckpointPaysForItsBytes(t *testing.T) {
	scenario := ideal + loop("kind = 'serial', time = '1 s'", "kind = 'checkpoint', size = '64 MB', every = 4")
	result := run(t, scenario, "workload.iterations=14", "machine.storage.bridges=[0]", "machine.storage.bandwidth=32MB/s")
	assert.InEpsilon(t, 14+3*2, result.Seconds(), 1e-9)
	assert.Equal(t, 3, phases(t, result)[1].Calls)
}

func TestWaitingForALateRankCountsAsItsComputing(t *testing.T) {
	scenario := ideal + loop("kind = 'parallel', time = '64 s', imbalance = 0.5", "kind = 'barrier'")
	result := run(t, scenario, "workload.iterations=2")
	solve, barrier := phases(t, result)[0], phases(t, result)[1]
	assert.InDelta(t, 1.5, solve.Heaviest, 0.15)
	assert.InEpsilon(t, 2*solve.Heaviest, result.Metrics["parallel_s"], 1e-9)
	assert.InEpsilon(t, 2, solve.Inside, 1e-9, "the total is kept")
	assert.Zero(t, barrier.Seconds)
	assert.InEpsilon(t, result.Seconds()-2, barrier.Inside, 1e-9)
	assert.Equal(t, result, run(t, scenario, "workload.iterations=2"))
	assert.NotEqual(t, result.Seconds(), run(t, scenario, "workload.iterations=2", "seed=2").Seconds())
}

func TestNamedPhasesRunInTheOrderWritten(t *testing.T) {
	named := torus + "[workload.phase.zeta]\nkind = 'Halo'\n[workload.phase.alpha]\nkind = 'serial'\ntime = '1 s'"
	got := phases(t, run(t, named, "workload.phase.zeta.size=0", "workload.phase.alpha.time=2s"))
	assert.Equal(t, []string{"zeta", "alpha"}, []string{got[0].Name, got[1].Name})
	assert.Equal(t, 2.0, got[1].Seconds)
}

func drawPhase(t *rapid.T) string {
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "choice") }
	size := ", size = " + pick("0", "1", "200", "300000", "50000000")
	every := ", every = " + pick("1", "1", "2", "3")
	switch pick("serial", "parallel", "halo", "collective", "collective", "checkpoint") {
	case "serial":
		return "kind = 'serial', time = '3 us'" + every
	case "parallel":
		return "kind = 'parallel', time = '1 ms', imbalance = " + pick("0", "1") + every
	case "halo":
		return "kind = 'halo', dimensions = " + pick("1", "2", "3") + ", periodic = " + pick("true", "false") + size + every
	case "checkpoint":
		return fmt.Sprintf("kind = 'checkpoint', method = '%s', files = '%s', direction = '%s', size = %s%s", pick("tapioca", "mpi-io", "independent"),
			pick("shared", "per-pset", "per-rank"), pick("write", "read"), pick("0", "1", "5000", "50000000"), every)
	}
	op := rapid.SampledFrom(operation.Collectives()).Draw(t, "op")
	algorithm := rapid.SampledFrom(op.Algorithms()).Draw(t, "algorithm")
	if algorithm == mpi.Hardware {
		algorithm = mpi.Auto
	}
	return fmt.Sprintf("kind = '%s', algorithm = '%s', size = %s%s", string(op), algorithm, pick("0", "8", "5000000"), every)
}

func TestAnyLoopIsVerifiedAndAddsUp(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		machine := rapid.SampledFrom([]string{torus, "machine.preset = 'mira'\n", "machine.preset = 'cluster'\n"}).Draw(r, "machine")
		point, err := testrun.Prepare(t, skeleton.Kind(), machine+loop(rapid.SliceOfN(rapid.Custom(drawPhase), 1, 6).Draw(r, "phases")...),
			fmt.Sprint("job.ranks=", rapid.IntRange(1, 13).Draw(r, "ranks")), "job.ranks_per_node=2", "workload.iterations=4",
			"workload.scaling="+rapid.SampledFrom([]string{"strong", "weak"}).Draw(r, "scaling"))
		require.NoError(r, err)
		result, err := point.Workload.Run(t.Context(), point.Platform)
		require.NoError(r, err)
		var sum float64
		for _, metric := range skeleton.Kind().Phases {
			require.GreaterOrEqual(r, result.Metrics[metric], 0.0)
			sum += result.Metrics[metric]
		}
		require.InDelta(r, result.Seconds(), sum, 1e-12)
		for name, value := range result.Metrics {
			require.False(r, math.IsNaN(value) || math.IsInf(value, 0), name)
		}
		again, err := point.Workload.Run(t.Context(), point.Platform)
		require.NoError(r, err)
		require.Equal(r, result, again)
	})
}

func TestAlltoallsByDifferentAlgorithmsMayFollowEachOther(t *testing.T) {
	scenario := torus + loop("kind = 'parallel', time = '1 ms', imbalance = 1", "kind = 'alltoall', size = 200", "kind = 'alltoall', size = 1000")
	got := phases(t, run(t, scenario, "job.ranks=40", "workload.iterations=8"))
	assert.Equal(t, []string{"bruck", "pairwise"}, []string{got[1].Algorithm, got[2].Algorithm})
}

func TestACancelledRunStops(t *testing.T) {
	point, err := testrun.Prepare(t, skeleton.Kind(), amdahl, "workload.iterations=1000000")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = point.Workload.Run(ctx, point.Platform)
	assert.ErrorIs(t, err, context.Canceled)
}
