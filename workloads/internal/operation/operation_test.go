package operation

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/workloads"
)

func TestCallsCatchABarrierThatHoldsNobody(t *testing.T) {
	p, err := platform.Parse("machine = {kind = 'torus', dims = [4]}")
	require.NoError(t, err)
	calls := Operation{Op: mpi.OpBarrier, Algorithm: mpi.Auto}.Repeat(4, 1)
	calls.trial.Call = func(*mpi.Comm) {}
	assert.ErrorIs(t, p.NewWorld().Run(t.Context(), func(c *mpi.Comm) { calls.Run(c, 0) }), workloads.ErrWrongAnswer)
}
