package mpi

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/record"
	"hpcsim/sim"
)

// NewTestWorld is set by the external tests: the platform imports this package, so these cannot import it.
var NewTestWorld func(t *testing.T, scenario string) *World

// twelveRanks has packets, eager flows and rendezvous, on four nodes.
const twelveRanks = `
job.ranks_per_node = 3
[machine]
kind = 'torus'
dims = [4]
link_bandwidth = '1 GB/s'
hop_latency = '1 us'
send_overhead = '3 us'
receive_overhead = '5 us'
handshake_overhead = '7 us'
eager_limit = 1000
packet_size = 100
memory_latency = '400 ns'
memory_bandwidth = '2 GB/s'
reduce_bandwidth = '3 GB/s'
hardware_collectives = true
collective_bandwidth = '1 GB/s'
`

func finishTimes(t *testing.T, body func(c *Comm)) []sim.Time {
	t.Helper()
	world, times := NewTestWorld(t, twelveRanks), make([]sim.Time, 12)
	require.NoError(t, world.Run(t.Context(), func(c *Comm) {
		body(c)
		times[c.Rank()] = c.Now()
	}))
	assert.Empty(t, world.background.inFlight)
	return times
}

// A trial is a collective with a known answer. Its values depend on a salt, so that no two in flight can be confused.
type trial struct {
	join  func() *call
	check func(payload)
}

func newTrial(t *testing.T, c *Comm, collective Collective, length, salt int) trial {
	me, ranks, root := c.Rank(), c.Size(), salt%c.Size()
	value := func(n int) []int { return slices.Repeat([]int{n * (salt + 1)}, length) }
	values := func(first, stride int) (all [][]int) {
		for rank := range ranks {
			all = append(all, value(first+rank*stride))
		}
		return all
	}
	expect := func(want, got [][]int) {
		assert.True(t, slices.EqualFunc(want, got, slices.Equal), "%s by %q on rank %d", collective, c.preferred, me)
	}
	name := string(collective)
	if collective != OpBcast && collective != OpScatter && collective != OpGather && collective != OpReduce {
		root = 0
	}
	hasResult := me == root || collective != OpGather && collective != OpReduce
	switch collective {
	case OpBarrier:
		return trial{func() *call { return c.joinBarrier(name, "") }, func(p payload) { assert.IsType(t, &noData{}, p) }}
	case OpBcast:
		return trial{func() *call { return joinBcast(c, root, value(me+1)) }, func(p payload) {
			expect([][]int{value(root + 1)}, [][]int{p.(*broadcast[[]int]).result(me)})
		}}
	case OpScatter:
		return trial{func() *call { return joinScatter(c, name, root, values(me, 1), true) }, func(p payload) {
			expect([][]int{value(root + me)}, [][]int{p.(*shares[[]int]).own(me)})
		}}
	case OpGather, OpAllgather:
		return trial{func() *call { return joinCollect(c, collective, name, root, value(me), true) }, func(p payload) {
			if hasResult {
				expect(values(0, 1), p.(*shares[[]int]).collected(me))
			}
		}}
	case OpAlltoall:
		return trial{func() *call { return joinAlltoall(c, name, values(me*ranks, 1), true) }, func(p payload) {
			expect(values(me, ranks), p.(*exchange[[]int]).result(me))
		}}
	}
	sum := 1<<ranks - 1
	if collective == OpScan {
		sum = 2<<me - 1
	}
	return trial{func() *call { return joinReduction(c, collective, name, root, value(1<<me), Each(Sum[int]())) }, func(p payload) {
		if hasResult {
			expect([][]int{value(sum)}, [][]int{p.(*reduction[[]int]).result(me)})
		}
	}}
}

func eachAlgorithm(visit func(Collective, Algorithm)) {
	for _, collective := range []Collective{OpBarrier, OpBcast, OpReduce, OpAllreduce, OpGather, OpScatter, OpAllgather, OpAlltoall, OpScan} {
		for _, algorithm := range collective.Algorithms() {
			visit(collective, algorithm)
		}
	}
}

func skew(c *Comm) { c.Compute(sim.Time(c.Stream("skew").IntN(20_000_000))) }

func startSum(c *Comm, size sim.Bytes) *collectiveRequest {
	return c.start(func() *call {
		return joinReduction(c, OpAllreduce, "allreduce", 0, Sized[int]{1, size}, OnSized(Sum[int]()))
	})
}

func waitForSum(c *Comm, started *collectiveRequest) int {
	return started.wait().(*reduction[Sized[int]]).result(c.Rank()).Value
}

var threeWays = []Algorithm{RecursiveDoubling, NodeAware, Hardware}

func TestEveryCollectiveInFlightAtOnceGivesItsAnswer(t *testing.T) {
	finishTimes(t, func(c *Comm) {
		comms, random := []*Comm{c, c.Dup(), c.Split(c.Rank()%3, -c.Rank())}, c.Stream("order")
		left, right := (c.Rank()+c.Size()-1)%c.Size(), (c.Rank()+1)%c.Size()
		incoming := Irecv[int](c, AnySource, AnyTag)
		var waits []func()
		// The ranks agree on the order within a communicator, but not among them.
		for _, which := range random.Perm(len(comms)) {
			salt := 100 * which
			eachAlgorithm(func(collective Collective, algorithm Algorithm) {
				for _, length := range []int{1, 40, 400} {
					salt++
					trial := newTrial(t, comms[which].Using(algorithm), collective, length, salt)
					started := comms[which].start(trial.join)
					waits = append(waits, func() { trial.check(started.wait()) })
					c.Compute(sim.Time(random.IntN(3)) * 10 * sim.Microsecond)
				}
			})
		}
		outgoing := Isend(c, right, 0, c.Rank())
		assert.Equal(t, c.Size(), Allreduce(c.Using(Binomial), 1, Sum[int]()), "a blocking one among them")
		for _, i := range random.Perm(len(waits)) {
			waits[i]()
		}
		outgoing.Wait()
		got, _ := incoming.Wait()
		assert.Equal(t, left, got)
	})
}

func TestAStartAndAWaitTakeAsLongAsTheBlockingCall(t *testing.T) {
	eachAlgorithm(func(collective Collective, algorithm Algorithm) {
		for _, length := range []int{1, 40, 400} {
			times := func(run func(c *Comm, join func() *call) payload) []sim.Time {
				return finishTimes(t, func(c *Comm) {
					skew(c)
					trial := newTrial(t, c.Using(algorithm), collective, length, 5)
					trial.check(run(c, trial.join))
				})
			}
			assert.Equal(t, times((*Comm).perform), times(func(c *Comm, join func() *call) payload { return c.start(join).wait() }),
				"%s of %d by %s", collective, length, algorithm)
		}
	})
}

func TestACollectiveOverlapsComputing(t *testing.T) {
	for _, algorithm := range threeWays {
		beside := func(work sim.Time) []sim.Time {
			return finishTimes(t, func(c *Comm) {
				started := startSum(c.Using(algorithm), 50_000)
				c.Compute(work)
				assert.Equal(t, c.Size(), waitForSum(c, started))
			})
		}
		alone := beside(0)
		assert.Greater(t, slices.Min(alone), 50*sim.Microsecond, algorithm)
		assert.Equal(t, alone, beside(slices.Min(alone)/2), algorithm)
		assert.Equal(t, slices.Repeat([]sim.Time{sim.Second}, 12), beside(sim.Second), algorithm)
	}
}

func TestABarrierInFlightEndsOnlyAfterTheLastRankHasStartedIt(t *testing.T) {
	for _, algorithm := range OpBarrier.Algorithms() {
		times := finishTimes(t, func(c *Comm) {
			if c.Rank() == 7 {
				c.Process().Charge(sim.Millisecond) // its clock is then ahead of the engine's
			}
			started := c.start(newTrial(t, c.Using(algorithm), OpBarrier, 0, 0).join)
			for !started.Test() {
				c.Compute(10 * sim.Microsecond)
			}
		})
		assert.Greater(t, slices.Min(times), sim.Millisecond, algorithm)
	}
}

func TestCollectivesInFlightShareTheProcessorAndTheHardware(t *testing.T) {
	const size, count = 8000, 4
	several := func(algorithm Algorithm, count int, ranks func(*Comm) *Comm) (longest sim.Time) {
		finishTimes(t, func(c *Comm) {
			sub := ranks(c).Using(algorithm)
			c.Align()
			began := c.Now()
			var started []*collectiveRequest
			for range count {
				started = append(started, startSum(sub, map[Algorithm]sim.Bytes{Hardware: size}[algorithm]))
			}
			WaitAll(started...)
			longest = max(longest, c.Now()-began)
		})
		return longest
	}
	all := func(c *Comm) *Comm { return c }
	assert.Equal(t, several(Hardware, 1, all)+(count-1)*size*sim.Nanosecond, several(Hardware, count, all))

	pairs := func(c *Comm) *Comm { return c.Split(c.Rank()%6, 0) }
	assert.Equal(t, (3+2+5)*sim.Microsecond, several(RecursiveDoubling, 1, pairs), "two overheads and two hops")
	assert.Equal(t, count*(3+5)*sim.Microsecond, several(RecursiveDoubling, count, pairs), "the hops hide behind the overheads")
}

func TestCollectivesAreWaitedForLikeMessages(t *testing.T) {
	for _, algorithm := range threeWays {
		finishTimes(t, func(c *Comm) {
			other := c.Dup()
			slow, quick := startSum(c.Using(Ring), 10*sim.MiB), startSum(other.Using(algorithm), 8)
			incoming := Irecv[int](c, c.Rank(), 0)
			assert.Equal(t, 2, WaitAny[Operation](slow, incoming, quick))
			set := NewWaitSet[string](c)
			set.Add(slow, "slow")
			set.Add(incoming, "message")
			Isend(c, c.Rank(), 0, 1)
			first, _ := set.Wait()
			second, _ := set.Wait()
			assert.Equal(t, "message slow", first+" "+second)
			assert.Equal(t, 2*c.Size(), waitForSum(c, slow)+waitForSum(c, quick))
		})
	}
}

func TestMistakesWithCollectivesInFlight(t *testing.T) {
	blockingSum := func(c *Comm) { Allreduce(c, Sized[int]{1, 8}, OnSized(Sum[int]())) }
	startAndWait := func(c *Comm) { startSum(c, 8).Wait() }
	const first = "collective call 1 on the world"
	for _, algorithm := range threeWays {
		for _, mistake := range []struct {
			want         string
			others, last func(c *Comm)
		}{
			{"11 ranks (0-10) wait for allreduce (" + first + "), which rank 11 never started", startAndWait, func(c *Comm) { Recv[int](c, 0, 0) }},
			{"which rank 11 never started, and for 1 more", func(c *Comm) { WaitAll(startSum(c, 8), startSum(c, 8)) }, func(*Comm) {}},
			{"(collective call 2 on the world), which rank 11 never started", func(c *Comm) { WaitAll(startSum(c, 8), startSum(c, 8)) }, startAndWait},
			{"wait in allreduce (collective call 2 on the world) for rank 11", func(c *Comm) { startSum(c, 8); blockingSum(c) }, startAndWait},
			{"which rank 11 never did", func(c *Comm) { startSum(c, 8) }, func(*Comm) {}},
			{"and rank 11 called allreduce (sum) of 9 B", startAndWait, func(c *Comm) { startSum(c, 9) }},
			{first + ": of ranks 0 and 11, only one called allreduce", startAndWait, blockingSum},
			{first + ": of ranks 0 and 11, only one called allreduce", blockingSum, startAndWait},
		} {
			err := NewTestWorld(t, twelveRanks).Run(t.Context(), func(c *Comm) {
				if c = c.Using(algorithm); c.Rank() < 11 {
					mistake.others(c)
				} else {
					mistake.last(c)
				}
			})
			assert.ErrorContains(t, err, mistake.want, algorithm)
		}
	}
}

func TestAnInterruptedProcessorDelaysACollectiveInFlight(t *testing.T) {
	for _, algorithm := range threeWays {
		world := NewTestWorld(t, twelveRanks)
		world.config.Processor = func(rank, _ int, now, work sim.Time) (busy, stolen sim.Time) {
			if rank == 7 {
				stolen = max(sim.Second-now, 0)
			}
			return work, stolen
		}
		require.NoError(t, world.Run(t.Context(), func(c *Comm) {
			startSum(c.Using(algorithm), 8).Wait()
			assert.Greater(t, c.Now(), sim.Second, algorithm)
		}))
	}
}

func TestACollectiveInFlightIsExplainedLikeABlockingOne(t *testing.T) {
	for _, algorithm := range threeWays {
		explain := func(sum func(c *Comm)) *record.Recording {
			ctx, recorder := record.With(t.Context(), record.Options{Chosen: []int{0}, MaxSlices: 10})
			world := NewTestWorld(t, twelveRanks)
			require.NoError(t, world.Run(ctx, func(c *Comm) {
				skew(c)
				sum(c.Using(algorithm))
			}))
			return recorder.Finish(world.Elapsed().Seconds())
		}
		want := explain(func(c *Comm) { Allreduce(c, Sized[int]{1, 600}, OnSized(Sum[int]())) })
		got := explain(func(c *Comm) { startSum(c, 600).Wait() })
		assert.Equal(t, want.Tracks, got.Tracks, algorithm)
		assert.InDeltaMapValues(t, want.Causes, got.Causes, 1e-12, algorithm)
	}
}

// A large job has millions of these.
func TestRanksAndMessagesFitTheirCacheLines(t *testing.T) {
	assert.LessOrEqual(t, unsafe.Sizeof(rank{}), uintptr(256))
	assert.LessOrEqual(t, unsafe.Sizeof(message{}), uintptr(128))
	assert.LessOrEqual(t, unsafe.Sizeof(request{}), uintptr(88))
}
