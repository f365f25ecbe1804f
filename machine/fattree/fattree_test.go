package fattree_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine"
	"hpcsim/machine/fattree"
	"hpcsim/machine/machinetest"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

func Example() {
	f, _ := fattree.New(fattree.Config{Levels: 3, Radix: 36, Uplinks: 9})
	fmt.Println(f)
	// Output: fat tree of 3 levels, radix 36 and 11664 nodes, tapered 2:1, deterministic routing
}

func build(t *testing.T, config fattree.Config) *fattree.FatTree {
	f, err := fattree.New(config)
	require.NoError(t, err)
	return f
}

func TestRandomShapesConformAndFitTheirRadix(t *testing.T) {
	configs := []fattree.Config{{Levels: 1, Radix: 2}, {Levels: 1, Radix: 6}, {Levels: 5, Radix: 2}, {Levels: 4, Radix: 4}, {Levels: 3, Radix: 4, Nodes: 1}}
	random := sim.NewStream(1, "shapes", 0)
	for range 30 {
		c := fattree.Config{Levels: 2 + random.IntN(2), Radix: 4 + 2*random.IntN(2)}
		c.NodesPerLeaf = 1 + random.IntN(c.Radix-1)
		c.Uplinks = 1 + random.IntN(c.Radix-c.NodesPerLeaf)
		c.Nodes = random.IntN(2) * random.IntN(build(t, c).Nodes())
		configs = append(configs, c)
	}
	for i, c := range configs {
		c.LinkBandwidth, c.Routing = 3e9, []fattree.Routing{fattree.Deterministic, fattree.Hashed, fattree.Adaptive}[i%3]
		f := build(t, c)
		machinetest.Check(t, f, 0)
		ports := machine.NodesByRouter(f)
		for _, link := range machine.AllLinks(f) {
			ports[link.From]++
			require.LessOrEqual(t, ports[link.From], c.Radix, f)
		}
	}
}

// A tree of three levels and radix k has k³/4 nodes, 5k²/4 switches and k³/2 cables between those.
func TestTheTextbookTree(t *testing.T) {
	for _, k := range []int{4, 8, 12} {
		f := build(t, fattree.Config{Levels: 3, Radix: k})
		assert.Equal(t, []int{k * k * k / 4, 5 * k * k / 4, k * k * k / 2}, []int{f.Nodes(), f.Routers(), f.Links() / 2})
		cables, bandwidth := machine.Bisection(f)
		assert.Equal(t, f.Nodes()/2, cables)
		assert.Equal(t, sim.Unlimited, bandwidth)
	}
}

func TestNoShiftSharesALinkWithoutTaper(t *testing.T) {
	f := build(t, fattree.Config{Levels: 3, Radix: 6})
	for shift := range f.Nodes() {
		used := make([]bool, f.Links())
		for from := range f.Nodes() {
			for _, link := range f.Route(nil, from, (from+shift)%f.Nodes()) {
				require.False(t, used[link], "shift %d", shift)
				used[link] = true
			}
		}
	}
}

func parse(keys string) (*platform.Platform, error) {
	return platform.Parse("[machine]\nkind = 'fattree'\nlink_bandwidth = '1 GB/s'\ninjection_bandwidth = '1 GB/s'\n" + keys)
}

func throughput(t *testing.T, keys string, pairs ...[2]int) float64 {
	p, err := parse(keys)
	require.NoError(t, err)
	return machinetest.Throughput(t, p.Topology, p.Spec, pairs...) / 1e9
}

func TestTaperDividesTheThroughputAcrossTheMachine(t *testing.T) {
	var pairs [][2]int
	for from := range 32 {
		pairs = append(pairs, [2]int{from, (from + 16) % 32})
	}
	for _, taper := range []float64{1, 2, 4} {
		assert.InEpsilon(t, 32/taper, throughput(t, fmt.Sprint("radix = 8\ntaper = ", taper), pairs...), 1e-6)
	}
}

// Of n balls thrown into n bins, a share of 1 − (1 − 1/n)^n of the bins gets some.
func TestHashedRoutesCollideAsIfAtRandom(t *testing.T) {
	f := build(t, fattree.Config{Levels: 2, Radix: 64, Routing: fattree.Hashed})
	used := map[int]bool{}
	for from := range f.Nodes() {
		used[int(f.Route(nil, from, (from+32)%f.Nodes())[0])] = true
	}
	assert.InDelta(t, 1-math.Pow(31.0/32, 32), float64(len(used))/float64(f.Nodes()), 0.025)
}

func TestAdaptiveRoutingPartsFlowsThatCollide(t *testing.T) {
	// The destinations are alike modulo the four uplinks of the senders' leaf.
	pairs := [][2]int{{0, 4}, {1, 8}, {2, 12}, {3, 16}}
	assert.InEpsilon(t, 1, throughput(t, "radix = 8", pairs...), 1e-6)
	assert.InEpsilon(t, 4, throughput(t, "radix = 8\nrouting = 'adaptive'", pairs...), 1e-6)
}

func TestImpossibleTreesAreRefused(t *testing.T) {
	for keys, want := range map[string]string{
		"radix = 2000000\nlevels = 3":                     "(?s)`machine.levels` .* 2e\\+18 nodes.*platform:6.*fewer levels",
		"radix = 4194304\nlevels = 16":                    "the limit is 4194304",
		"radix = 4\nlevels = 1e18":                        "at most 16",
		"radix = 2048\nlevels = 3\nnodes_per_leaf = 1024": "the limit is",
		"radix = 7":                         "such as 8",
		"radix = 8\ntaper = 0.5":            "at least 1",
		"radix = 8\nnodes_per_leaf = 6":     "needs 12 ports, and has 8",
		"radix = 8\nlevels = 2\nnodes = 33": "room for only 32",
		"levels = 2":                        "`machine.radix` is missing",
	} {
		_, err := parse(keys)
		assert.Regexp(t, want, err, keys)
	}
	p, err := parse("radix = 36\nnodes_per_leaf = 24\ntaper = 2")
	require.NoError(t, err)
	assert.Equal(t, []int{36 * 24, 18 * 12}, []int{p.Topology.Nodes(), p.Topology.Summary().BisectionLinks})
}
