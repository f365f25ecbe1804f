package storage_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

func TestTheBoundOfReadingIsTheRateThatReadsGet(t *testing.T) {
	p, err := platform.Parse(`machine = {kind = "torus", dims = [1], storage = {node_bandwidth = "2 GB/s", node_read_bandwidth = "1 GB/s"}}`)
	require.NoError(t, err)
	world := p.NewWorld()
	require.NoError(t, world.Run(t.Context(), func(c *mpi.Comm) {
		file := mpi.OpenFile(c, "f")
		file.WriteAt(0, storage.SizeOnly(2*sim.GB, 0))
		file.ReadAt(0, 2*sim.GB)
	}))
	assert.Equal(t, 3*sim.Second, world.Elapsed())
	for direction, want := range map[storage.Direction]sim.Rate{storage.Writing: 2e9, storage.Reading: 1e9} {
		bound, _ := world.Storage().Bound(direction)
		_, stages := world.Storage().Way(0, direction)
		assert.Equal(t, []sim.Rate{want, want}, []sim.Rate{bound.Rate(), stages[0].Rate})
	}
}
