package aggregation

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// naiveCost prices a candidate as a real rank does, with a pass over all the members.
func naiveCost(p *platform.Platform, strategy string, members []Member, c int) float64 {
	const latency, bandwidth = 30, 1_800_000
	here, cost, total := members[c].Node, 0.0, sim.Bytes(0)
	toStorage, _ := p.Storage.Distance(here)
	counters, factor := map[flow.Link]int{}, map[int]int{here: 1}
	for i, m := range members {
		if total += m.Volume; i != c {
			cost += float64(p.Topology.Hops(m.Node, here)*latency) + float64(m.Volume)/bandwidth
		}
		for _, link := range p.Topology.Route(nil, m.Node, here) {
			counters[link]++
			factor[m.Node] = max(factor[m.Node], counters[link])
		}
	}
	switch strategy {
	case "shortest-path":
		return float64(toStorage)
	case "longest-path":
		return -float64(toStorage)
	case "contention-aware":
		cost = 0
		for i, m := range members {
			if i != c {
				cost = max(cost, float64(m.Volume)/float64(bandwidth/factor[m.Node]))
			}
		}
		return cost + float64(total/bandwidth)
	}
	return cost + (float64(toStorage*latency) + float64(total)/bandwidth)
}

func naiveWinners(p *platform.Platform, w *workload) (winners []int) {
	size, excluded := w.options.BufferSize, map[int]bool{}
	partitions := min(sim.Bytes(w.options.Aggregators), (w.layout.total+size-1)/size)
	for partition := range partitions {
		var members []Member
		var ranks []int
		for rank := range p.Job.Ranks() {
			member := Member{Node: p.Job.NodeOf(rank)}
			for _, chunk := range w.layout.chunks(rank) {
				for start := partition * size; start < w.layout.total; start += partitions * size {
					member.Volume += max(0, min(chunk.end(), start+size)-max(chunk.Offset, start))
				}
			}
			if member.Volume > 0 {
				members, ranks = append(members, member), append(ranks, rank)
			}
		}
		best, least := 0, math.Inf(1)
		for c, member := range members {
			if cost := naiveCost(p, w.options.Strategy.Name(), members, c); !excluded[member.Node] && cost < least {
				best, least = c, cost
			}
		}
		winners, excluded[members[best].Node] = append(winners, ranks[best]), true
	}
	return winners
}

func TestElectionsMatchTheQuadraticOriginal(t *testing.T) {
	for seed := range 60 {
		random := sim.NewStream(int64(seed), "election test", 0)
		overrides := []string{
			fmt.Sprint("seed=", seed), fmt.Sprint("job.nodes=", 2+random.IntN(31)), fmt.Sprint("job.ranks_per_node=", 1+random.IntN(4)),
			"job.mapping=" + []string{"block", "cyclic", "random"}[random.IntN(3)], fmt.Sprint("workload.aggregators=", 1+random.IntN(9)),
			"workload.layout=" + []string{"aos", "soa"}[random.IntN(2)], fmt.Sprint("workload.imbalance=", random.IntN(2)),
			"workload.strategy=" + []string{"topology-aware", "contention-aware", "memory-aware", "shortest-path", "longest-path"}[seed%5],
		}
		const scenario = "machine.preset = 'mira'\nworkload = {pattern = 'hacc', particles_per_rank = 250000, buffer_size = '8 MiB'}"
		point, err := testrun.Prepare(t, Kind(), scenario, overrides...)
		require.NoError(t, err)
		assert.Equal(t, naiveWinners(point.Platform, point.Workload.(*workload)), winnersOf(t, scenario, overrides...), overrides)
	}
}
