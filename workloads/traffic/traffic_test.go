package traffic_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/machine/mpi"
	"hpcsim/workloads/traffic"
)

const ring = `machine = {kind = "torus", dims = [8], link_bandwidth = "1 GB/s", hop_latency = "1 us"}`

// The finish times in testdata are SimGrid 3.32's, under pure max-min sharing.
func TestFlowsAgreeWithSimGrid(t *testing.T) {
	answers, _ := filepath.Glob("testdata/*.finish_s.txt")
	require.Len(t, answers, 6)
	for _, answer := range answers {
		name := strings.TrimSuffix(answer, ".finish_s.txt")
		scenario, err := os.ReadFile(name + ".toml")
		require.NoError(t, err)
		lines, err := os.ReadFile(answer)
		require.NoError(t, err)
		got := testrun.Detail[[]float64](t, testrun.Run(t, traffic.Flows(), string(scenario), "workload.file="+name+".csv"), "finish_s")
		require.Len(t, got, len(strings.Fields(string(lines))))
		for row, line := range strings.Fields(string(lines)) {
			want, err := strconv.ParseFloat(line, 64)
			require.NoError(t, err)
			assert.InDelta(t, want, got[row], want*1e-6+3e-12, "%s, row %d", name, row)
		}
	}
}

func TestFlowPatternsOnARing(t *testing.T) {
	// The busiest link carries this many flows of 1 ms each.
	for pattern, flowsOnLink := range map[string]float64{"shift": 1, "incast": 4, "bisection": 4, "all-to-all": 1 + 2 + 3 + 4} {
		result := testrun.Run(t, traffic.Flows(), ring, "workload.pattern="+pattern, "workload.size=1MB", "machine.hop_latency=0")
		assert.InEpsilon(t, flowsOnLink*1e-3, result.Seconds(), 1e-6, pattern)
	}
}

func TestToleranceChangesTheAnswerOnlyALittle(t *testing.T) {
	dense := []string{"machine.dims=4x4x4", "workload.pattern=random", "workload.flows_per_node=16", "workload.size=4KiB", "workload.max_size=4MiB"}
	exact := testrun.Run(t, traffic.Flows(), ring, dense...).Metrics["mean_flow_s"]
	loose := testrun.Run(t, traffic.Flows(), ring, append(dense, "model.tolerance=0.01")...).Metrics["mean_flow_s"]
	assert.NotEqual(t, exact, loose)
	assert.InEpsilon(t, exact, loose, 0.01)
}

func TestPingPongOnMiraByHand(t *testing.T) {
	for size, want := range map[int]float64{
		4096: 1.25e-6 + 9*40e-9 + 4096/1.8e9 + 0.93e-6,
		4097: 1.25e-6 + 9*40e-9 + 4097/1.8e9 + 0.93e-6 + 2*9*40e-9 + 2.47e-6,
	} {
		result := testrun.Run(t, traffic.PingPong(), "machine.preset = 'mira'", "workload.pair=[0,341]", fmt.Sprint("workload.size=", size))
		assert.InDelta(t, want, result.Seconds(), 1e-12)
		assert.InEpsilon(t, float64(size)/want, result.Metrics["bandwidth_Bps"], 1e-6)
	}
}

func TestEveryCollectiveVerifiesWithRealAndSizeOnlyData(t *testing.T) {
	for _, op := range []mpi.Collective{"barrier", "bcast", "reduce", "allreduce", "gather", "scatter", "allgather", "alltoall", "scan", "reduce-scatter"} {
		for _, algorithm := range op.Algorithms() {
			for size, check := range map[string]string{"100": "every byte", "5GiB": "sizes only"} {
				result := testrun.Run(t, traffic.Collective(), ring, "machine.dims=7", "machine.hardware_collectives=true",
					"workload.op="+string(op), "workload.algorithm="+string(algorithm), "workload.size="+size)
				assert.Equal(t, algorithm, testrun.Detail[mpi.Algorithm](t, result, "algorithm"))
				if op != mpi.OpBarrier {
					assert.Contains(t, result.Check, check)
				}
			}
		}
	}
}

func TestIterationsGiveTheTimeOfOneOperation(t *testing.T) {
	once := testrun.Run(t, traffic.Collective(), ring, "workload.op=bcast")
	assert.Equal(t, once.Metrics, testrun.Run(t, traffic.Collective(), ring, "workload.op=bcast", "workload.iterations=4").Metrics)
}

func TestAutomaticChoiceFollowsSize(t *testing.T) {
	for size, want := range map[string]string{"8": "recursive-doubling", "64KiB": "rabenseifner", "1MiB": "ring"} {
		assert.Equal(t, want, testrun.Detail[string](t, testrun.Run(t, traffic.Collective(), ring, "workload.size="+size), "algorithm"))
	}
}

func TestHaloOnAMatchingTorusSharesNoLink(t *testing.T) {
	result := testrun.Run(t, traffic.Halo(), ring, "machine.dims=3x4x5", "workload.grid=3x4x5", "workload.size=1MB", "workload.compute=2ms", "workload.iterations=3")
	assert.InEpsilon(t, 3*(2e-3+1e-6+1e-3), result.Seconds(), 1e-9)
	scattered := testrun.Run(t, traffic.Halo(), ring, "machine.dims=3x4x5", "workload.grid=3x4x5", "workload.size=1MB", "job.mapping=random")
	assert.Greater(t, scattered.Seconds(), 3e-3)
}

func TestHaloStrongScaling(t *testing.T) {
	// The largest of 4×4 subdomains has 101×100 cells.
	result := testrun.Run(t, traffic.Halo(), ring, "machine.dims=4x4", "workload.domain=401x400", "workload.compute_per_cell=1ns", "workload.periodic=false")
	assert.Equal(t, []int{4, 4}, testrun.Detail[[]int](t, result, "grid"))
	assert.InEpsilon(t, 101*100e-9+1e-6+101*8e-9, result.Seconds(), 1e-9)
	for _, grid := range []string{"8", "2x4", "1x8x1", "2x2x2"} {
		assert.Positive(t, testrun.Run(t, traffic.Halo(), ring, "workload.grid="+grid).Seconds())
	}
}

func TestKeysOfADomainDoNothingWithoutOne(t *testing.T) {
	plain := testrun.Run(t, traffic.Halo(), ring)
	assert.Equal(t, plain.Metrics, testrun.Run(t, traffic.Halo(), ring, "workload.compute_per_cell=1ms", "workload.bytes_per_cell=1").Metrics)
}

// In a binomial broadcast of an empty message on the ring, the ranks are done after 0, 1, 2, 3, … 7 hops.
func TestTheMeanTimeIsOverRanks(t *testing.T) {
	result := testrun.Run(t, traffic.Collective(), ring, "workload.op=bcast", "workload.size=0", "workload.iterations=3")
	assert.InEpsilon(t, 7e-6, result.Seconds(), 1e-9)
	assert.InEpsilon(t, 3.5e-6, result.Metrics["mean_time_s"], 1e-9)
}

func TestSendrecvTakesOneHopAStep(t *testing.T) {
	result := testrun.Run(t, traffic.Sendrecv(), ring, "workload.size=5000", "workload.iterations=11")
	assert.InEpsilon(t, 1e-6+5e-6, result.Seconds(), 1e-9)
	assert.InEpsilon(t, 8*5000/6e-6, result.Metrics["bandwidth_Bps"], 1e-9)
}

func TestACollectiveAfterABarrierBeginsAsItsRanksLeaveThat(t *testing.T) {
	// Rank 0 leaves a binomial barrier a message ahead of rank 1. So its broadcast arrives just as rank 1 enters.
	const pair = "machine = {kind = 'torus', dims = [2], hop_latency = '1 us', packet_size = 64, library = 'testdata/binomial-barrier.toml'}\nworkload = {op = 'bcast', iterations = 3}"
	assert.InEpsilon(t, 1e-6, testrun.Run(t, traffic.Collective(), pair).Seconds(), 1e-9)
	assert.Zero(t, testrun.Run(t, traffic.Collective(), pair, "workload.start=barrier").Seconds())
}
