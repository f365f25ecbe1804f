package traffic_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/workloads/traffic"
)

// One node sends to the other, and a packet holds the link for 1 µs.
const oneLink = `
machine = {kind = "torus", dims = [2], link_bandwidth = "1 GB/s", hop_latency = "2 us", packet_size = "1 kB"}
workload = {pattern = "incast", duration = "50 ms"}`

func TestOneLinkAtALoadIsAQueueOfTheTextbook(t *testing.T) {
	for _, load := range []float64{0.2, 0.6} {
		firstComeFirstServed, shared := 1+load/(2*(1-load)), 1/(1-load) // M/D/1, in µs
		for model, want := range map[string]float64{"packet": firstComeFirstServed, "auto": firstComeFirstServed, "flow": shared} {
			result := testrun.Run(t, traffic.Flows(), oneLink, "model.network="+model, fmt.Sprint("workload.load=", load))
			assert.InEpsilon(t, want, result.Metrics["mean_latency_s"]*1e6-2, 0.04, "%s at %v", model, load)
			assert.InEpsilon(t, load, result.Metrics["accepted_load"], 0.03, model)
			assert.Equal(t, "steady", testrun.Detail[string](t, result, "state"), model)
		}
	}
}

func TestThePercentileFollowsErlangsFormula(t *testing.T) {
	// A wait of at most t µs, for t below 1, has the chance (1 − load) e^(load t). At a load of 0.1 that stays below 0.995.
	const wait = 0.953 // ln(0.99 / 0.9) / 0.1
	result := testrun.Run(t, traffic.Flows(), oneLink, "model.network=packet", "workload.load=0.1", "workload.duration=400ms")
	assert.InDelta(t, 2+1+wait, result.Metrics["p99_latency_s"]*1e6, 0.02)
}

func TestPastSaturationLatencyGrowsWithTheDuration(t *testing.T) {
	for _, model := range []string{"packet", "auto"} {
		var latencies []float64
		for _, duration := range []string{"5ms", "10ms"} {
			result := testrun.Run(t, traffic.Flows(), oneLink, "model.network="+model, "machine.injection_bandwidth=2GB/s", "workload.load=1", "workload.duration="+duration)
			assert.InEpsilon(t, 0.5, result.Metrics["accepted_load"], 0.001)
			assert.Equal(t, "saturated", testrun.Detail[string](t, result, "state"))
			assert.Contains(t, strings.Join(result.Notes, ""), "grows with workload.duration")
			latencies = append(latencies, result.Metrics["mean_latency_s"])
		}
		// A message that arrives at t waits for t, and those of the first fifth are left out.
		assert.InEpsilonSlice(t, []float64{0.6 * 5e-3, 0.6 * 10e-3}, latencies, 0.06, model)
	}
}

func TestALoadIsAShareOfAllTheInterfacesOfANode(t *testing.T) {
	result := testrun.Run(t, traffic.Flows(), ring, "workload.pattern=uniform", "machine.link_bandwidth=100GB/s", "machine.interfaces=4",
		"machine.injection_bandwidth=1GB/s", "workload.size=100B", "workload.max_size=10kB", "workload.duration=10ms", "model.network=auto")
	assert.InEpsilon(t, 8*0.1*4e9, result.Metrics["bandwidth_Bps"], 0.04)
	assert.InEpsilon(t, 0.1, result.Metrics["accepted_load"], 0.04)
}

func TestAHotspotSaturatesAtItsReceiver(t *testing.T) {
	for load, want := range map[string]string{"0.2": "steady", "0.3": "saturated"} { // it gets 7 × (0.5 + 0.5 / 7) = 4 times the load
		result := testrun.Run(t, traffic.Flows(), ring, "workload.pattern=hotspot", "workload.hotspot_share=0.5", "workload.load="+load,
			"machine.link_bandwidth=100GB/s", "machine.injection_bandwidth=1GB/s", "machine.packet_size=1kB", "workload.duration=4ms", "model.network=auto")
		assert.Equal(t, want, testrun.Detail[string](t, result, "state"), load)
	}
}

func TestTheWorstCaseOfADragonflyHasOneLinkForAGroup(t *testing.T) {
	const dragonfly = `machine = {kind = "dragonfly", groups = 5, routers = 2, nodes_per_router = 2, routing = "minimal", injection_bandwidth = "1 GB/s", blue_links = 1, blue_bandwidth = "1 GB/s", packet_size = "1 kB"}`
	result := testrun.Run(t, traffic.Flows(), dragonfly, "workload.pattern=next-group", "workload.load=0.5", "workload.duration=500us", "model.network=packet")
	assert.InEpsilon(t, 0.25, result.Metrics["accepted_load"], 0.01)
}

func TestTrafficThatDoesNotFitIsRefused(t *testing.T) {
	for overrides, want := range map[string]string{
		"pattern=transpose":                                  "not a square number",
		"pattern=shuffle job.nodes=6":                        "job.nodes = 4",
		"pattern=tornado job.nodes=2":                        "back to itself",
		"pattern=next-group":                                 "without groups",
		"load=0":                                             "above 0 and at most 1",
		"load=1.5":                                           "above 0 and at most 1",
		"load=0.5 workload.pattern=all-to-all":               `use pattern = "uniform"`,
		"load=0.5 workload.size=0":                           "cannot be 0",
		"load=0.5 workload.duration=1000s":                   "the limit is 16777216",
		"load=0.5 workload.duration=1ns":                     "use a longer duration",
		"load=0.5 workload.duration=0":                       "use a longer duration",
		"load=0.5 workload.file=offer_test.go":               "give one of the two",
		"load=0.5 machine.link_bandwidth=unlimited":          "injection_bandwidth",
		"load=0.5 workload.duration=1ms workload.warmup=1ms": "leaves nothing",
	} {
		_, err := testrun.Prepare(t, traffic.Flows(), ring, strings.Fields("workload."+overrides)...)
		require.ErrorContains(t, err, want, overrides)
	}
}
