package mpi_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hpcsim/machine/mpi"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// Puts of size-only data that continue each other are kept as one, and those of real data never are.
func TestJoinedPutsEqualSeparateOnes(t *testing.T) {
	const ranks, rounds, puts, room = 5, 3, 40, 1 << 18
	type ending struct{ at, moving sim.Time }
	fill := func(seed int64, real bool) (log [ranks][rounds]ending) {
		var due [ranks]storage.Space
		run(t, ring(ranks)+overheads, func(c *mpi.Comm) {
			random, window := sim.NewStream(seed, "puts", c.Rank()), mpi.NewWindow(c, ranks*room)
			window.Fence()
			target, offset := 0, sim.Bytes(c.Rank()*room)
			for round := range rounds {
				for range puts {
					switch random.IntN(60) {
					case 0:
						target = random.IntN(ranks)
					case 1:
						offset++
					case 2:
						c.Compute(sim.Time(random.IntN(30)) * us)
					}
					data := storage.SizeOnly(sim.Bytes(random.IntN(1<<random.IntN(12))), offset)
					if real {
						data = storage.Real(data.Bytes())
					}
					window.Put(target, offset, data)
					due[target].Write(offset, data)
					offset += data.Size()
				}
				window.Fence()
				log[c.Rank()][round] = ending{c.Now(), window.TransferTime()}
				assert.True(t, window.Load(0, ranks*room).Equal(due[c.Rank()].Read(0, ranks*room)))
				window.Fence()
			}
		})
		return log
	}
	for seed := range int64(4) {
		assert.Equal(t, fill(seed, true), fill(seed, false))
	}
}

func TestAPutThatContinuesAnotherMustStayInTheWindow(t *testing.T) {
	err := newWorld(t, ring(2)).Run(t.Context(), func(c *mpi.Comm) {
		window := mpi.NewWindow(c, 10)
		window.Fence()
		window.Put(0, 0, storage.SizeOnly(6, 0))
		window.Put(0, 6, storage.SizeOnly(5, 6))
	})
	assert.ErrorContains(t, err, "5 bytes at offset 6 lie outside the window of rank 0")
}
