package conformance

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/sim"
)

const tightBuffers = `injection_bandwidth = "4 GB/s"; router_buffer = "256 B"; virtual_channels = 1; `

// A deadlock leaves the engine without events, and so some message without an end.
func TestSaturatedRoutersDoNotDeadlock(t *testing.T) {
	for _, s := range append(slices.Clone(shapes), shape{name: "ring", keys: `kind = "torus"; dims = [12]`}) {
		t.Run(s.name, func(t *testing.T) {
			for seed := range seeds(6) {
				random := stream(seed)
				p := build(t, machine.PacketModel, s.keys, slowLinks, tightBuffers, []string{"", latencies}[seed%2])
				nodes := p.Topology.Nodes()
				changes := randomChanges(random, spareLinks(random, p.Topology, []int{0, 4, 16}[seed%3]), 100*packetTime, 0, 0, 0, 1)
				traffic := batch(nodes, 24, 0, func(from, _ int) int { return otherNode(random, nodes, from) })
				for i := range traffic {
					traffic[i].Size = sim.Bytes(random.IntN(5 * packetSize))
				}
				deliver(t, degraded(p.NewNetwork(), changes), traffic...)
			}
		})
	}
}

// slowdown returns how much longer a bystander's message takes among some others than alone.
func slowdown(t *testing.T, newNetwork func() *machine.Network, bystander message, others []message) float64 {
	beside := deliver(t, newNetwork(), append(others, bystander)...)[len(others)]
	return float64(beside.took()) / float64(deliver(t, newNetwork(), bystander)[0].took())
}

func incast(to int, size sim.Bytes, senders ...int) (messages []message) {
	for _, from := range senders {
		messages = append(messages, send(0, from, to, size))
	}
	return messages
}

// The bystander shares links with an incast, but they have room for both.
func TestAnIncastBlocksABystander(t *testing.T) {
	const twoHops, oneHop = "edges = [[0, 1], [1, 2]];", "edges = [[0, 2], [2, 1]];"
	const row = `kind = "graph"; nodes_per_router = 8; link_bandwidth = "4 GB/s"; injection_bandwidth = "1 GB/s"; router_buffer = "2 KiB"; `
	hot := incast(16, 200000, 0, 1, 2, 3, 17, 18, 19, 20)
	for _, c := range []struct {
		name, keys string
		to         int
		isBlocked  bool
	}{
		{"at the head of the one queue", oneHop + "virtual_channels = 1", 23, true},
		{"not at the last router with a queue for each output", oneHop, 23, false},
		{"in a tree that has grown back to a router that it only passes", twoHops + "virtual_channels = 1", 8, true},
		{"in a tree even with a queue for each output", twoHops, 23, true},
		{"not under congestion control", twoHops + "congestion_control = true", 23, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := slowdown(t, build(t, machine.PacketModel, row, c.keys, latencies).NewNetwork, send(50*sim.Microsecond, 7, c.to, 50000), hot)
			t.Logf("%.3f times as long", got)
			if c.isBlocked {
				require.Greater(t, got, 3.0)
			} else {
				require.InDelta(t, 1, got, 0.05)
			}
		})
	}
}

func TestFrontierProtectsABystander(t *testing.T) {
	const inGroup = 128
	var senders []int
	for i := range 12 {
		senders = append(senders, i, 2*inGroup+4*i)
	}
	hot := incast(inGroup, 512*sim.KiB, senders...)
	bystander := send(30*sim.Microsecond, 12, inGroup+1, sim.MiB)
	measure := func(model machine.NetworkModel, keys string) float64 {
		got := slowdown(t, parse(t, model, `job.nodes = 2; [machine]; preset = "frontier"; groups = 3; interfaces = 1; packet_size = 1024;`+keys).NewNetwork, bystander, hot)
		t.Logf("%s %s: %.3f times as long", model, keys, got)
		return got
	}
	require.InDelta(t, 1, measure(machine.PacketModel, ""), 0.05)
	require.InDelta(t, 1, measure(machine.AutoModel, ""), 0.05)
	require.Greater(t, measure(machine.PacketModel, "congestion_control = false"), 2.0)
}

func TestPacketsUnderWayFitTheBuffers(t *testing.T) {
	const senders, inBuffer = 8, 4
	for _, size := range []sim.Bytes{100 * packetSize, 1000 * packetSize} {
		n := build(t, machine.PacketModel, oneLink, latencies, fmt.Sprintf(`injection_bandwidth = "2 GB/s"; virtual_channels = 1; router_buffer = %d`, inBuffer*packetSize)).NewNetwork()
		ctx, recorder := record.With(t.Context(), record.Options{})
		schedule(n, incast(8, size, 0, 1, 2, 3, 4, 5, 6, 7))
		most := 0.0
		for step := range 100 {
			now := sim.Rate(1e9).TimeFor(senders*size) / 100 * sim.Time(step+1)
			require.NoError(t, n.Engine().RunUntil(ctx, now))
			busy := busySeconds(recorder.Meter, now)
			most = max(most, (busy["injection"]-busy["ejection"])*2e9/packetSize)
		}
		require.NoError(t, n.Engine().Run(ctx))
		t.Logf("at most %.1f packets of %d under way", most, senders*size/packetSize)
		// There is a buffer for each sender and one behind the link, and the link and the receiver each hold a packet.
		require.LessOrEqual(t, most, (senders+1)*inBuffer+2.0)
		require.Greater(t, most, senders*(inBuffer-1.0))
	}
}
