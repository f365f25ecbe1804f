package mpi_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/mpi"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

const smallMira = "machine.preset = 'mira'\njob = {nodes = 32, ranks_per_node = 2}"

func runSteps(t *testing.T, scenario string, steps ...func(c *mpi.Comm)) error {
	world := newWorld(t, scenario)
	taken := make([]int, world.Job().Ranks())
	return world.RunSteps(t.Context(), func(c *mpi.Comm) bool {
		if taken[c.Rank()]++; taken[c.Rank()] > len(steps) {
			return false
		}
		steps[taken[c.Rank()]-1](c)
		return true
	})
}

// A stepper is what a rank holds from step to step.
type stepper struct {
	comm   *mpi.Comm
	window *mpi.Window
	file   *mpi.File
	number int
	list   []int
	log    []string
}

func TestStepsDoTheSameWithAStackAndWithout(t *testing.T) {
	next := func(s *stepper) int { return (s.comm.Rank() + 5) % s.comm.Size() }
	choices := []func(s *stepper){
		func(s *stepper) { s.comm.Barrier() },
		func(s *stepper) { s.comm.Align() },
		func(s *stepper) { s.comm = s.comm.Dup() },
		func(s *stepper) { mpi.BcastInto(s.comm.Using(mpi.Binomial), 3, &s.number) },
		func(s *stepper) { mpi.ReduceInto(s.comm, 1, s.number+s.comm.Rank(), mpi.Sum[int](), &s.number) },
		func(s *stepper) {
			mpi.AllreduceInto(s.comm.Using(mpi.RecursiveDoubling), s.comm.Rank(), mpi.Max[int](), &s.number)
		},
		func(s *stepper) { mpi.GathervInto(s.comm, 2, s.number, &s.list) },
		func(s *stepper) { s.window.Put(next(s), 0, storage.SizeOnly(5000, 0)); s.window.Fence() },
		func(s *stepper) { mpi.FenceInTurn(4, s.window) },
		func(s *stepper) { s.file.Close() },
		func(s *stepper) {
			mpi.WaitAll(mpi.Isend(s.comm, next(s), 0, blank(9000)), &mpi.Irecv[mpi.Sized[int]](s.comm, mpi.AnySource, 0).Request)
		},
		func(s *stepper) { s.comm.WithStack(func() { s.number++ }) },
		func(s *stepper) {
			s.comm.WithStack(func() {
				s.comm.Compute(sim.Time(s.comm.Rank()%3) * us)
				s.comm.WithStack(func() { s.number = mpi.Scan(s.comm, 1, mpi.Sum[int]()) })
			})
		},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, scenario := range []string{smallMira, ring(7) + overheads} {
		steps := []func(*stepper){
			func(s *stepper) { s.file = mpi.OpenFile(s.comm, "a") },
			func(s *stepper) { s.window = mpi.NewWindow(s.comm, 5000) },
			func(s *stepper) { s.window.Fence() },
		}
		for _, choice := range random.Perm(3 * len(choices)) {
			steps = append(steps, choices[choice%len(choices)])
		}
		logs := func(run func(*mpi.World, func(*mpi.Comm) bool) error) (all [][]string) {
			world := newWorld(t, scenario)
			ranks := make([]stepper, world.Job().Ranks())
			require.NoError(t, run(world, func(c *mpi.Comm) bool {
				s := &ranks[c.Rank()]
				if s.log = append(s.log, fmt.Sprint(int64(c.Now()), s.number, s.list)); len(s.log) > len(steps) {
					all = append(all, s.log)
					return false
				} else if s.comm == nil {
					s.comm = c
				}
				steps[len(s.log)-1](s)
				return true
			}))
			require.Len(t, all, len(ranks))
			return all
		}
		assert.Equal(t, logs(func(w *mpi.World, step func(*mpi.Comm) bool) error {
			return w.Run(t.Context(), func(c *mpi.Comm) {
				for step(c) {
				}
			})
		}), logs(func(w *mpi.World, step func(*mpi.Comm) bool) error { return w.RunSteps(t.Context(), step) }))
	}
}

func TestMistakesInStepsEndTheRunAndLeaveNoStack(t *testing.T) {
	before := runtime.NumGoroutine()
	for message, step := range map[string]func(c *mpi.Comm){
		"has no stack to wait on":      func(c *mpi.Comm) { mpi.Bcast(c, 0, 1) },
		"must be the last of its step": func(c *mpi.Comm) { c.Barrier(); c.Barrier() },
		"oh (steps_test.go":            func(c *mpi.Comm) { c.WithStack(func() { c.Barrier(); panic("oh") }) },
		"the root is 9":                func(c *mpi.Comm) { mpi.BcastInto(c, 9, new(int)) },
		"waits to receive from rank 0": func(c *mpi.Comm) { c.WithStack(func() { mpi.Recv[int](c, 0, 0) }) },
		"rank 1 waits in barrier": func(c *mpi.Comm) {
			if c.Rank() > 0 {
				c.Barrier()
			}
		},
	} {
		assert.ErrorContains(t, runSteps(t, ring(3), func(c *mpi.Comm) { c.WithStack(c.Barrier) }, step), message)
	}
	assert.ErrorContains(t, newWorld(t, ring(2)).RunSteps(t.Context(), func(c *mpi.Comm) bool { c.Barrier(); return false }), "must return true")
	assert.LessOrEqual(t, runtime.NumGoroutine(), before)
}

// Ranks that put at one instant queue for their target's links in the order in which they left the fence.
func TestIdleRanksLeaveTheirFencesAsIfTheyHadMadeEach(t *testing.T) {
	const rounds = 12
	leaving := func(fence func(from, to int, windows [2]*mpi.Window)) (log []string) {
		run(t, smallMira, func(c *mpi.Comm) {
			random, windows := rand.New(rand.NewPCG(1, uint64(c.Rank()))), [2]*mpi.Window{mpi.NewWindow(c, 400), mpi.NewWindow(c, 400)}
			mpi.FenceInTurn(2, windows[:]...)
			for round := 0; round < rounds; {
				if random.IntN(2) == 0 {
					windows[round%2].Put(0, 0, storage.SizeOnly(400, 0))
				}
				next := min(round+1+random.IntN(rounds), rounds)
				fence(round, next, windows)
				round, log = next, append(log, fmt.Sprint(c.Rank(), next, int64(c.Now())))
			}
		})
		return log
	}
	assert.Equal(t, leaving(func(from, to int, windows [2]*mpi.Window) {
		for round := from; round < to; round++ {
			windows[round%2].Fence()
		}
	}), leaving(func(from, to int, windows [2]*mpi.Window) {
		mpi.FenceInTurn(to-from, windows[from%2], windows[(from+1)%2])
	}))
}

func TestAMistakeAmongIdleRanksNamesTheirPresentCall(t *testing.T) {
	for message, then := range map[string]func(c *mpi.Comm){
		"in barrier (collective call 6 on the world) for rank 0":             func(*mpi.Comm) {},
		"ranks disagree on collective call 6 on the world: rank 0 called bc": func(c *mpi.Comm) { mpi.Bcast(c, 0, 1) },
		"only one called barrier as a blocking call":                         func(c *mpi.Comm) { c.Ibarrier().Wait() },
	} {
		assert.ErrorContains(t, newWorld(t, smallMira).Run(t.Context(), func(c *mpi.Comm) {
			if c.Rank() > 0 {
				c.Barriers(9)
			} else {
				c.Barriers(5)
				then(c)
			}
		}), message)
	}
}

func TestAWindowHoldsTheLastPutToEachByte(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, overlapping := range []bool{false, true} {
		const puts, each = 1500, 3
		want := make([]byte, puts*each+each)
		run(t, ring(1), func(c *mpi.Comm) {
			window := mpi.NewWindow(c, sim.Bytes(len(want)))
			window.Fence()
			for i, place := range random.Perm(puts)[:puts-50] {
				offset, data := place*each, []byte{byte(i), byte(i >> 8), 1}
				if overlapping {
					offset += random.IntN(each)
				}
				copy(want[offset:], data)
				window.Put(0, sim.Bytes(offset), storage.Real(data))
				c.Compute(us)
			}
			window.Fence()
			assert.Equal(t, want, window.Load(0, sim.Bytes(len(want))).Bytes())
		})
	}
}
