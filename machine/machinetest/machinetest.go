// Package machinetest is the conformance suite that every topology must pass.
package machinetest

import (
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/traverse"

	"hpcsim/machine"
	"hpcsim/sim"
)

// Check tests a small topology on every pair of nodes. A route may be up to
// detour hops longer than the shortest path through the wiring.
func Check(t *testing.T, topology machine.Topology, detour int) {
	t.Helper()
	checkCablesRunBothWays(t, topology)
	checkRoutes(t, topology, detour)
	checkSummary(t, topology)
	checkDistanceSums(t, topology)
	checkIdleTransfers(t, topology)
}

func checkCablesRunBothWays(t *testing.T, topology machine.Topology) {
	cables := map[[2]int]int{}
	for _, link := range machine.AllLinks(topology) {
		require.NotEqual(t, link.From, link.To, "%v: a link leads back to its router", topology)
		cables[[2]int{link.From, link.To}] += link.Cables
	}
	for ends, count := range cables {
		require.Equal(t, count, cables[[2]int{ends[1], ends[0]}], "%v: cables between routers %v", topology, ends)
	}
}

// unweighted hides the cable counts from gonum, so that every edge is one hop.
type unweighted struct{ traverse.Graph }

func checkRoutes(t *testing.T, topology machine.Topology, detour int) {
	wiring := unweighted{machine.Graph(topology)}
	for from := range topology.Nodes() {
		shortest := path.DijkstraFrom(simple.Node(topology.RouterOf(from)), wiring)
		for to := range topology.Nodes() {
			route, at := topology.Route(nil, from, to), topology.RouterOf(from)
			for _, id := range route {
				link, exists := topology.Link(id)
				if !exists || link.From != at {
					t.Fatalf("%v: the route from %d to %d breaks at router %d", topology, from, to, at)
				}
				at = link.To
			}
			least := 0 // gonum does not know a router without links
			if topology.Routers() > 1 {
				least = int(shortest.WeightTo(int64(topology.RouterOf(to))))
			}
			if at != topology.RouterOf(to) || len(route) != topology.Hops(from, to) || len(route) > least+detour {
				t.Fatalf("%v: the route from %d to %d ends at router %d after %d hops; Hops says %d and the graph %d",
					topology, from, to, at, len(route), topology.Hops(from, to), least)
			}
		}
	}
}

func checkSummary(t *testing.T, topology machine.Topology) {
	diameter, total := 0, 0
	for from := range topology.Nodes() {
		for to := range topology.Nodes() {
			diameter, total = max(diameter, topology.Hops(from, to)), total+topology.Hops(from, to)
		}
	}
	claimed, measured := topology.Summary(), machine.Measure(topology)
	require.Equal(t, diameter, claimed.Diameter, topology)
	require.InDelta(t, float64(total)/float64(topology.Nodes()*topology.Nodes()), claimed.MeanHops, 1e-9, topology)
	require.LessOrEqual(t, measured.Diameter, claimed.Diameter, topology)
	require.Equal(t, measured.BisectionLinks, claimed.BisectionLinks, topology)
	require.InDelta(t, float64(measured.BisectionBandwidth), float64(claimed.BisectionBandwidth), 1, topology)
}

func checkDistanceSums(t *testing.T, topology machine.Topology) {
	random := sim.NewStream(1, "conformance", 0)
	nodes, want := make([]int, 20), make([]int64, 20)
	for i := range nodes {
		nodes[i] = random.IntN(topology.Nodes())
	}
	for i, to := range nodes {
		for _, from := range nodes {
			want[i] += int64(topology.Hops(from, to))
		}
	}
	require.Equal(t, want, machine.DistanceSums(topology, nodes), topology)
}

// checkIdleTransfers holds flows and packets to the formula in the manual.
func checkIdleTransfers(t *testing.T, topology machine.Topology) {
	spec := machine.Spec{HopLatency: 40 * sim.Nanosecond, InjectionBandwidth: 8e9, PacketSize: 512}
	for to := 1; to < topology.Nodes(); to += 1 + to/3 {
		rate := spec.InjectionBandwidth
		for _, id := range topology.Route(nil, 0, to) {
			link, _ := topology.Link(id)
			rate = rate.Min(link.Bandwidth)
		}
		for _, size := range []sim.Bytes{0, 512, 513, 5 * sim.GiB} {
			var engine sim.Engine
			arrival := sim.Never
			machine.NewNetwork(&engine, topology, spec, 0).Send(machine.Transfer{To: to, Size: size}, sim.EventFunc(func() { arrival = engine.Now() }))
			require.NoError(t, engine.Run(t.Context()))
			want := float64(topology.Hops(0, to))*40e-9 + float64(size)/float64(rate)
			require.InDelta(t, want, arrival.Seconds(), 2e-12, "%v: %v to node %d", topology, size, to)
		}
	}
}
