package conformance

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim"
	"hpcsim/internal/testutil/testheavy"
	"hpcsim/machine"
)

func execute(t *testing.T, model machine.NetworkModel, command string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	arguments := append(strings.Fields(command), "machine.packet_size=4KiB", "model.network="+string(model))
	require.Zero(t, hpcsim.Execute(t.Context(), arguments, &stdout, &stderr, hpcsim.Extensions{}), stderr.String())
	return stdout.String()
}

func secondsOf(t *testing.T, model machine.NetworkModel, scenario string) (seconds []float64) {
	var study struct {
		Runs []struct {
			Verified bool
			Metrics  struct {
				Seconds float64 `json:"time_s"`
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(execute(t, model, "run --json "+scenario)), &study))
	for _, run := range study.Runs {
		require.True(t, run.Verified)
		seconds = append(seconds, run.Metrics.Seconds)
	}
	require.NotEmpty(t, seconds)
	return seconds
}

func TestScenariosRunAlikeUnderEveryModel(t *testing.T) {
	const lostOST = "lost-ost job.nodes=4 job.ranks_per_node=2 workload.segments=1 workload.bytes_per_rank=256KiB machine.storage.stripe_size=256KiB machine.storage.ost_bandwidth=50MB/s "
	for name, scenario := range map[string]string{
		"a slow or lost OST":             lostOST,
		"an OST that fails in mid-run":   lostOST + "fault.1.at=3ms workload.direction=write",
		"an I/O node that fails":         "mira-placement job.nodes=256 job.ranks_per_node=1 workload.strategy=topology-aware workload.particles_per_rank=500 fault.1.kind=io-node fault.1.which=[0] fault.1.at=2ms",
		"memory tiers":                   "memory-tiers job.ranks_per_node=4 workload.bytes_per_rank=256KiB workload.aggregators=2",
		"partitions with one filesystem": "shared-storage job.nodes=128 job.ranks_per_node=1 other_job.1.nodes=128 other_job.1.ranks_per_node=1 workload.particles_per_rank=500 other_job.1.workload.particles_per_rank=500",
		"another job":                    "other-jobs job.nodes=16 workload.size=64KiB other_job.1.nodes=16 other_job.1.workload.size=64KiB",
		"links that die in mid-run":      "broken-links repetitions=1 machine.dims=[4,4,4] workload.grid=[4,4,4] workload.size=64KiB fault.1.count=0,16 fault.1.at=10us",
	} {
		t.Run(name, func(t *testing.T) {
			want := secondsOf(t, machine.PacketModel, scenario)
			require.InEpsilonSlice(t, want, secondsOf(t, machine.AutoModel, scenario), 0.1)
			if testheavy.Thorough() {
				// Short transfers that start together also end together under flow, so their next phases cannot overlap.
				require.InEpsilonSlice(t, want, secondsOf(t, machine.FlowModel, scenario), 0.4)
			}
		})
	}
}

func TestExplainBlamesTheSharedLinks(t *testing.T) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		for _, size := range []string{"16KiB", "1MiB"} {
			explained := execute(t, model, "explain contention machine.dims=[16] machine.hop_latency=0 workload.pattern=bisection workload.size="+size)
			require.Regexp(t, `contention .* 87\.5%`, explained)
			require.Contains(t, explained, "network link")
		}
	})
}
