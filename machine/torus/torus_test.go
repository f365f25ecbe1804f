package torus_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine"
	"hpcsim/machine/machinetest"
	"hpcsim/machine/torus"
	"hpcsim/sim"
)

func Example() {
	t, _ := torus.New(torus.Config{Dims: []int{4, 4, 4, 4, 2}, Routing: torus.BGQ})
	fmt.Println(t, "has diameter", t.Summary().Diameter)
	// Output: 4x4x4x4x2 torus, bgq routing has diameter 9
}

func build(t *testing.T, config torus.Config) *torus.Torus {
	topology, err := torus.New(config)
	require.NoError(t, err)
	return topology
}

func TestRandomShapesConform(t *testing.T) {
	for seed := range int64(60) {
		random := sim.NewStream(seed, "shape", 0)
		config := torus.Config{LinkBandwidth: 2e9, Routing: []torus.Routing{torus.DimensionOrder, torus.BGQ, torus.Adaptive}[seed%3]}
		for nodes := 1; len(config.Dims) == 0 || nodes < 25 && random.IntN(5) > 0; {
			side := 1 + random.IntN(6)
			config.Dims, config.Wrap, nodes = append(config.Dims, side), append(config.Wrap, random.IntN(3) > 0), nodes*side
		}
		topology := build(t, config)
		machinetest.Check(t, topology, 0)
		assert.InDelta(t, machine.Measure(topology).MeanHops, topology.Summary().MeanHops, 1e-9)
	}
}

func visited(topology machine.Topology, from, to int) (nodes []int) {
	for _, id := range topology.Route(nil, from, to) {
		link, _ := topology.Link(id)
		nodes = append(nodes, link.To)
	}
	return nodes
}

func TestDimensionOrderStartsWithTheFirstAndGoesUpOnATie(t *testing.T) {
	topology := build(t, torus.Config{Dims: []int{3, 4}})
	assert.Equal(t, []int{8, 9, 10}, visited(topology, 0, 10))
	assert.Equal(t, []int{0, 1}, visited(topology, 3, 1))
}

func TestBGQBreaksTiesByTheParityOfTheNodeThatHoldsThePacket(t *testing.T) {
	topology := build(t, torus.Config{Dims: []int{4, 4}, Routing: torus.BGQ})
	assert.Equal(t, []int{1, 2}, visited(topology, 0, 2), "(0,0) is even")
	assert.Equal(t, []int{0, 3}, visited(topology, 1, 3), "(0,1) is odd")
	assert.Equal(t, []int{4, 7, 6}, visited(topology, 0, 6), "the source is even, but (1,0) decides")
}

func TestBlockDiameter(t *testing.T) {
	topology := build(t, torus.Config{Dims: []int{4, 4}})
	hops, ok := topology.BlockDiameter([]int{4, 5, 6, 7, 8, 9, 10, 11})
	assert.True(t, ok)
	assert.Equal(t, 1+2, hops)
	_, ok = topology.BlockDiameter([]int{0, 1, 4})
	assert.False(t, ok)
}

func TestImpossibleShapesAreRefused(t *testing.T) {
	for _, config := range []torus.Config{{}, {Dims: []int{0}}, {Dims: []int{1e6, 1e6, 1e6}}, {Dims: []int{2}, Wrap: []bool{true, true}}} {
		_, err := torus.New(config)
		assert.Error(t, err, "%+v", config)
	}
}

func TestAdaptiveRoutingUsesEveryShortestWayOut(t *testing.T) {
	// On a 4×4 torus node 1 is one way off, node 5 two, and node 10 four.
	for to, ways := range map[int]float64{1: 1, 5: 2, 10: 4} {
		topology := build(t, torus.Config{Dims: []int{4, 4}, LinkBandwidth: 1e9, Routing: torus.Adaptive})
		assert.InEpsilon(t, ways*1e9, machinetest.Throughput(t, topology, machine.Spec{}, [2]int{0, to}), 1e-6)
	}
}

func TestInflowsCoverEachPairOnceAndKeepLastLinksApart(t *testing.T) {
	random := sim.NewStream(1, "inflows", 0)
	for range 100 {
		config := torus.Config{Routing: []torus.Routing{torus.DimensionOrder, torus.BGQ}[random.IntN(2)]}
		for range 1 + random.IntN(3) {
			config.Dims, config.Wrap = append(config.Dims, 1+random.IntN(6)), append(config.Wrap, random.IntN(3) > 0)
		}
		torus, err := torus.New(config)
		require.NoError(t, err)
		nodes, pairs := make([]int, 20), map[[2]int]int{}
		for i := range nodes {
			nodes[i] = random.IntN(torus.Nodes())
		}
		callOf, calls := map[[2]int]int{}, 0 // by receiver and link
		torus.Inflows(nodes, func(senders, receivers []int) {
			calls++
			require.True(t, slices.IsSorted(senders))
			for _, to := range receivers {
				for _, from := range senders {
					pairs[[2]int{from, to}]++
					link := torus.LastLink(nodes[from], nodes[to])
					require.Contains(t, []int{0, calls}, callOf[[2]int{to, int(link)}])
					callOf[[2]int{to, int(link)}] = calls
					first := nodes[receivers[0]]
					require.Equal(t, torus.LastLink(nodes[from], first) == torus.LastLink(nodes[senders[0]], first), link == torus.LastLink(nodes[senders[0]], nodes[to]))
				}
			}
		})
		for from := range nodes {
			for to := range nodes {
				require.Equal(t, nodes[from] != nodes[to], pairs[[2]int{from, to}] == 1)
			}
		}
	}
}
