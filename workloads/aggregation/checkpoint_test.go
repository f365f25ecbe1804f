package aggregation

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/machine/mpi"
	"hpcsim/machine/storage"
	"hpcsim/workloads"
)

func TestALaterCheckpointIsCheckedToo(t *testing.T) {
	point, err := testrun.Prepare(t, Kind(), "machine = {kind = 'torus', dims = [2]}", "workload.bytes_per_rank=10")
	require.NoError(t, err)
	all, done := (&Checkpoint{workload: point.Workload.(*workload)}).Repeat("dump", 2), 0
	world := point.Platform.NewWorld()
	world.Storage().Open("dump/1/data.0").Content.Write(20, storage.Real([]byte{1}))
	err = world.Run(t.Context(), func(c *mpi.Comm) {
		all.Run(c, 0)
		done++
		all.Run(c, 1)
	})
	assert.ErrorIs(t, err, workloads.ErrWrongAnswer)
	assert.Equal(t, 2, done, "the first is sound")
}
