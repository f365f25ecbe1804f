package aggregation

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

// The three worked examples were computed in exact fractions from the formulas in docs/models/aggregation.md.

const (
	line = "[machine]\nkind = 'torus'\nwrap = [false]\n"

	example1       = line + "dims = [5]\nlink_bandwidth = '1.8 GB/s'\nhop_latency = '30 ns'\n"
	example1Bridge = "storage.bridges = [4]\n"
	example1Load   = "[workload]\nbytes_per_rank = ['27 MB', '9 MB', '9 MB', '9 MB', '19 MB']\naggregators = 1\n"

	example2 = line + `dims = [2]
link_bandwidth = "12.5 GB/s"
hop_latency = "30 ms"
storage.bridges = [1]
memory.ddr = {latency = "20 ms", bandwidth = "90 GB/s"}
memory.hbm = {latency = "10 ms", bandwidth = "180 GB/s"}
memory.ssd = {latency = "100 ms", bandwidth = "0.15 GB/s"}
[job]
ranks_per_node = 2
`
	example2Load = "[workload]\nbytes_per_rank = ['90 MB', '180 MB', '18 MB', '36 MB']\naggregators = 1\nstrategy = 'memory-aware'\nweights = 'physical'\n"

	example3 = line + "dims = [4]\nlink_bandwidth = '1000 B/s'\nhop_latency = '1 ms'\nstorage.bridges = [3]\n" +
		"[workload]\nbuffer_size = 10\naggregators = 2\nstrategy = 'topology-aware'\nweights = 'physical'\n"
)

func winnersOf(t *testing.T, scenario string, overrides ...string) []int {
	t.Helper()
	return testrun.Detail[[]int](t, testrun.Run(t, Kind(), scenario, overrides...), "aggregator_ranks")
}

// inElection calls inspect with a first election among all ranks, which have the given megabytes.
func inElection(t *testing.T, scenario string, options Options, megabytes []sim.Bytes, inspect func(*Election, []Member)) {
	p, err := platform.Parse(scenario)
	require.NoError(t, err)
	options = options.withDefaults()
	require.NoError(t, p.NewWorld().Run(t.Context(), func(c *mpi.Comm) {
		f := &File{comm: c, options: &options, plan: &plan{}, memberships: []membership{{volume: megabytes[c.Rank()] * sim.MB}}}
		f.plan.tiers, _ = usableTiers(p.Spec.Tiers, options.Tier, 0)
		f.openElection(c)
		hearingOfWinners.Run(f)
		e := f.election
		if members := e.Members(); c.Rank() == 0 {
			inspect(e, members)
		}
	}))
}

// checkQuotes holds all three ways of pricing to the same figures.
func checkQuotes(t *testing.T, m *costModel, want []float64, tolerance float64) {
	for candidate := range want {
		assert.InDelta(t, want[candidate], m.cheapest(candidate, m.summed).cost, tolerance)
		assert.InDelta(t, want[candidate], m.cheapest(candidate, m.exact).cost, tolerance)
		if m.election.Variant == Original {
			assert.InDelta(t, want[candidate], m.cheapest(candidate, m.termByTerm).cost, tolerance)
		}
	}
}

func TestExample1Costs(t *testing.T) {
	volumes := []sim.Bytes{27, 9, 9, 9, 19}
	topology := func(scenario string, weights Weights, want ...float64) {
		inElection(t, scenario, Options{Weights: weights}, volumes, func(e *Election, members []Member) {
			checkQuotes(t, newCostModel(e, members, false), want, 5e-5)
		})
	}
	topology(example1+example1Bridge, Published, 516.1111, 406.1111, 346.1111, 346.1111, 400.5556)
	topology(example1+example1Bridge, Physical, 66.11156, 76.11144, 76.11138, 76.11138, 70.55589)
	topology(example1, Published, 325.5556, 245.5556, 215.5556, 245.5556, 330)
	for variant, want := range map[Variant][]float64{
		Original:  {82.2222, 71.6667, 61.1111, 55, 60},
		Corrected: {82.7778, 72.2222, 70.5556, 85.5556, 100.5556},
	} {
		inElection(t, example1+example1Bridge, Options{Variant: variant}, volumes, func(e *Election, members []Member) {
			assert.InDeltaSlice(t, want, contentionCosts(e, members), 5e-5)
		})
	}
}

func TestExample1Winners(t *testing.T) {
	for _, c := range []struct {
		strategy, weights   string
		original, corrected int
	}{
		{"shortest-path", "published", 4, 4}, {"longest-path", "published", 0, 0}, {"uniform", "published", 0, 0},
		{"topology-aware", "published", 2, 2}, {"topology-aware", "physical", 0, 0}, {"memory-aware", "published", 2, 2},
		{"contention-aware", "published", 3, 2},
	} {
		for variant, want := range map[string]int{"original": c.original, "corrected": c.corrected} {
			for _, comm := range []string{"group", "split"} {
				got := winnersOf(t, example1+example1Bridge+example1Load,
					"workload.strategy="+c.strategy, "workload.weights="+c.weights, "workload.variant="+variant, "workload.election_comm="+comm)
				assert.Equal(t, []int{want}, got, "%+v, %s", c, variant)
			}
		}
	}
	// Two partitions with half of every volume: the second election excludes node 2.
	assert.Equal(t, []int{2, 3}, winnersOf(t, example1+example1Bridge+example1Load, "workload.strategy=topology-aware", "workload.aggregators=2", "workload.buffer_size=500kB"))
}

func TestExample2(t *testing.T) {
	for variant, want := range map[Variant][]float64{Original: {203.08, 202.58, 189.56, 189.46}, Corrected: {151.24, 150.74, 137.72, 137.62}} {
		inElection(t, example2, Options{Variant: variant, Weights: Physical}, []sim.Bytes{90, 180, 18, 36}, func(e *Election, members []Member) {
			checkQuotes(t, newCostModel(e, members, true), want, 1e-9)
		})
		for capacity, tier := range map[string]string{"16GB": "hbm", "1MB": "ddr"} {
			result := testrun.Run(t, Kind(), example2+example2Load, "workload.variant="+string(variant), "machine.memory.hbm.capacity="+capacity)
			assert.Equal(t, []int{3}, testrun.Detail[[]int](t, result, "aggregator_ranks"))
			assert.Equal(t, []string{tier}, testrun.Detail[[]string](t, result, "aggregator_tiers"))
		}
	}
}

func TestExample3(t *testing.T) {
	cutting := newCutting(coverage{{0, 48}}, Options{Aggregators: 2, BufferSize: 10}.withDefaults())
	pieces := func(first, second sim.Bytes) (text string) {
		chunks := []Chunk{{first, 6}, {second, 6}}
		all, _ := cutting.cut(chunks)
		for len(all) > 0 {
			p := cutting.place(chunks, all.take())
			text += fmt.Sprintf("(%d,%d,%d,%d)", p.partition, p.round, p.inBuffer, p.length)
		}
		return text
	}
	for rank, want := range [][2]string{
		{"(0,0,0,6)(0,0,6,4)(1,0,0,2)", "(0,0,0,6)(0,1,4,6)"},
		{"(1,0,2,6)(1,0,8,2)(0,1,0,4)", "(0,0,6,4)(1,0,0,2)(1,1,0,6)"},
		{"(0,1,4,6)(1,1,0,6)", "(1,0,2,6)(1,1,6,4)(0,2,0,2)"},
		{"(1,1,6,4)(0,2,0,2)(0,2,2,6)", "(1,0,8,2)(0,1,0,4)(0,2,2,6)"},
	} {
		i := sim.Bytes(rank)
		assert.Equal(t, want, [2]string{pieces(12*i, 12*i+6), pieces(6*i, 24+6*i)})
	}
	for partition, want := range [][]Chunk{{{0, 10}, {20, 10}, {40, 8}}, {{10, 10}, {30, 10}}} {
		var written []Chunk
		for round := range cutting.rounds {
			_, extents := cutting.block(partition, round)
			written = append(written, extents...)
		}
		assert.Equal(t, want, written)
	}
	for _, variant := range []string{"workload.variant=original", "workload.variant=corrected"} {
		assert.Equal(t, []int{3, 1}, winnersOf(t, example3, variant, "workload.bytes_per_rank=12"))
		assert.Equal(t, []int{3, 2}, winnersOf(t, example3, variant, "workload.bytes_per_rank=6", "workload.segments=2"))
	}
}

func TestOnlyTheOriginalLetsRoundingBreakATie(t *testing.T) {
	const ring = "machine = {kind = 'torus', dims = [9]}\nworkload = {bytes_per_rank = 950000, aggregators = 1, strategy = 'topology-aware'}"
	assert.Equal(t, []int{2}, winnersOf(t, ring))
	assert.Equal(t, []int{0}, winnersOf(t, ring, "workload.variant=corrected"))
}

func TestUniformAndSharedNodes(t *testing.T) {
	const twoNodes = "machine = {kind = 'torus', dims = [2]}\njob.ranks_per_node = 2\nworkload = {bytes_per_rank = 50, buffer_size = 10, aggregators = 5, strategy = 'uniform'}"
	assert.Equal(t, []int{0, 2, 0, 0, 0}, winnersOf(t, twoNodes))
	assert.Equal(t, []int{0, 2, 1, 3, 0}, winnersOf(t, twoNodes, "workload.variant=corrected"))
	assert.Equal(t, 3.0, testrun.Run(t, Kind(), twoNodes).Metrics["aggregators_sharing_a_node"])
}
