package dragonfly_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine"
	"hpcsim/machine/dragonfly"
	"hpcsim/machine/machinetest"
	"hpcsim/machine/platform"
)

func TestSpreadInterfacesConformAndFillTheRoutersAlike(t *testing.T) {
	for _, c := range []dragonfly.Config{
		{Groups: 3, Chassis: 1, Routers: 4, NodesPerRouter: 2, Interfaces: 4, RoutersPerNode: 4, Routing: dragonfly.Adaptive},
		{Groups: 2, Chassis: 2, Routers: 4, NodesPerRouter: 1, Interfaces: 4, RoutersPerNode: 2, Routing: dragonfly.Valiant},
		{Groups: 1, Chassis: 1, Routers: 6, NodesPerRouter: 3, Interfaces: 3, RoutersPerNode: 3},
	} {
		d, err := dragonfly.New(c)
		require.NoError(t, err)
		machinetest.Check(t, d, 2)
		assert.Equal(t, slices.Repeat([]int{c.NodesPerRouter * c.Interfaces}, d.Routers()), machine.NodesByRouter(d), d)
	}
}

func TestEqualInterfacesOfASetShareARouter(t *testing.T) {
	p, err := platform.Parse("[machine]\nkind = 'dragonfly'\ngroups = 2\nrouters = 8\nnodes_per_router = 4\ninterfaces = 4\nrouters_per_node = 4")
	require.NoError(t, err)
	ports, _ := machine.Ports(p.Topology)
	for node, want := range map[int][]int{0: {0, 1, 2, 3}, 15: {0, 1, 2, 3}, 16: {4, 5, 6, 7}, 37: {8, 9, 10, 11}} {
		for i, router := range want {
			assert.Equal(t, router, ports.RouterOf(4*node+i), "interface %d of node %d", i, node)
		}
	}
}

func TestRoutersPerNodeMustDivide(t *testing.T) {
	_, err := platform.Parse("[machine]\nkind = 'dragonfly'\nrouters = 6\ninterfaces = 4\nrouters_per_node = 4")
	assert.Regexp(t, "(?s)`machine.routers_per_node` cannot be 4.*use 2,", err)
}
