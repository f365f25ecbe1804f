package program_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/workloads"
	"hpcsim/workloads/traffic"
)

func TestASendOfAnyModeAndSizeCanBeCancelled(t *testing.T) {
	for _, way := range bothWays {
		for _, count := range []string{"1", "100000"} {
			printed, result := runCase(t, "cancel "+count, way)
			assert.Equal(t, strings.Repeat("0 2 -x-", 3), printed)
			assert.NotContains(t, strings.Join(result.Notes, "\n"), "without receiving")
		}
	}
}

func TestWaitsomeFindsAllThatAreCompleteAndATestOfManyIsOnePoll(t *testing.T) {
	printed, _ := runCase(t, "some", "job.ranks=1")
	assert.Equal(t, "3 in 100 ns", printed)
}

func TestAGeneralisedRequestsErrorBecomesTheCalls(t *testing.T) {
	_, _, err := simulate(t, t.Context(), build(t, "cases.c")+" uncancellable")
	assert.ErrorContains(t, err, "MPI_Cancel failed: a function of a generalised request returned")
}

func TestALongDoubleIsPackedInQuadruplePrecision(t *testing.T) {
	printed, _ := runCase(t, "external", "job.ranks=1")
	assert.Equal(t, "c0004000 -2.5", printed)
}

func ownSeconds(t *testing.T, arguments string, overrides ...string) float64 {
	t.Helper()
	printed, _ := runCase(t, arguments, overrides...)
	microseconds, err := strconv.ParseFloat(printed, 64)
	require.NoError(t, err)
	return microseconds / 1e6
}

func TestABenchmarksOwnTimersAgreeWithTheBuiltInWorkloads(t *testing.T) {
	for _, size := range []string{"8", "100000"} {
		for _, kind := range []workloads.Kind{traffic.PingPong(), traffic.Stream()} {
			job := []string{"machine.preset=summit", "job.ranks=2", "job.ranks_per_node=1"}
			builtIn := testrun.Run(t, kind, "workload.size = "+size, job...)
			assert.InEpsilon(t, builtIn.Seconds(), ownSeconds(t, kind.Name+" "+size, job...), 1e-3, "%s, %s", kind.Name, size)
		}
		for _, op := range []string{"bcast", "alltoall"} {
			job := []string{"machine.preset=summit", "job.ranks=16", "job.ranks_per_node=1"}
			builtIn := testrun.Run(t, traffic.Collective(), "workload.size = "+size, append(job, "workload.op="+op)...)
			assert.InEpsilon(t, builtIn.Metrics["mean_time_s"], ownSeconds(t, "timed "+op+" "+size, job...), 1e-3, "%s, %s", op, size)
		}
	}
}

func TestComputingThatIsTooShortToMeasureCountsAsNone(t *testing.T) {
	none := ownSeconds(t, "pingpong 8", "job.ranks=2")
	assert.Equal(t, none, ownSeconds(t, "pingpong 8", "job.ranks=2", "workload.compute=measured", "workload.measured_from=1h"))
	assert.Less(t, none, ownSeconds(t, "pingpong 8", "job.ranks=2", "workload.compute=measured", "workload.measured_from=0s"))
}
