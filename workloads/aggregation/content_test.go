package aggregation

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/machine/mpi"
	"hpcsim/workloads"
)

func TestHACCLayouts(t *testing.T) {
	// The id, variable 7, of rank 1 of three with 10 particles each.
	for layout, offset := range map[string]int{"aos": 100 + 10*38 + 10*28, "soa": 100 + 30*28 + 10*8} {
		point, err := testrun.Prepare(t, Kind(), "machine = {kind = 'torus', dims = [3]}\nworkload = {pattern = 'hacc', particles_per_rank = 10, file_offset = 100}", "workload.layout="+layout)
		require.NoError(t, err)
		id := point.Workload.(*workload).layout.chunks(1)[7]
		assert.EqualValues(t, offset, id.Offset)
		assert.EqualValues(t, 80, id.Size)
	}
}

func TestTheCheckCatchesAWrongFile(t *testing.T) {
	for _, size := range []string{"10", "1GiB"} {
		point, err := testrun.Prepare(t, Kind(), "machine = {kind = 'torus', dims = [2]}", "workload.bytes_per_rank="+size)
		require.NoError(t, err)
		data := newContent(point.Workload.(*workload).layout, tapioca)
		// Each pair is the rank whose data is written and the rank whose place it goes to.
		for fault, writes := range map[string][][2]int{"": {{0, 0}, {1, 1}}, "swapped": {{0, 1}, {1, 0}}, "lost": {{0, 0}, {0, 0}}, "twice": {{0, 0}, {1, 1}, {1, 1}}} {
			world := point.Platform.NewWorld()
			require.NoError(t, world.Run(t.Context(), func(c *mpi.Comm) {
				for _, w := range writes {
					if c.Rank() == 0 {
						mpi.OpenFile(c, data.fileName(0)).WriteAt(data.chunks(w[1])[0].Offset, data.of(w[0], data.chunks(w[0])[0]))
					}
				}
			}))
			if err := data.checkWritten(world.Storage()); fault == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorIs(t, err, workloads.ErrWrongAnswer, fault)
			}
		}
	}
}
