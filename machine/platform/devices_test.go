package platform_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/machinetest"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
)

func TestAServerIsASingleNodeWithADevice(t *testing.T) {
	server, err := platform.Parse(`machine = {kind = "pim", dpu_ranks = 2}`)
	require.NoError(t, err)
	assert.False(t, server.HasNetwork())
	assert.Equal(t, []platform.Device{{Name: "DPUs", Description: "2 × 64 DPUs at 350 MHz"}}, server.Devices())
	assert.Equal(t, []int{0}, server.Job.Nodes())
	machinetest.Check(t, server.Topology, 0)

	ranks := 0
	require.NoError(t, server.NewWorld().Run(t.Context(), func(c *mpi.Comm) { ranks += c.Size() }))
	assert.Equal(t, 1, ranks)
}

func TestDevicesFollowTheFieldsOfACopy(t *testing.T) {
	server, err := platform.Parse(`machine.kind = "pim"`)
	require.NoError(t, err)
	network, err := platform.Parse(`machine = {kind = "torus", dims = [4]}`)
	require.NoError(t, err)

	changed := *network
	changed.NodeDPUs = server.PIM
	assert.True(t, changed.HasNetwork())
	assert.Equal(t, server.Devices(), changed.Devices())
	assert.Equal(t, network.String()+"; in each node "+server.String(), changed.String())

	changed.PIM, changed.NodeDPUs = server.PIM, nil
	assert.False(t, changed.HasNetwork())
	assert.Equal(t, server.String(), changed.String())
	assert.Empty(t, network.Devices())
}
