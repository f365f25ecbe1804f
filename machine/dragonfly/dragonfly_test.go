package dragonfly_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine"
	"hpcsim/machine/dragonfly"
	"hpcsim/machine/machinetest"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

func Example() {
	d, _ := dragonfly.New(dragonfly.Config{Groups: 9, Chassis: 6, Routers: 16, NodesPerRouter: 4})
	fmt.Printf("%d nodes, %.4f hops apart on average\n", d.Nodes(), d.Summary().MeanHops)
	// Output: 3456 nodes, 3.2014 hops apart on average
}

func build(t *testing.T, config dragonfly.Config) *dragonfly.Dragonfly {
	d, err := dragonfly.New(config)
	require.NoError(t, err)
	return d
}

func TestRandomShapesConform(t *testing.T) {
	shapes := [][4]int{{1, 1, 1, 1}, {1, 1, 1, 3}, {2, 1, 1, 1}, {1, 3, 1, 1}, {1, 1, 4, 2}, {11, 1, 2, 1}, {20, 2, 2, 1}, {2, 6, 16, 1}}
	random := sim.NewStream(1, "shapes", 0)
	for range 25 {
		shapes = append(shapes, [4]int{1 + random.IntN(5), 1 + random.IntN(3), 1 + random.IntN(4), 1 + random.IntN(2)})
	}
	for i, shape := range shapes {
		d := build(t, dragonfly.Config{
			Groups: shape[0], Chassis: shape[1], Routers: shape[2], NodesPerRouter: shape[3],
			Green: dragonfly.LinkClass{Bandwidth: 3e9}, Black: dragonfly.LinkClass{Links: 1 + i%3, Bandwidth: 3e9},
			Blue:    dragonfly.LinkClass{Links: []int{0, 0, 1, 5, 70}[i%5], Bandwidth: 2e9},
			Routing: []dragonfly.Routing{dragonfly.Minimal, dragonfly.Valiant, dragonfly.Adaptive}[i%3],
		})
		// Two blue links in a row can beat a route that may take only one.
		machinetest.Check(t, d, map[bool]int{true: 3}[shape[0] > 2])
	}
}

// The counts were derived from a dump of the ports of Theta when it had nine groups.
func TestThetasWiring(t *testing.T) {
	d := build(t, dragonfly.Config{Groups: 9, Chassis: 6, Routers: 16, NodesPerRouter: 1})
	byHops := make([]int, 6)
	for from := range d.Nodes() {
		for to := range d.Nodes() {
			byHops[d.Hops(from, to)]++
		}
	}
	assert.Equal(t, []int{864, 19008, 120096, 295488, 311040, 0}, byHops)
	// Group 6 is the sixth peer of group 2, which is its third. Chassis 1, k = 3.
	cables, _ := machine.Graph(d).Weight(2*96+16+4*1+3, 6*96+16+4*2+3)
	assert.Equal(t, 2.0, cables)
}

func TestOtherShapesSpreadTheirBluePortsEvenly(t *testing.T) {
	for _, config := range []dragonfly.Config{
		{Groups: 34, Chassis: 6, Routers: 16, Blue: dragonfly.LinkClass{Links: 16}},
		{Groups: 24, Chassis: 2, Routers: 4},
		{Groups: 3, Chassis: 3, Routers: 5, Blue: dragonfly.LinkClass{Links: 7}},
	} {
		config.NodesPerRouter = 1
		d := build(t, config)
		ports := make([]int, d.Routers())
		for _, link := range machine.AllLinks(d) {
			if link.Class == "blue" {
				ports[link.From] += link.Cables
			}
		}
		assert.LessOrEqual(t, slices.Max(ports)-slices.Min(ports), 1, d)
	}
}

func theta(t *testing.T, keys string) *platform.Platform {
	p, err := platform.Parse("[machine]\npreset = 'theta'\n" + keys)
	require.NoError(t, err)
	return p
}

func TestAnyOnePairOnThetaReachesItsMeasuredRateOnlyBySpreading(t *testing.T) {
	adaptive, minimal := theta(t, ""), theta(t, "routing = 'minimal'")
	random := sim.NewStream(1, "pairs", 0)
	for i := range 300 {
		from := random.IntN(4608)
		within := []int{64, 384, 4608}[i%3] // a chassis, a group, the machine
		if to := from - from%within + random.IntN(within); to != from {
			assert.InEpsilon(t, 8.5e9, machinetest.Throughput(t, adaptive.Topology, adaptive.Spec, [2]int{from, to}), 0.01, "%d to %d", from, to)
		}
	}
	assert.InEpsilon(t, 3.36e9, machinetest.Throughput(t, minimal.Topology, minimal.Spec, [2]int{0, 4}), 1e-3)
}

func TestMinimalRoutingCollapsesBetweenGroupsAndWinsOnUniformTraffic(t *testing.T) {
	const groups, groupSize, nodes = 9, 16, 9 * 16
	var adversarial, uniform [][2]int
	for from := range nodes {
		adversarial = append(adversarial, [2]int{from, (from + groupSize) % nodes})
		for ahead := 1; ahead < groups; ahead++ {
			uniform = append(uniform, [2]int{from, (from + ahead*(groupSize+1)) % nodes})
		}
	}
	rate := func(routing dragonfly.Routing, bias float64, pairs [][2]int) float64 {
		local, global := dragonfly.LinkClass{Bandwidth: 10e9}, dragonfly.LinkClass{Bandwidth: 1e9}
		d := build(t, dragonfly.Config{Groups: groups, Chassis: 2, Routers: 4, NodesPerRouter: 2, Green: local, Black: local, Blue: global, Routing: routing, Bias: bias})
		return machinetest.Throughput(t, d, machine.Spec{}, pairs...) / 1e9
	}
	// One blue link joins two groups. Of 72, minimal routes use 9; detours use all, but twice.
	assert.InEpsilon(t, 9, rate(dragonfly.Minimal, 0, adversarial), 1e-6)
	assert.InDelta(t, 36, rate(dragonfly.Valiant, 0, adversarial), 6)
	assert.InDelta(t, 36, rate(dragonfly.Adaptive, 0, adversarial), 6)
	assert.Less(t, rate(dragonfly.Adaptive, 1000, adversarial), 15.0, "a strong bias keeps to minimal paths")

	best := rate(dragonfly.Minimal, 0, uniform)
	assert.Less(t, rate(dragonfly.Valiant, 0, uniform), 0.7*best)
	assert.Greater(t, rate(dragonfly.Adaptive, 0, uniform), 0.8*best)
}

func TestJobsAvoidServiceNodes(t *testing.T) {
	perGroup := make([]int, 12)
	for _, node := range theta(t, "").Job.Nodes() {
		perGroup[node/384]++
	}
	assert.Equal(t, []int{356, 360, 356, 360, 360, 364, 360, 364, 360, 384, 384, 384}, perGroup)
	for _, allocation := range []string{"contiguous", "random"} {
		nodes := theta(t, fmt.Sprintf("[job]\nnodes = 2000\nallocation = %q", allocation)).Job.Nodes()
		for _, lnet := range []int{14, 530, 1682, 3218} {
			assert.NotContains(t, nodes, lnet)
		}
		assert.Equal(t, allocation == "random", slices.Max(nodes) > 2400)
	}
	for preset, nodes := range map[string]int{"cori": 12076, "archer": 4920} {
		p, err := platform.Parse(fmt.Sprintf("machine.preset = %q", preset))
		require.NoError(t, err)
		assert.Equal(t, nodes, p.Job.Ranks())
	}
	assert.Len(t, theta(t, "groups = 1").Job.Nodes(), 356, "a preset can be made smaller")
}

// The balanced dragonfly has a routers in a group, h global ports on each, and a × h + 1 groups with one link a pair.
func TestAllToAllGroupsMakeTheBalancedDragonfly(t *testing.T) {
	const a, h = 4, 2
	d := build(t, dragonfly.Config{Groups: a*h + 1, Chassis: 1, Routers: a, NodesPerRouter: h, Routing: dragonfly.Adaptive})
	machinetest.Check(t, d, 1)
	assert.Equal(t, 3, d.Summary().Diameter)
	wiring := machine.Graph(d)
	for router := range d.Routers() {
		assert.Equal(t, a-1+h, wiring.From(int64(router)).Len())
		for other := router - router%a; other < router; other++ {
			assert.True(t, wiring.HasEdgeFromTo(int64(router), int64(other)))
		}
	}
}

func TestFrontierFitsSwitchesOf64Ports(t *testing.T) {
	p, err := platform.Parse("machine.preset = 'frontier'")
	require.NoError(t, err)
	assert.Equal(t, 9856, p.Job.Ranks())
	ports := machine.NodesByRouter(p.Topology)
	for router := range ports {
		ports[router] *= p.Spec.Interfaces
	}
	for _, link := range machine.AllLinks(p.Topology) {
		ports[link.From] += link.Cables
	}
	assert.LessOrEqual(t, slices.Max(ports), 64)
	assert.Equal(t, 3, p.Topology.Summary().Diameter)
}
