package conformance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim/machine"
	"hpcsim/sim"
)

// sustained has every node keep some packets under way to random others. It returns the share of 1 GB/s that a node then gets.
func sustained(t *testing.T, n *machine.Network, window int, span sim.Time) float64 {
	engine, random, nodes, delivered := n.Engine(), stream(4), n.Topology().Nodes(), 0
	var next func(from int)
	next = func(from int) {
		n.Send(machine.Transfer{From: from, To: otherNode(random, nodes, from), Size: packetSize}, sim.EventFunc(func() {
			if engine.Now() <= 2*span {
				if next(from); engine.Now() > span {
					delivered++
				}
			}
		}))
	}
	for i := range window * nodes {
		next(i % nodes)
	}
	require.NoError(t, engine.Run(t.Context()))
	return float64(delivered) / float64(nodes) / float64(span/packetTime)
}

func TestSaturationOfOneSwitch(t *testing.T) {
	saturation := func(channels, buffer, window int) float64 {
		keys := fmt.Sprintf(`kind = "dragonfly"; nodes_per_router = 128; injection_bandwidth = "1 GB/s"; virtual_channels = %d; router_buffer = %d`, channels, buffer*packetSize)
		return sustained(t, build(t, machine.PacketModel, keys).NewNetwork(), window, packetTime.Times(300*seeds(1)))
	}
	fifo, byOutput := saturation(1, 4, 8), saturation(0, 4, 64)
	t.Logf("one queue %.4f, a queue for each output %.4f", fifo, byOutput)
	require.InDelta(t, 0.586, fifo, 0.01, "2 − √2, for head-of-line blocking")
	require.InDelta(t, 0.98, byOutput, 0.02)
}

// requireNearBound sends a batch, and holds the share of 1 GB/s that a node gets between a bound and a share of that.
func requireNearBound(t *testing.T, keys string, each int, to func(from, i int) int, bound, least float64) {
	t.Helper()
	p := build(t, machine.PacketModel, keys, `injection_bandwidth = "1 GB/s"; hop_latency = "50 ns"; router_buffer = "4 KiB"`)
	end := lastEnd(deliver(t, p.NewNetwork(), batch(p.Topology.Nodes(), each, packetSize, to)...))
	got := float64(packetTime.Times(each)) / float64(end)
	t.Logf("%.4f, or %.1f%% of the bound of %.4f", got, 100*got/bound, bound)
	require.LessOrEqual(t, got, bound)
	require.Greater(t, got, least*bound)
}

func TestChannelLoadBoundsOfATorus(t *testing.T) {
	const side, nodes, keys = 9, 81, `kind = "torus"; dims = [9, 9]; link_bandwidth = "500 MB/s"`
	t.Run("uniform", func(t *testing.T) {
		// Each node sends to every other in a random order. A link then carries (k² − 1)/8k of a node's traffic, itself included.
		random, rounds := stream(5), 4*seeds(1)
		var orders [][]int
		for range nodes * rounds {
			orders = append(orders, random.Perm(nodes-1))
		}
		to := func(from, i int) int { return (from + 1 + orders[i/(nodes-1)*nodes+from][i%(nodes-1)]) % nodes }
		requireNearBound(t, keys, rounds*(nodes-1), to, 0.5*8*side/(side*side-1)*(nodes-1)/nodes, 0.9)
	})
	t.Run("tornado", func(t *testing.T) {
		to := func(from, _ int) int { return from - from%side + (from+side/2)%side }
		requireNearBound(t, keys, 200*seeds(1), to, 0.5/(side/2), 0.95)
	})
}

func TestChannelLoadBoundsOfADragonflysWorstCase(t *testing.T) {
	const groups, inGroup = 9, 8
	const keys = `kind = "dragonfly"; groups = 9; routers = 4; nodes_per_router = 2; blue_links = 1; blue_bandwidth = "1 GB/s"; green_bandwidth = "4 GB/s"; routing = `
	// Each group sends to the next, over one link. The others that leave it can add half their rate, as a detour takes two.
	const direct, spread = 1.0 / inGroup, (1 + (groups-2)/2.0) / inGroup
	for routing, bound := range map[string]float64{"minimal": direct, "valiant": spread, "adaptive": spread} {
		t.Run(routing, func(t *testing.T) {
			random := stream(6)
			to := func(from, _ int) int { return (from/inGroup+1)%groups*inGroup + random.IntN(inGroup) }
			requireNearBound(t, keys+`"`+routing+`"`, 300*seeds(1), to, bound, 0.75)
		})
	}
}
