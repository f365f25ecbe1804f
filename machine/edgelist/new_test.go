package edgelist_test

import (
	"fmt"
	"log"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine"
	"hpcsim/machine/edgelist"
	"hpcsim/machine/machinetest"
)

// Four nodes hang from two switches, which two cables join.
func Example() {
	const left, right = 4, 5
	g, err := edgelist.New(edgelist.Config{SwitchesFrom: left, Edges: []edgelist.Edge{
		{A: 0, B: left}, {A: 1, B: left}, {A: 2, B: right}, {A: 3, B: right},
		{A: left, B: right, Cables: 2, Bandwidth: 5e9},
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g)
	fmt.Println(g.Hops(0, 3), "hops across a bisection of", g.Summary().BisectionBandwidth)
	// Output:
	// graph of 4 nodes, 6 routers and 5 edges, deterministic routing
	// 3 hops across a bisection of 10 GB/s
}

func TestNewBuildsWhatAScenarioWould(t *testing.T) {
	g, err := edgelist.New(edgelist.Config{
		Edges:          []edgelist.Edge{{A: 0, B: 1, Bandwidth: 1e9}, {A: 2, B: 1, Bandwidth: 2e9}, {A: 0, B: 2, Bandwidth: 3e9}},
		NodesPerRouter: 2, Routing: edgelist.Adaptive,
	})
	require.NoError(t, err)
	machinetest.Check(t, g, 0)
	listed := inline(t, []string{"[0, 1, '1 GB/s']", "[2, 1, '2 GB/s']", "[0, 2, '3 GB/s']"}, "nodes_per_router = 2\nrouting = 'adaptive'")
	assert.Equal(t, listed.String(), g.String())
	for id, want := range machine.AllLinks(listed) {
		link, _ := g.Link(id)
		assert.Equal(t, want, link)
	}
}

func TestNewRefusesWhatIsNoGraph(t *testing.T) {
	pair := []edgelist.Edge{{A: 0, B: 1}}
	for want, config := range map[string]edgelist.Config{
		"needs an edge":                   {},
		"no count below 0":                {Edges: pair, NodesPerRouter: -1},
		`no routing "best"`:               {Edges: pair, Routing: "best"},
		"edge 1: it has a number below 0": {Edges: []edgelist.Edge{{A: 0, B: -1}}},
		"edge 2: ":                        {Edges: []edgelist.Edge{{A: 0, B: 1}, {A: 1, B: 1}}},
		"not connected":                   {Edges: []edgelist.Edge{{A: 0, B: 1}, {A: 2, B: 3}}},
	} {
		_, err := edgelist.New(config)
		assert.ErrorContains(t, err, want)
	}
}
