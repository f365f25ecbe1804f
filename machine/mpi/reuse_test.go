package mpi_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hpcsim/machine/mpi"
	"hpcsim/sim"
)

func TestRequestsThatAreUsedAgainEqualNewOnes(t *testing.T) {
	const ranks, rounds = 3, 12
	shift := func(reusing bool) (ends [ranks][rounds]sim.Time) {
		run(t, ring(ranks)+overheads, func(c *mpi.Comm) {
			right, left := (c.Rank()+1)%ranks, (c.Rank()+ranks-1)%ranks
			send, receive := new(mpi.Request), new(mpi.Pending[[]int32])
			for round := range rounds {
				if out := make([]int32, 1<<round+c.Rank()); reusing {
					mpi.IrecvInto(c, left, 0, receive)
					mpi.IsendInto(c, right, 0, out, send)
				} else {
					receive, send = mpi.Irecv[[]int32](c, left, 0), mpi.Isend(c, right, 0, out)
				}
				mpi.WaitAll[mpi.Operation](receive, send)
				assert.Len(t, receive.Value(), 1<<round+left)
				ends[c.Rank()][round] = c.Now()
			}
		})
		return ends
	}
	assert.Equal(t, shift(false), shift(true))
}

func TestARequestThatIsUnderWayCannotBeUsedAgain(t *testing.T) {
	err := newWorld(t, ring(2)).Run(t.Context(), func(c *mpi.Comm) {
		var receive mpi.Pending[int32]
		mpi.IrecvInto(c, 0, 0, &receive)
		mpi.IrecvInto(c, 0, 0, &receive)
	})
	assert.ErrorContains(t, err, "a request is used again while its operation is under way")
}
