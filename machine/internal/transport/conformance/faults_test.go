package conformance

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/graph/topo"

	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

func through(server flow.Link) []flow.Use { return []flow.Use{{Link: server, Share: 1}} }

func randomLinks(random *rand.Rand, t machine.Topology) (links []flow.Link) {
	for id := range machine.AllLinks(t) {
		links = append(links, id)
	}
	random.Shuffle(len(links), func(i, j int) { links[i], links[j] = links[j], links[i] })
	return links
}

// spareLinks draws links without which every router still reaches every other.
func spareLinks(random *rand.Rand, t machine.Topology, most int) (spare []flow.Link) {
	graph := machine.Graph(t)
	for _, id := range randomLinks(random, t) {
		link, _ := t.Link(id)
		if edge := graph.WeightedEdge(int64(link.From), int64(link.To)); edge != nil && len(spare) < most {
			if graph.RemoveEdge(int64(link.From), int64(link.To)); len(topo.TarjanSCC(graph)) == 1 {
				spare = append(spare, id)
			} else {
				graph.SetWeightedEdge(edge)
			}
		}
	}
	return spare
}

// randomChanges gives each of some links three speeds, of which the first may hold from the start.
func randomChanges(random *rand.Rand, links []flow.Link, span sim.Time, speeds ...float64) (changes []change) {
	for _, link := range links {
		for i := range 3 {
			c := change{link, sim.Time(random.Int64N(int64(span))), speeds[random.IntN(len(speeds))]}
			if i == 0 && random.IntN(2) == 0 {
				c.at = 0
			}
			changes = append(changes, c)
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	return changes
}

func TestSlowedLinksKeepToTheirCapacity(t *testing.T) {
	forMachines(t, func(t *testing.T, p *platform.Platform, s shape) {
		for seed := range seeds(1) {
			random := stream(seed)
			changes := randomChanges(random, randomLinks(random, p.Topology)[:12], 2*mixedSpan, 0.05, 0.5, 1)
			messages := deliver(t, degraded(p.NewNetwork(), changes), mixedTraffic(random, p.Topology.Nodes())...)
			// The packet that is on the wire keeps its speed.
			requireWithinCapacity(t, resourcesOf(p, messages, !s.spreads), changes, 2*packetSize)
		}
	})
}

func TestTrafficSurvivesLinksAndServersThatComeAndGo(t *testing.T) {
	forMachines(t, func(t *testing.T, p *platform.Platform, _ shape) {
		for seed := range seeds(1) {
			prepare := func() (*machine.Network, []message) {
				random, n := stream(seed), p.NewNetwork()
				failing := n.AddResources(machine.Alike("server", "server %d", 2, 1e9))
				degraded(n, randomChanges(random, append(spareLinks(random, p.Topology, 6), failing), 2*mixedSpan, 0, 0, 0.3, 1))
				n.Degrade(failing, mixedSpan/3, 0)
				traffic := mixedTraffic(random, p.Topology.Nodes())
				for i := 0; i < len(traffic); i += 4 {
					traffic[i].Through, traffic[i].standIn = through(failing), through(failing+1)
					traffic[i].FromRouter, traffic[i].ToRouter = random.IntN(2) == 0, random.IntN(2) == 0
				}
				return n, traffic
			}
			n, traffic := prepare()
			messages := deliver(t, n, traffic...)
			n, traffic = prepare()
			again, recorder := recorded(t, n, traffic...)
			require.Equal(t, messages, again)
			require.False(t, recorder.Meter.Moving())
			withoutServers := slices.DeleteFunc(messages, func(m message) bool { return m.Through != nil })
			requireWithinCapacity(t, resourcesOf(p, withoutServers, false), nil, rounding)
		}
	})
}

// A millisecond's work for one link, as messages of each size. They start at once.
func forBacklogs(t *testing.T, from, to int, test func(*testing.T, machine.NetworkModel, []message)) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		for _, size := range []sim.Bytes{250, 2000, 100000, 1000000} {
			t.Run(fmt.Sprint(size), func(t *testing.T) {
				test(t, model, slices.Repeat([]message{send(0, from, to, size)}, int(1000000/size)))
			})
		}
	})
}

func TestABacklogFollowsTheSpeedOfItsLink(t *testing.T) {
	const ms = sim.Millisecond
	forBacklogs(t, 0, 8, func(t *testing.T, model machine.NetworkModel, backlog []message) {
		for _, nodes := range []string{"", fastNodes} {
			p := build(t, model, oneLink, latencies, nodes, `router_buffer = "1 KiB"`)
			link := p.Topology.Route(nil, 0, 8)[0]
			for want, changes := range map[sim.Time][]change{
				4 * ms:         {{link, 0, 0.25}},
				5 * ms / 2:     {{link, ms / 2, 0.25}},
				19 * ms / 10:   {{link, 0, 0.1}, {link, ms, 1}},
				125 * ms / 100: {{link, ms / 4, 0.5}, {link, 3 * ms / 4, 1}},
			} {
				n := degraded(p.NewNetwork(), changes)
				require.InEpsilon(t, int64(want), int64(lastEnd(deliver(t, n, backlog...))), 0.005, "%v with %s", changes, nodes)
				busiest, _ := n.Busiest()
				require.LessOrEqual(t, busiest.Seconds(), 1.005*want.Seconds())
			}
		}
	})
}

// The way round the link from 0 to 1 is four times as slow.
const triangle = `kind = "graph"; edges = [[0, 1, "1 GB/s"], [0, 2, "250 MB/s"], [2, 1, "250 MB/s"]]; router_buffer = "1 KiB"; `

func TestABacklogGoesRoundALinkThatGoesDown(t *testing.T) {
	forBacklogs(t, 0, 1, func(t *testing.T, model machine.NetworkModel, backlog []message) {
		for _, nodes := range []string{"", fastNodes} {
			p := build(t, model, triangle, latencies, nodes)
			for at, want := range map[sim.Time]sim.Time{0: 4 * sim.Millisecond, sim.Millisecond / 2: 5 * sim.Millisecond / 2} {
				n := degraded(p.NewNetwork(), []change{{p.Topology.Route(nil, 0, 1)[0], at, 0}})
				require.InEpsilon(t, int64(want), int64(lastEnd(deliver(t, n, backlog...))), 0.01, "down at %v with %s", at, nodes)
			}
		}
	})
}

func TestAShortMessageKeepsWhatItHasMoved(t *testing.T) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		for _, speed := range []float64{0, 0.25} {
			p := build(t, model, triangle)
			n := degraded(p.NewNetwork(), []change{{p.Topology.Route(nil, 0, 1)[0], 4 * packetTime, speed}})
			require.InDelta(t, int64(20*packetTime), int64(deliver(t, n, send(0, 0, 1, 8*packetSize))[0].end), 1000, "speed %v", speed)
		}
	})
}

func TestStorageTrafficKeepsToTheInterface(t *testing.T) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		for _, size := range []sim.Bytes{100, 1000, 100000} {
			for _, writes := range []bool{false, true} {
				m := send(0, 0, 8, size)
				m.FromRouter, m.ToRouter = !writes, writes
				n := build(t, model, oneLink, `injection_bandwidth = "100 MB/s"`).NewNetwork()
				require.InEpsilon(t, int64(10*sim.Nanosecond.Times(int(size))), int64(deliver(t, n, m)[0].end), 1e-6, "%d bytes, writing: %v", size, writes)
			}
		}
	})
}

func TestALinkThatComesBackIsUsedAgain(t *testing.T) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		for _, down := range []sim.Time{0, sim.Microsecond} {
			p := build(t, model, triangle)
			link := p.Topology.Route(nil, 0, 1)[0]
			n := degraded(p.NewNetwork(), []change{{link, down, 0}, {link, sim.Millisecond, 1}})
			messages := deliver(t, n, send(0, 0, 1, 100), send(2*sim.Microsecond, 0, 1, 10000), send(2*sim.Millisecond, 0, 1, 10000))
			require.Equal(t, []sim.Time{40 * sim.Microsecond, 10 * sim.Microsecond}, []sim.Time{messages[1].took(), messages[2].took()})
		}
	})
}

func TestAnUnreachableNodeFailsTheRun(t *testing.T) {
	forBacklogs(t, 0, 8, func(t *testing.T, model machine.NetworkModel, backlog []message) {
		for _, routing := range []string{"", `routing = "adaptive"`} {
			for _, at := range []sim.Time{0, sim.Millisecond / 2} {
				p := build(t, model, oneLink, latencies, routing, `router_buffer = "1 KiB"`)
				n := degraded(p.NewNetwork(), []change{{p.Topology.Route(nil, 0, 8)[0], at, 0}})
				schedule(n, backlog)
				require.ErrorContains(t, n.Engine().Run(t.Context()), "node 0 cannot reach node 8: every way has a link that is down")
			}
		}
	})
}

func TestAServerSlowsDownOrHandsOverWhatIsLeft(t *testing.T) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		for speed, want := range map[float64]sim.Time{1: 4 * sim.Millisecond, 0.5: 7 * sim.Millisecond, 0: 5 * sim.Millisecond / 2} {
			for _, to := range []int{0, 7} {
				n := build(t, model, shapes[0].keys, plainRates).NewNetwork()
				server, faster := n.AddResources(machine.Alike("server", "%d", 1, 2.5e8)), n.AddResources(machine.Alike("server", "%d", 1, 5e8))
				n.Degrade(server, sim.Millisecond, speed)
				m := send(0, 0, to, 1000000)
				m.Through, m.standIn, m.FromRouter, m.ToRouter = through(server), through(faster), to == 0, true
				require.InEpsilon(t, int64(want), int64(deliver(t, n, m)[0].end), 0.02, "speed %v, to node %d", speed, to)
			}
		}
	})
}
