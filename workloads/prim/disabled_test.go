package prim

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/workloads/prim/internal/primtest"
)

func TestEveryBenchmarkDoesTheSameWorkAroundDisabledDPUs(t *testing.T) {
	for _, b := range everyBenchmark() {
		const keys = "benchmark=%s dpus=12 tasklets=3 elements=3000 query_length=64 with_alloc=true machine.dpu_ranks=4 machine.random_disabled_dpus=%d"
		whole, holed := run(t, keys, b.Name, 0), run(t, keys, b.Name, 244)
		assert.Equal(t, whole.Metrics["kernel_cycles"], holed.Metrics["kernel_cycles"], b.Name)
		assert.Greater(t, holed.Metrics["alloc_s"], whole.Metrics["alloc_s"], b.Name)
	}
}

func TestDisabledDPUsCountAgainstTheMachine(t *testing.T) {
	_, err := testrun.Prepare(t, Kind(), primtest.Server, primtest.KeysOf("dpus=2560 machine.disabled_dpus=[3,700]")...)
	assert.Regexp(t, `has 2558, beside 2 that are disabled(?s).*at most 2558, or set machine.dpu_ranks = 41`, err)

	var log strings.Builder
	require.NoError(t, run(t, "dpus=64 tasklets=1 elements=64 query_length=64 machine.disabled_dpus=3").Files[0].Write(&log))
	assert.Contains(t, log.String(), "n_dpus=64 n_ranks=2 ")
}
