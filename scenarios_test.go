package hpcsim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/scenarios"
)

func (r run) seconds() float64 { return r.Metrics["time_s"] }

// ideas holds each built-in scenario to what its first line says it shows.
var ideas = map[string]func(*testing.T, map[string]run){
	"mira-placement": func(t *testing.T, all map[string]run) {
		require.Len(t, all, 14)
		for name, r := range all {
			// An I/O node takes 2.52 GB/s, and one bridge 1.8.
			limit := 4 * min(2.52e9, 1.8e9/r.Metrics["busiest_bridge_share"])
			assert.InDelta(t, 0.96, r.Metrics["bandwidth_Bps"]/limit, 0.04, name)
		}
		assert.Equal(t, all["8 topology-aware"].Details["aggregator_ranks"], all["8 memory-aware"].Details["aggregator_ranks"])
	},
	"pingpong": func(t *testing.T, all map[string]run) {
		assert.InEpsilon(t, 2.38e-6, all["8 B"].seconds(), 0.01)
		assert.InEpsilon(t, 1.8e9, all["1 MiB"].Metrics["bandwidth_Bps"], 0.01)
	},
	"allreduce": func(t *testing.T, all map[string]run) {
		assert.Less(t, all["recursive-doubling 8 B"].seconds(), all["ring 8 B"].seconds())
		assert.Greater(t, all["recursive-doubling 4 MiB"].seconds(), all["ring 4 MiB"].seconds())
	},
	"halo-mapping": func(t *testing.T, all map[string]run) {
		assert.InEpsilon(t, 5*(20e-6+40e-9+65536/2e9), all["block"].seconds(), 1e-9)
		assert.Greater(t, min(all["CBAT"].seconds(), all["random"].seconds()), 2*all["block"].seconds())
	},
	"contention": func(t *testing.T, all map[string]run) {
		assert.InEpsilon(t, 4, all["bisection"].seconds()/all["shift"].seconds(), 0.01)
		assert.Greater(t, all["incast"].seconds(), 100*all["shift"].seconds())
	},
}

func TestBuiltInScenariosShowTheirIdeas(t *testing.T) {
	for _, name := range scenarios.Examples.Names() {
		t.Run(name, func(t *testing.T) {
			require.Contains(t, ideas, name)
			ideas[name](t, runs(t, name))
		})
	}
}
