package mpi_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"hpcsim/machine/mpi"
	"hpcsim/sim"
)

type numbered = mpi.Sized[int]

func forEachKindOfSend(t *testing.T, visit func(t *testing.T, send func(c *mpi.Comm, number int) *mpi.Request)) {
	for _, size := range []sim.Bytes{8, 1000, 1e6} {
		for name, start := range map[string]func(*mpi.Comm, int, int, numbered) *mpi.Request{"standard": mpi.Isend[numbered], "synchronous": mpi.Issend[numbered]} {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				visit(t, func(c *mpi.Comm, number int) *mpi.Request { return start(c, 1, 0, numbered{Value: number, Size: size}) })
			})
		}
	}
}

func TestACancelledSendIsNeverReceived(t *testing.T) {
	forEachKindOfSend(t, func(t *testing.T, send func(*mpi.Comm, int) *mpi.Request) {
		for _, delay := range []sim.Time{0, 2 * us, 100 * us} {
			for _, byArrival := range []bool{false, true} {
				run(t, ring(2)+overheads, func(c *mpi.Comm) {
					if c.Rank() == 0 {
						sends := []*mpi.Request{send(c, 0), send(c, 1), send(c, 2)}
						c.Compute(delay)
						assert.True(t, sends[1].Cancel())
						assert.False(t, sends[1].Cancel())
						sends[1].Wait()
						c.Barrier()
						mpi.WaitAll(sends...)
						return
					}
					if byArrival {
						c.Iprobe(mpi.AnySource, 5)
					}
					c.Barrier()
					for _, want := range []int{0, 2} {
						got, _ := mpi.Recv[numbered](c, 0, 0)
						assert.Equal(t, want, got.Value)
					}
				})
			}
		}
	})
}

func TestAMatchedSendCannotBeCancelled(t *testing.T) {
	forEachKindOfSend(t, func(t *testing.T, send func(*mpi.Comm, int) *mpi.Request) {
		run(t, ring(2)+overheads, func(c *mpi.Comm) {
			if c.Rank() == 1 {
				mpi.Recv[numbered](c, 0, 0)
				c.Barrier()
				return
			}
			matched := send(c, 0)
			assert.False(t, matched.Cancel())
			matched.Wait()
			c.Barrier()
			later := send(c, 1)
			assert.False(t, matched.Cancel(), "nor does it take a later one with it")
			assert.True(t, later.Cancel())
			assert.False(t, mpi.Isend(c, mpi.ProcNull, 0, 0).Cancel())
		})
	})
}
