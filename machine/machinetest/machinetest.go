// Package machinetest is the conformance suite that every topology must pass.
// It checks the wiring, the routes and the summary against each other and against
// gonum's shortest paths, and idle transfers against their formula. It visits
// every pair of nodes, so it is for small instances, and it does not test contention.
package machinetest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/traverse"

	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// Check tests a small topology on every pair of nodes. A route may be up to
// detour hops longer than the shortest path through the wiring.
func Check(t testing.TB, topology machine.Topology, detour int) {
	t.Helper()
	checkCablesRunBothWays(t, topology)
	checkRoutes(t, topology, detour)
	ports, perNode := machine.Ports(topology)
	if perNode > 1 {
		checkFirstPorts(t, topology, ports, perNode)
		checkRoutes(t, ports, detour)
		require.Equal(t, topology.Summary(), ports.Summary(), topology)
	}
	checkSummary(t, ports)
	checkDistanceSums(t, topology)
	checkIdleTransfers(t, topology)
}

func checkFirstPorts(t testing.TB, topology, ports machine.Topology, perNode int) {
	require.Equal(t, []int{topology.Nodes() * perNode, topology.Routers(), topology.Links()}, []int{ports.Nodes(), ports.Routers(), ports.Links()}, topology)
	for node := range topology.Nodes() {
		require.Equal(t, topology.RouterOf(node), ports.RouterOf(node*perNode), topology)
		require.Equal(t, topology.Route(nil, 0, node), ports.Route(nil, 0, node*perNode), topology)
	}
}

func checkCablesRunBothWays(t testing.TB, topology machine.Topology) {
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

func checkRoutes(t testing.TB, topology machine.Topology, detour int) {
	wiring, random := unweighted{machine.Graph(topology)}, sim.NewStream(1, "conformance", 1)
	for from := range topology.Nodes() {
		shortest := path.DijkstraFrom(simple.Node(topology.RouterOf(from)), wiring)
		for to := range topology.Nodes() {
			least := 0 // gonum does not know a router without links
			if topology.Routers() > 1 {
				least = int(shortest.WeightTo(int64(topology.RouterOf(to))))
			}
			route := topology.Route(nil, from, to)
			checkConnects(t, topology, route, from, to)
			if len(route) != topology.Hops(from, to) || len(route) > least+detour {
				t.Fatalf("%v: the route from %d to %d has %d hops; Hops says %d and the graph %d", topology, from, to, len(route), topology.Hops(from, to), least)
			}
			if funnel, ok := topology.(machine.Funnel); ok && least > 0 {
				first, _ := topology.Link(route[0])
				if funnel.LastLink(from, to) != route[len(route)-1] || !slices.Equal(route[1:], topology.Route(nil, first.To, to)) {
					t.Fatalf("%v: the route from %d to %d is not that of a funnel", topology, from, to)
				}
			}
			if spreader, ok := topology.(machine.Spreader); ok && least > 0 {
				for _, candidate := range spreader.Paths(nil, from, to, 1+to%16, random) {
					checkConnects(t, topology, candidate.Links, from, to)
				}
			}
		}
	}
}

func checkConnects(t testing.TB, topology machine.Topology, route []flow.Link, from, to int) {
	at := topology.RouterOf(from)
	for _, id := range route {
		link, exists := topology.Link(id)
		if !exists || link.From != at {
			t.Fatalf("%v: a route from %d to %d breaks at router %d", topology, from, to, at)
		}
		at = link.To
	}
	if at != topology.RouterOf(to) {
		t.Fatalf("%v: a route from %d to %d ends at router %d", topology, from, to, at)
	}
}

func checkSummary(t testing.TB, topology machine.Topology) {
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
	require.LessOrEqual(t, measured.MeanHops, claimed.MeanHops+1e-9, topology)
	require.Equal(t, measured.BisectionLinks, claimed.BisectionLinks, topology)
	require.InDelta(t, float64(measured.BisectionBandwidth), float64(claimed.BisectionBandwidth), 1, topology)
}

func checkDistanceSums(t testing.TB, topology machine.Topology) {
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

// checkIdleTransfers holds flows and packets to the formula in the manual. The
// interface is slower than any link, so that no routing gains by spreading.
func checkIdleTransfers(t testing.TB, topology machine.Topology) {
	spec := machine.Spec{HopLatency: 40 * sim.Nanosecond, InjectionBandwidth: 1e9, PacketSize: 512}
	_, spec.Interfaces = machine.Ports(topology)
	for _, link := range machine.AllLinks(topology) {
		spec.InjectionBandwidth = spec.InjectionBandwidth.Min(link.Bandwidth / 2)
	}
	tolerance := 2e-12
	if spreader, ok := topology.(machine.Spreader); ok && spreader.Spreading().Even {
		tolerance = float64(2*topology.Summary().Diameter+1) * 40e-9 // it takes detours even when idle
	}
	for to := 1; to < topology.Nodes(); to += 1 + to/3 {
		for _, size := range []sim.Bytes{0, 512, 513, 5 * sim.GiB} {
			want := float64(topology.Hops(0, to))*40e-9 + float64(size)/float64(spec.InjectionBandwidth)
			require.InDelta(t, want, lastArrival(t, topology, spec, size, [2]int{0, to}).Seconds(), tolerance, "%v: %v to node %d", topology, size, to)
		}
	}
}

func lastArrival(t testing.TB, topology machine.Topology, spec machine.Spec, size sim.Bytes, pairs ...[2]int) (last sim.Time) {
	var engine sim.Engine
	network, arrived := machine.NewNetwork(&engine, topology, spec, 0, 1), 0
	for _, pair := range pairs {
		network.Send(machine.Transfer{From: pair[0], To: pair[1], Size: size}, sim.EventFunc(func() { last, arrived = engine.Now(), arrived+1 }))
	}
	require.NoError(t, engine.Run(t.Context()))
	require.Len(t, pairs, arrived)
	return last
}

// Throughput returns the bytes a second that pairs of nodes reach together, when each sends a long message.
func Throughput(t testing.TB, topology machine.Topology, spec machine.Spec, pairs ...[2]int) float64 {
	return float64(len(pairs)) * float64(sim.GB) / lastArrival(t, topology, spec, sim.GB, pairs...).Seconds()
}
