package machine_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/graph/network"
	"gonum.org/v1/gonum/graph/simple"

	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

func TestBisectionIsGonumsMaximumFlow(t *testing.T) {
	random := sim.NewStream(1, "bisection", 0)
	for range 50 {
		vertices, edges := 4+random.IntN(40), ""
		for b := 1; b < vertices; b++ {
			for a, parent := 0, random.IntN(b); a < b; a++ {
				if a == parent || random.IntN(10) == 0 {
					edges += fmt.Sprintf("[%d, %d],", a, b)
				}
			}
		}
		hosts := 2 + random.IntN(vertices-1)
		p, err := platform.Parse(fmt.Sprintf("machine = {kind = 'graph', link_bandwidth = '1 GB/s', switches_from = %d, edges = [%s]}", hosts, edges))
		require.NoError(t, err)
		g, source, sink := machine.Graph(p.Topology), simple.Node(vertices), simple.Node(vertices+1)
		for host := range simple.Node(hosts) {
			if p.Topology.InFirstHalf(int(host)) {
				g.SetWeightedEdge(g.NewWeightedEdge(source, host, 1e6))
			} else {
				g.SetWeightedEdge(g.NewWeightedEdge(host, sink, 1e6))
			}
		}
		want := network.MaxFlowDinic(g, source, sink, 1e-9)
		cables, bandwidth := machine.Bisection(p.Topology)
		assert.Equal(t, []float64{want, want * 1e9}, []float64{float64(cables), float64(bandwidth)}, edges)
	}
}

func TestBisectionOfSummit(t *testing.T) {
	p, err := platform.Parse("machine.preset = 'summit'")
	require.NoError(t, err)
	cables, bandwidth := machine.Bisection(p.Topology)
	assert.Equal(t, 4608/2, cables)
	assert.Equal(t, sim.Rate(57.6e12), bandwidth)
}
