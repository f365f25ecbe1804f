package machine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine"
	"hpcsim/machine/torus"
	"hpcsim/sim"
)

func grid(t *testing.T, dims ...int) machine.Topology {
	topology, err := torus.New(torus.Config{Dims: dims, LinkBandwidth: 1000})
	require.NoError(t, err)
	return topology
}

func placed(t *testing.T, topology machine.Topology, request machine.JobRequest) (nodes []int) {
	job, err := machine.NewJob(topology, request)
	require.NoError(t, err)
	for rank := range job.Ranks() {
		nodes = append(nodes, job.NodeOf(rank))
	}
	return nodes
}

func TestMappings(t *testing.T) {
	for mapping, want := range map[machine.Mapping][]int{
		"block":  {0, 0, 1, 1, 2, 2, 3},
		"ABT":    {0, 0, 1, 1, 2, 2, 3},
		"cyclic": {0, 1, 2, 3, 0, 1, 2},
		"TAB":    {0, 1, 2, 3, 0, 1, 2},
		"BAT":    {0, 0, 2, 2, 1, 1, 3},
		"ATB":    {0, 1, 0, 1, 2, 3, 2},
	} {
		assert.Equal(t, want, placed(t, grid(t, 2, 2), machine.JobRequest{Ranks: 7, RanksPerNode: 2, Mapping: mapping}), mapping)
	}
	_, err := machine.NewJob(grid(t, 2, 2), machine.JobRequest{Ranks: 1, RanksPerNode: 1, Mapping: "AAT"})
	assert.ErrorContains(t, err, "ABT")
}

func TestRandomPlacementFollowsTheSeedAndFillsNodesEvenly(t *testing.T) {
	request := machine.JobRequest{Ranks: 20, RanksPerNode: 2, Mapping: machine.RandomMapping, Scattered: true, Seed: 1}
	first := placed(t, grid(t, 10, 10), request)
	assert.Equal(t, first, placed(t, grid(t, 10, 10), request))
	assert.False(t, slices.IsSorted(first))
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(first))), 10)
	assert.Greater(t, slices.Max(first), 9)
	request.Seed = 2
	assert.NotEqual(t, first, placed(t, grid(t, 10, 10), request))
}

func arrivals(t *testing.T, spec machine.Spec, transfers ...machine.Transfer) ([]float64, *machine.Network) {
	var engine sim.Engine
	network := machine.NewNetwork(&engine, grid(t, 5), spec, 0, 1)
	times := make([]float64, len(transfers))
	for i, transfer := range transfers {
		network.Send(transfer, sim.EventFunc(func() { times[i] = engine.Now().Seconds() }))
	}
	require.NoError(t, engine.Run(t.Context()))
	return times, network
}

func TestPacketsQueueAtBothEnds(t *testing.T) {
	spec := machine.Spec{PacketSize: 1000}
	out, _ := arrivals(t, spec, machine.Transfer{From: 0, To: 1, Size: 1000}, machine.Transfer{From: 0, To: 4, Size: 1000})
	assert.Equal(t, []float64{1, 2}, out)
	in, _ := arrivals(t, spec, machine.Transfer{From: 1, To: 0, Size: 1000}, machine.Transfer{From: 4, To: 0, Size: 1000})
	assert.Equal(t, []float64{1, 2}, in)
	spec.MessageGap = 5 * sim.Second
	gapped, _ := arrivals(t, spec, machine.Transfer{From: 0, To: 1}, machine.Transfer{From: 0, To: 4})
	assert.Equal(t, []float64{0, 5}, gapped)
}

func TestFlowsShareInjectionAndMemory(t *testing.T) {
	times, network := arrivals(t, machine.Spec{InjectionBandwidth: 1000, MemoryBandwidth: 4000, MemoryLatency: sim.Second},
		machine.Transfer{From: 0, To: 1, Size: 1000}, machine.Transfer{From: 0, To: 4, Size: 1000},
		machine.Transfer{From: 2, To: 2, Size: 1000}, machine.Transfer{From: 2, To: 2, Size: 1000})
	assert.Equal(t, []float64{2, 2, 1.5, 1.5}, times)
	busiest, _ := network.Busiest()
	assert.Equal(t, machine.Usage{Class: "injection", Name: "injection at node 0", Capacity: 1000, Bytes: 2000}, busiest)
}

func TestDistanceSumsWithoutTheFastPath(t *testing.T) {
	plain := struct{ machine.Topology }{grid(t, 5)}
	assert.Equal(t, []int64{3, 3, 6, 4}, machine.DistanceSums(plain, []int{0, 0, 2, 4}))
}

func TestDOTKeepsBothCablesOfASideOfTwo(t *testing.T) {
	text, err := machine.DOT(grid(t, 2, 1))
	require.NoError(t, err)
	assert.Equal(t, 2, strings.Count(string(text), "0 -- 1"), string(text))
}
