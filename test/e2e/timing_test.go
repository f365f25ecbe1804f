package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachConstantOfTheLibraryByHand(t *testing.T) {
	t.Parallel()
	const pair = "testdata/empty.toml machine.kind=torus machine.dims=2 workload.size=1000 "
	for keys, microseconds := range map[string]float64{
		"workload.kind=pingpong machine.eager_copy_bandwidth=1GB/s":                                                                                 1,
		"workload.kind=pingpong machine.eager_copy_bandwidth=1GB/s machine.eager_limit=999 machine.rendezvous_overhead=3us":                         3,
		"workload.kind=pingpong machine.send_overhead=5us machine.local_overhead=2us job.nodes=1 job.ranks_per_node=2":                              4,
		"workload.kind=pingpong machine.interface_latency=2us machine.eager_limit=0":                                                                6,
		"workload.kind=collective machine.injection_bandwidth=1GB/s":                                                                                1,
		"workload.kind=collective machine.injection_bandwidth=1GB/s machine.duplex_bandwidth=1.25GB/s":                                              1.6,
		"workload.kind=collective workload.op=alltoall job.ranks_per_node=4 machine.direct_alltoall=true workload.size=8 machine.send_overhead=1us": 7,
		"workload.kind=collective workload.op=alltoall job.ranks_per_node=4 workload.size=8 machine.send_overhead=1us":                              3,
		"workload.kind=collective job.ranks_per_node=4 machine.injection_bandwidth=1GB/s":                                                           4,
		"workload.kind=collective job.ranks_per_node=4 machine.injection_bandwidth=1GB/s machine.node_aware_limit=1000":                             1,
	} {
		assert.InEpsilon(t, microseconds*1e-6, runs(t, pair+keys)[""].seconds(), 1e-5, keys)
	}
	stream := pair + "workload.kind=stream machine.injection_bandwidth=1GB/s"
	assert.InEpsilon(t, 1e9, runs(t, stream)[""].Metrics["bandwidth_Bps"], 1e-3)
	assert.InEpsilon(t, 1000/4e-6, runs(t, stream+" machine.message_gap=4us")[""].Metrics["bandwidth_Bps"], 0.02)
}
