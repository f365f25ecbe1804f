package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/base/private"
	"hpcsim/machine"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

const (
	// On railKeys a block has 4 nodes and 2 leaves, and a pod has 2 blocks. A byte takes 1 ns.
	railKeys   = `kind = "fattree"; levels = 3; radix = 8; nodes = 16; wiring = "by-rail"; interfaces = 2; `
	spreadKeys = `kind = "dragonfly"; groups = 3; routers = 4; nodes_per_router = 2; interfaces = 2; routers_per_node = 2; `
	evenRates  = `link_bandwidth = "1 GB/s"; injection_bandwidth = "1 GB/s"; hop_latency = "10 us"; `
	hop        = 10 * sim.Microsecond
	long       = 400_000
)

// via is a message between two interfaces, which count from 0.
func via(p *platform.Platform, from, out, to, in int, size sim.Bytes) message {
	m := send(0, from, to, size)
	m.FromInterface, m.ToInterface = machine.FirstInterface().After(uint8(out), &p.Spec), machine.FirstInterface().After(uint8(in), &p.Spec)
	return m
}

func requireEnd(t *testing.T, n *machine.Network, hops int, bytes sim.Bytes, messages ...message) {
	t.Helper()
	want := hop.Times(hops) + sim.Nanosecond.Times(int(bytes))
	require.InDelta(t, float64(want), float64(lastEnd(deliver(t, n, messages...))), float64(2*packetTime), "%d hops and %d bytes", hops, bytes)
}

func TestLatencyFollowsTheInterfaces(t *testing.T) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		for keys, cases := range map[string][]struct{ from, out, to, in, hops int }{
			railKeys:                           {{0, 1, 3, 1, 0}, {0, 0, 3, 1, 2}, {0, 1, 4, 1, 2}, {0, 1, 8, 0, 4}},
			railKeys + `routing = "adaptive";`: {{0, 1, 3, 1, 0}, {0, 0, 3, 1, 2}, {0, 1, 8, 0, 4}},
			// Nodes 0 to 3 are on routers 0 and 1.
			spreadKeys: {{0, 1, 1, 1, 0}, {0, 0, 1, 1, 1}, {0, 0, 2, 0, 0}, {0, 0, 2, 1, 1}},
		} {
			p := build(t, model, keys, evenRates)
			for _, c := range cases {
				for _, size := range []sim.Bytes{0, 100, 3000, long} {
					m := via(p, c.from, c.out, c.to, c.in, size)
					requireEnd(t, p.NewNetwork(), c.hops, size, m)
					require.Equal(t, hop.Times(c.hops), private.Of(p.NewNetwork()).LatencyVia(m.From, m.To, m.FromInterface, m.ToInterface))
				}
			}
		}
	})
}

func TestRailsShareOnlyTheLinksOfTheirRoutes(t *testing.T) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		p := build(t, model, railKeys, evenRates, "taper = 4") // one uplink a leaf
		requireEnd(t, p.NewNetwork(), 2, long, via(p, 0, 0, 4, 0, long), via(p, 1, 1, 5, 1, long))
		requireEnd(t, p.NewNetwork(), 2, 2*long, via(p, 0, 1, 4, 1, long), via(p, 1, 1, 5, 1, long))
		requireEnd(t, p.NewNetwork(), 2, 2*long, via(p, 0, 0, 4, 1, long), via(p, 1, 1, 5, 1, long)) // on the way down
		requireEnd(t, p.NewNetwork(), 0, long, via(p, 0, 1, 2, 1, long), via(p, 1, 1, 3, 1, long))
	})
}

func TestAShiftOfWholeNodesIsSlowedByTheTaperAlone(t *testing.T) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		for taper, keys := range map[sim.Bytes]string{1: "taper = 1", 2: "taper = 2", 4: "taper = 4"} {
			n := build(t, model, railKeys, slowLinks, `injection_bandwidth = "1 GB/s"; hop_latency = "50 ns"; router_buffer = "512 B"`, keys).NewNetwork()
			end := lastEnd(deliver(t, n, batch(16, 2, long/10, func(from, _ int) int { return (from + 8) % 16 })...))
			assert.InEpsilon(t, float64(taper*long/10), (end-4*50*sim.Nanosecond).Seconds()*1e9, 0.05, keys)
		}
	})
}

func TestUnnamedInterfacesKeepToARailAndTakeTurns(t *testing.T) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		p := build(t, model, railKeys, evenRates)
		requireEnd(t, p.NewNetwork(), 0, long, send(0, 0, 1, long), send(0, 0, 2, long))
		requireEnd(t, p.NewNetwork(), 0, long, send(0, 1, 0, long), send(0, 2, 0, long))
		half := via(p, 0, 1, 1, 1, long)
		half.ToInterface = machine.Interface{}
		requireEnd(t, p.NewNetwork(), 0, 2*long, half, via(p, 2, 1, 1, 1, long))

		// File traffic leaves by both interfaces, and so by two leaves.
		toServer := send(0, 0, 4, long)
		toServer.ToRouter = true
		requireEnd(t, build(t, model, railKeys, evenRates, "taper = 4").NewNetwork(), 2, long, toServer, toServer)
	})
}

func TestAdaptiveRoutingPartsFlowsOfOneRail(t *testing.T) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		took := func(routing string) float64 {
			p := build(t, model, `kind = "fattree"; radix = 8; wiring = "by-rail"; interfaces = 2`, slowLinks, `injection_bandwidth = "1 GB/s"; hop_latency = "50 ns"`, routing)
			// The receivers have the same place on their leaves.
			return lastEnd(deliver(t, p.NewNetwork(), via(p, 0, 1, 4, 1, long), via(p, 1, 1, 8, 1, long))).Seconds() * 1e9 / long
		}
		assert.InEpsilon(t, 2, took(""), 0.01)
		assert.InEpsilon(t, 1, took(`routing = "adaptive"`), 0.05)
	})
}

func TestADeadLinkConcernsOnlyTheInterfacesBehindIt(t *testing.T) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		without := func(p *platform.Platform, at sim.Time, dead ...flow.Link) *machine.Network {
			n := p.NewNetwork()
			for _, link := range dead {
				n.Degrade(link, at, 0)
			}
			return n
		}
		p := build(t, model, spreadKeys, evenRates)
		ports, _ := machine.Ports(p.Topology)
		green := ports.Route(nil, 2*0+1, 2*4+1)
		require.Len(t, green, 1)
		for _, size := range []sim.Bytes{100, 3000, long} {
			requireEnd(t, without(p, 0, green...), 2, size, via(p, 0, 1, 4, 1, size))
			requireEnd(t, without(p, 0, green...), 1, size, via(p, 0, 0, 4, 0, size))
		}
		late := lastEnd(deliver(t, without(p, 10*hop, green...), via(p, 0, 1, 4, 1, long)))
		assert.InDelta(t, float64(long*sim.Nanosecond+2*hop), float64(late), float64(hop+packetTime)) // it may pay its latency again

		p = build(t, model, railKeys, evenRates, "taper = 4")
		ports, _ = machine.Ports(p.Topology)
		onlyUplink := ports.Route(nil, 2*0+1, 2*4+1)[0]
		requireEnd(t, without(p, 0, onlyUplink), 2, long, via(p, 0, 0, 4, 0, long))
		n := without(p, 0, onlyUplink)
		schedule(n, []message{via(p, 0, 1, 4, 1, long)})
		assert.ErrorContains(t, n.Engine().Run(t.Context()), "node 0 (interface 1) cannot reach node 4 (interface 1)")
	})
}

// Ranks 0 and 1 are on node 0, and ranks 2 and 3 on node 1.
func TestRanksAndTheirHandshakesTakeTheirOwnRails(t *testing.T) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		for keys, hopsTo := range map[string]map[int]int{
			"":                              {2: 0, 3: 2},
			"eager_limit = 10":              {2: 0, 3: 3 * 2}, // there, back, and there with the data
			"single_interface_limit = 5000": {2: 0, 3: 0},
		} {
			p := parse(t, model, "job.ranks_per_node = 2; [machine]; packet_size = 256;"+railKeys+evenRates+keys)
			for _, m := range oneByOne(t, p, []int{2, 3}, []sim.Bytes{100, 3000}) {
				assert.InDelta(t, float64(hop.Times(hopsTo[m.To])+sim.Nanosecond.Times(int(m.Size))), float64(m.took()), float64(2*packetTime), "%s, to rank %d", keys, m.To)
			}
		}
		p := parse(t, model, "job.ranks_per_node = 2; [machine]; packet_size = 256;"+railKeys+evenRates)
		world := p.NewWorld()
		assert.Equal(t, []int{0, 2}, []int{private.Of(world).Hops(1, 3, 8), private.Of(world).Hops(1, 2, 8)})
		require.NoError(t, world.Run(t.Context(), func(c *mpi.Comm) {
			if c.Rank() == 0 {
				mpi.IsendVia(c, 3, 0, mpi.Sized[int]{Size: 0}, mpi.Via{Sender: 1}).Wait()
			} else if c.Rank() == 3 {
				mpi.Recv[mpi.Sized[int]](c, 0, 0)
			}
		}))
		assert.Zero(t, world.Elapsed())
	})
}

func TestMixedTrafficOnSpreadInterfacesSurvivesDeadLinks(t *testing.T) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		for seed, keys := range []string{railKeys, railKeys + `routing = "adaptive"`, spreadKeys + `routing = "valiant"`, spreadKeys + `routing = "adaptive"`} {
			p, random := build(t, model, keys, plainRates, `congestion_control = true; message_gap = "40 ns"`), stream(seed)
			messages := mixedTraffic(random, p.Topology.Nodes())
			for i := 0; i < len(messages); i += 2 {
				named := via(p, 0, random.IntN(2), 0, random.IntN(2), 0)
				messages[i].FromInterface, messages[i].ToInterface = named.FromInterface, named.ToInterface
			}
			dead := spareLinks(random, p.Topology, 4)
			run := func() []message {
				n := p.NewNetwork()
				for i, link := range dead {
					n.Degrade(link, sim.Microsecond.Times(3*i), 0)
				}
				return deliver(t, n, slices.Clone(messages)...) // which checks that each arrives once
			}
			require.Equal(t, run(), run(), keys)
		}
	})
}

func TestASpecMustHaveTheInterfacesOfItsWiring(t *testing.T) {
	var engine sim.Engine
	machine.NewNetwork(&engine, build(t, machine.FlowModel, railKeys).Topology, machine.Spec{}, 0, 1)
	assert.ErrorContains(t, engine.Run(t.Context()), "is wired for 2 interfaces a node, and the Spec has 0")
}
