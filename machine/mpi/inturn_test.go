package mpi_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

func TestReducesInHardwareGoOnAsSingleOnesWould(t *testing.T) {
	p, err := platform.Parse("machine.preset = 'mira'\njob = {nodes = 32, ranks_per_node = 2}")
	require.NoError(t, err)
	const root, count = 5, 7
	sum := mpi.OnSized(mpi.Sum[int]())
	// Rank 3 makes only some of its calls in turn, and the rest one by one.
	run := func(inTurn, inTurnOnOne int, extra sim.Bytes) (results []int, elapsed sim.Time, err error) {
		world := p.NewWorld()
		err = world.Run(t.Context(), func(c *mpi.Comm) {
			value := func(i int) mpi.Sized[int] {
				c.Process().Charge(sim.Time((c.Rank()*7+i*3)%11) * sim.Microsecond)
				size := sim.Bytes(100 * (i + 1))
				if c.Rank() == 9 && i == 4 {
					size += extra
				}
				return mpi.Sized[int]{Value: c.Rank()*i + 1, Size: size}
			}
			take := func(_ int, result mpi.Sized[int]) { results = append(results, result.Value) }
			together := inTurn
			if c.Rank() == 3 {
				together = inTurnOnOne
			}
			mpi.ReduceInTurn(c, root, together, sum, value, take)
			for i := together; i < count; i++ {
				if result := mpi.Reduce(c, root, value(i), sum); c.Rank() == root {
					take(i, result)
				}
			}
			c.Barrier()
		})
		require.Equal(t, mpi.Hardware, world.Algorithm(mpi.OpReduce))
		return results, world.Elapsed(), err
	}
	want, wantElapsed, err := run(0, 0, 0)
	require.NoError(t, err)
	for _, onOne := range []int{count, 3, 0} {
		got, elapsed, err := run(count, onOne, 0)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		assert.Equal(t, wantElapsed, elapsed)
	}
	_, _, err = run(count, count, 1)
	assert.ErrorContains(t, err, "rank 9 called reduce (sum) of 501 B")
}
