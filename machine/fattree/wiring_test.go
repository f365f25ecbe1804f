package fattree_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine"
	"hpcsim/machine/fattree"
	"hpcsim/machine/machinetest"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

// requireFitsRadix counts the ports of every switch on the graph.
func requireFitsRadix(t *testing.T, tree machine.Topology, radix int) {
	ports := machine.NodesByRouter(tree)
	for _, link := range machine.AllLinks(tree) {
		if ports[link.From]++; ports[link.From] > radix {
			t.Fatalf("%v: switch %d has more than %d ports", tree, link.From, radix)
		}
	}
}

func TestRandomWiringsConformAndFitTheirRadix(t *testing.T) {
	random := sim.NewStream(1, "wirings", 0)
	for i := range 36 {
		c := fattree.Config{
			Levels: 2 + random.IntN(2), Radix: 4 + 2*random.IntN(2), Interfaces: 2 + random.IntN(3), LinkBandwidth: 3e9,
			Wiring: []fattree.Wiring{fattree.ByRail, fattree.ByRail, fattree.InOrder}[i/3%3], Routing: []fattree.Routing{fattree.Deterministic, fattree.Hashed, fattree.Adaptive}[i%3],
		}
		c.NodesPerLeaf = 1 + random.IntN(c.Radix-1)
		c.Uplinks = 1 + random.IntN(c.Radix-c.NodesPerLeaf)
		c.Nodes = random.IntN(build(t, c).Nodes() + 1)
		machinetest.Check(t, build(t, c), 0)
		requireFitsRadix(t, build(t, c), c.Radix)
	}
}

// A block has 32 nodes and 8 leaves, and four blocks lie under one set of 32 spines.
func TestTheRoutesOfASuperPOD(t *testing.T) {
	tree := build(t, fattree.Config{Levels: 3, Radix: 64, Nodes: 512, Wiring: fattree.ByRail, Interfaces: 8})
	ports, perNode := machine.Ports(tree)
	require.Equal(t, 8, perNode)
	const spines, cores = 128, 256 // the first of each
	for _, c := range []struct {
		from, out, to, in int
		switches          []int
	}{
		{0, 3, 31, 3, []int{3}},
		{0, 3, 31, 4, []int{3, spines + 31, 4}},
		{0, 3, 33, 3, []int{3, spines + 1, 8 + 3}},
		// Node 130 is the third of block 4, and the first pod's leaves hold 1,024 interfaces.
		{0, 3, 130, 3, []int{3, spines + 2, cores + 3*32 + 2, spines + 32 + 2, 32 + 3}},
	} {
		switches := []int{ports.RouterOf(c.from*8 + c.out)}
		for _, id := range ports.Route(nil, c.from*8+c.out, c.to*8+c.in) {
			link, _ := tree.Link(id)
			switches = append(switches, link.To)
		}
		assert.Equal(t, c.switches, switches)
	}
	// Of the 4,096 interfaces, 32 share a leaf and 1,024 a pod.
	assert.Equal(t, machine.Summary{Diameter: 4, MeanHops: (2*(1024-32) + 4*3072) / 4096.0, BisectionLinks: 2048}, tree.Summary())
}

func TestNoShiftOfWholeNodesSharesALinkOnRails(t *testing.T) {
	for _, c := range []fattree.Config{
		{Levels: 2, Radix: 16, Interfaces: 8},
		{Levels: 3, Radix: 8, Interfaces: 2},
		{Levels: 3, Radix: 8, Interfaces: 8},
		{Levels: 3, Radix: 12, Interfaces: 4}, // whose middle switches have ports to spare
		{Levels: 3, Radix: 64, Interfaces: 8, Nodes: 512},
	} {
		c.Wiring = fattree.ByRail
		tree := build(t, c)
		ports, k := machine.Ports(tree)
		for shift := 1; shift < tree.Nodes(); shift += 1 + shift/16 {
			used := make([]bool, tree.Links())
			for from := range ports.Nodes() {
				for _, link := range ports.Route(nil, from, (from+shift*k)%ports.Nodes()) {
					if used[link] {
						t.Fatalf("%v: shift %d uses link %d twice", tree, shift, link)
					}
					used[link] = true
				}
			}
		}
	}
}

func TestARingOfAnyJobSharesNoLinkOnRails(t *testing.T) {
	ports, k := machine.Ports(build(t, fattree.Config{Levels: 3, Radix: 12, Interfaces: 4, Wiring: fattree.ByRail}))
	for size := 2 * k; size <= ports.Nodes(); size += k {
		used := make([]bool, ports.Links())
		for from := range size {
			for _, link := range ports.Route(nil, from, (from+k)%size) {
				require.False(t, used[link], "a ring of %d nodes", size/k)
				used[link] = true
			}
		}
	}
}

func parseLine(t *testing.T, keys string) *platform.Platform {
	p, err := platform.Parse("job.nodes = 1\n[machine]\n" + strings.ReplaceAll(keys, ";", "\n"))
	require.NoError(t, err, keys)
	return p
}

// firstLeaf returns the ports down and up of switch 0.
func firstLeaf(tree machine.Topology) (ports [2]int) {
	ports[0] = machine.NodesByRouter(tree)[0]
	for _, link := range machine.AllLinks(tree) {
		if link.From == 0 {
			ports[1]++
		}
	}
	return ports
}

func TestEveryTaperOfASweepIsBuilt(t *testing.T) {
	for _, c := range []struct {
		keys         string
		radix, nodes int
		leaves       [5][2]int
	}{
		{"kind = 'fattree'; radix = 64; wiring = 'by-rail'; interfaces = 8; nodes = 512", 64, 512, [5][2]int{{32, 32}, {32, 22}, {32, 16}, {32, 11}, {32, 8}}},
		{"preset = 'summit'", 36, 4608, [5][2]int{{18, 18}, {18, 12}, {18, 9}, {18, 6}, {18, 5}}},
		{"preset = 'athena'", 36, 512, [5][2]int{{18, 18}, {21, 14}, {24, 12}, {27, 9}, {27, 7}}},
		{"kind = 'fattree'; radix = 36; levels = 2; nodes_per_leaf = 24", 36, 864, [5][2]int{{18, 18}, {21, 14}, {24, 12}, {24, 8}, {24, 6}}},
		{"kind = 'fattree'; radix = 2", 2, 2, [5][2]int{{1, 1}, {1, 1}, {1, 1}, {1, 1}, {1, 1}}},
	} {
		for i, taper := range []float64{1, 1.5, 2, 3, 4} {
			p := parseLine(t, fmt.Sprint(c.keys, "; taper = ", taper))
			leaf := firstLeaf(p.Topology)
			assert.Equal(t, c.nodes, p.Topology.Nodes(), p)
			assert.Equal(t, c.leaves[i], leaf, p)
			requireFitsRadix(t, p.Topology, c.radix)
			asAsked := leaf[0] == c.leaves[4][0] && float64(leaf[0]) == taper*float64(leaf[1])
			assert.Equal(t, asAsked, len(p.Notes()) == 0, "%v: %q", p, p.Notes())
		}
	}
}

func TestATreeGrowsWithItsNodes(t *testing.T) {
	for keys, want := range map[string]string{
		"kind = 'fattree'; radix = 8; nodes = 32":                                      "2 levels, radix 8 and 32 nodes",
		"kind = 'fattree'; radix = 8; nodes = 33":                                      "3 levels, radix 8 and 33 nodes",
		"kind = 'fattree'; radix = 64; wiring = 'by-rail'; interfaces = 8":             "2 levels, radix 64 and 256 nodes on 8 rails",
		"kind = 'fattree'; radix = 4; wiring = 'by-rail'; interfaces = 8":              "3 levels, radix 4",
		"preset = 'summit'; nodes = 100":                                               "3 levels, radix 36 and 100 nodes",
		"preset = 'summit'; radix = 8":                                                 "3 levels, radix 8 and 128 nodes",
		"preset = 'athena'; nodes = 2000":                                              "3 levels, radix 36 and 2000 nodes",
		"preset = 'athena'; wiring = 'by-rail'; interfaces = 4":                        "3 levels, radix 36 and 512 nodes on 4 rails",
		"kind = 'fattree'; radix = 8; levels = 1; wiring = 'in-order'; interfaces = 2": "one switch with 4 nodes",
	} {
		assert.Contains(t, parseLine(t, keys).String(), want)
	}
}

func TestATreeWithoutASizeGrowsWithTheJob(t *testing.T) {
	for nodes, want := range map[int]string{20: "2 levels, radix 8 and 32 nodes", 200: "4 levels, radix 8 and 200 nodes"} {
		p, err := parse(fmt.Sprint("radix = 8\n[job]\nnodes = ", nodes))
		require.NoError(t, err)
		assert.Contains(t, p.String(), want)
	}
}

func TestSummitKeepsItsBisectionUnderEveryWiring(t *testing.T) {
	for _, wiring := range []string{"by-node", "by-rail", "in-order"} {
		p := parseLine(t, fmt.Sprintf("preset = 'summit'; wiring = %q", wiring))
		assert.InEpsilon(t, 4608/2*25e9, float64(p.Topology.Summary().BisectionBandwidth), 1e-12, wiring)
	}
}

func TestImpossibleWiringsAreRefused(t *testing.T) {
	for keys, want := range map[string]string{
		"radix = 8\nlevels = 1":                    "`machine.levels` .* nothing to join them",
		"radix = 4\nlevels = 2":                    "`machine.levels` .* room for only 0 nodes",
		"radix = 64\nlevels = 2\nnodes = 257":      "`machine.nodes` .* room for only 256 nodes",
		"radix = 64\nnodes = 4000000":              "`machine.nodes` .* interfaces, and the limit is",
		"radix = 8\nnodes_per_leaf = 8\ntaper = 2": "needs 12 ports, and has 8",
	} {
		_, err := parse("wiring = 'by-rail'\ninterfaces = 8\n" + keys)
		assert.Regexp(t, want, err, keys)
	}
}
