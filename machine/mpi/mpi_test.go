package mpi_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

func Example() {
	mira, _ := platform.Parse("machine.preset = 'mira'\njob.nodes = 512")
	err := mira.NewWorld().Run(context.Background(), func(c *mpi.Comm) {
		left := mpi.Sendrecv(c, (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size(), 0, c.Rank())
		if sum := mpi.Allreduce(c, left, mpi.Sum[int]()); c.Rank() == 0 {
			fmt.Println("the sum is", sum, "at", c.Now())
		}
	})
	fmt.Println(err)
	// Output:
	// the sum is 130816 at 5.466 µs
	// <nil>
}

func init() { mpi.NewTestWorld = newWorld }

func newWorld(t *testing.T, scenario string) *mpi.World {
	p, err := platform.Parse(scenario)
	require.NoError(t, err)
	return p.NewWorld()
}

func run(t *testing.T, scenario string, body func(c *mpi.Comm)) *mpi.World {
	t.Helper()
	world := newWorld(t, scenario)
	require.NoError(t, world.Run(t.Context(), body))
	return world
}

// ring is a ring of nodes with 1 ns a byte and 1 µs a hop. More keys of [machine] may follow.
func ring(nodes int) string {
	return fmt.Sprintf("[machine]\nkind = 'torus'\ndims = [%d]\nlink_bandwidth = '1 GB/s'\nhop_latency = '1 us'\n", nodes)
}

const overheads = "send_overhead = '3 us'\nreceive_overhead = '5 us'\nhandshake_overhead = '7 us'\neager_limit = 1000\npacket_size = 100\n"

const us, ns = sim.Microsecond, sim.Nanosecond

func blank(size sim.Bytes) mpi.Sized[int] { return mpi.Sized[int]{Size: size} }

func TestOneMessageFollowsTheFormulaOnBothSidesOfEachThreshold(t *testing.T) {
	for _, size := range []sim.Bytes{0, 100, 101, 1000, 1001, 5 * sim.GiB} {
		want := 3*us + 2*us + sim.Time(size)*ns + 5*us
		if size > 1000 {
			want += 2*2*us + 7*us
		}
		world := run(t, ring(5)+overheads, func(c *mpi.Comm) {
			if c.Rank() == 0 {
				mpi.Send(c, 2, 0, blank(size))
			} else if c.Rank() == 2 {
				_, status := mpi.Recv[mpi.Sized[int]](c, 0, 0)
				assert.Equal(t, mpi.Status{Size: size}, status)
			}
		})
		assert.Equal(t, want, world.Elapsed(), "%d bytes", size)
	}
}

func TestOnlyARendezvousWaitsForTheReceiver(t *testing.T) {
	for size, sendEnds := range map[sim.Bytes]sim.Time{100: 3 * us, 1000: 5 * us, 2000: sim.Second + 7*us + 2*us + 2*us} {
		run(t, ring(2)+overheads, func(c *mpi.Comm) {
			if c.Rank() == 0 {
				mpi.Send(c, 1, 0, blank(size))
				assert.Equal(t, sendEnds, c.Now(), "%d bytes", size)
			} else {
				c.Compute(sim.Second)
				mpi.Recv[mpi.Sized[int]](c, 0, 0)
			}
		})
	}
}

func TestMessagesWithinANodeUseItsMemory(t *testing.T) {
	world := run(t, ring(1)+"memory_latency = '2 us'\nmemory_bandwidth = '10 GB/s'\n[job]\nranks_per_node = 2", func(c *mpi.Comm) {
		mpi.Sendrecv(c, 1-c.Rank(), 1-c.Rank(), 0, blank(10_000))
	})
	assert.Equal(t, 2*us+2*us, world.Elapsed())
}

func TestASmallMessageDoesNotOvertakeALargeOne(t *testing.T) {
	run(t, ring(2)+"packet_size = 100", func(c *mpi.Comm) {
		if c.Rank() == 0 {
			mpi.WaitAll(mpi.Isend(c, 1, 4, make([]byte, 1e5)), mpi.Isend(c, 1, 4, make([]byte, 1)))
			return
		}
		first, second := mpi.Irecv[[]byte](c, mpi.AnySource, mpi.AnyTag), mpi.Irecv[[]byte](c, 0, 4)
		assert.Equal(t, 1, mpi.WaitAny(first, second))
		assert.False(t, first.Test())
		for !first.Test() {
		}
		large, status := first.Wait()
		assert.Len(t, large, 1e5)
		assert.Equal(t, 4, status.Tag)
	})
}

// Matching is compared with a plain scan, on queues long enough to be indexed, with the receives first and last.
func TestMatchingTakesTheOldestThatFits(t *testing.T) {
	type envelope struct{ source, tag int }
	const senders, messages = 4, 150
	for seed := range int64(20) {
		random := sim.NewStream(seed, "matching", 0)
		sent := each(messages, func(int) envelope { return envelope{1 + random.IntN(senders), random.IntN(3)} })
		taken, wanted, due := make([]bool, messages), []envelope{}, []int{}
		for _, i := range random.Perm(messages * 4) {
			pattern := sent[i%messages]
			if random.IntN(3) == 0 {
				pattern.source = mpi.AnySource
			}
			if random.IntN(3) == 0 || len(wanted) > messages-10 {
				pattern.tag = mpi.AnyTag
			}
			for m, e := range sent {
				if !taken[m] && (pattern.source == e.source || pattern.source == mpi.AnySource) && (pattern.tag == e.tag || pattern.tag == mpi.AnyTag) {
					taken[m], wanted, due = true, append(wanted, pattern), append(due, m)
					break
				}
			}
		}
		run(t, ring(senders+1), func(c *mpi.Comm) {
			for m, e := range sent {
				if e.source == c.Rank() && taken[m] {
					c.Compute(sim.Time(m+1)*sim.Millisecond - c.Now())
					mpi.Send(c, 0, e.tag, m)
				}
			}
			if c.Rank() == 0 {
				c.Compute(sim.Time(seed%3) * messages / 2 * sim.Millisecond)
				receives := each(len(wanted), func(i int) *mpi.Pending[int] { return mpi.Irecv[int](c, wanted[i].source, wanted[i].tag) })
				assert.Equal(t, due, each(len(wanted), func(i int) int { m, _ := receives[i].Wait(); return m }), "seed %d", seed)
			}
		})
	}
}

func TestValuesAreMeasuredAndCopied(t *testing.T) {
	type record struct {
		Name   string
		Counts map[int32][]float64
		Flag   bool
	}
	run(t, ring(1), func(c *mpi.Comm) {
		sent := record{"abc", map[int32][]float64{7: {1, 2}}, true}
		request := mpi.Isend(c, 0, 0, sent)
		sent.Counts[7][0] = -1
		got, status := mpi.Recv[record](c, 0, 0)
		request.Wait()
		assert.Equal(t, []float64{1, 2}, got.Counts[7])
		assert.Equal(t, sim.Bytes(3+4+16+1), status.Size)
	})
}

func TestUnexportedFieldsAndInterfacesAreMeasuredAndCopiedToo(t *testing.T) {
	type hidden struct {
		body  mpi.Sized[int]
		items []any
	}
	run(t, ring(1), func(c *mpi.Comm) {
		inner := []int{1}
		request := mpi.Isend[any](c, 0, 0, hidden{blank(sim.MiB), []any{inner, nil}})
		inner[0] = 99
		got, status := mpi.Recv[hidden](c, 0, 0)
		request.Wait()
		assert.Equal(t, []any{[]int{1}, nil}, got.items)
		assert.Equal(t, sim.MiB+8, status.Size)
	})
}

func TestWindows(t *testing.T) {
	run(t, ring(5), func(c *mpi.Comm) {
		window := mpi.NewWindow(c, map[bool]sim.Bytes{true: 40}[c.Rank() == 2])
		window.Fence()
		window.Put(2, 8*sim.Bytes(c.Rank()), mpi.Pack([]float64{float64(c.Rank()) / 2}))
		window.Fence()
		all := window.Get(2, 0, 40)
		window.Fence()
		assert.Equal(t, []float64{0, 0.5, 1, 1.5, 2}, mpi.Unpack[float64](all.Data()))
	})
}

func TestFencesInTurnEqualALoop(t *testing.T) {
	elapsed := func(fence func(a, b *mpi.Window)) sim.Time {
		return run(t, ring(6)+overheads, func(c *mpi.Comm) {
			a, b := mpi.NewWindow(c, 1e6), mpi.NewWindow(c, 1e6)
			mpi.FenceInTurn(2, a, b)
			a.Put(0, 0, storage.SizeOnly(1e4, 0))
			b.Put(1, 0, storage.SizeOnly(1e6, 0))
			fence(a, b)
		}).Elapsed()
	}
	inTurn := elapsed(func(a, b *mpi.Window) { mpi.FenceInTurn(3, a, b) })
	assert.Equal(t, elapsed(func(a, b *mpi.Window) { a.Fence(); b.Fence(); a.Fence() }), inTurn)
	assert.Greater(t, inTurn, 3*sim.Millisecond, "three ranks put 1 MB over one link")
}

func TestFileTrafficContendsWithMessages(t *testing.T) {
	for withMessage, want := range map[bool]sim.Time{false: 1002 * us, true: 2001 * us} {
		run(t, ring(5)+"storage = {bridges = [1], bandwidth = '5 GB/s'}", func(c *mpi.Comm) {
			switch {
			case c.Rank() == 0:
				write := mpi.OpenFile(c, "f").IwriteAt(0, storage.SizeOnly(1e6, 0))
				if withMessage {
					mpi.Send(c, 1, 0, blank(1e6))
				}
				write.Wait()
				assert.Equal(t, want, c.Now())
			case c.Rank() == 1 && withMessage:
				mpi.Recv[mpi.Sized[int]](c, 0, 0)
			}
		})
	}
}

func TestFilesKeepWhatRanksWrite(t *testing.T) {
	run(t, ring(3), func(c *mpi.Comm) {
		file := mpi.OpenFile(c, "f")
		file.WriteAt(5*sim.GiB+sim.Bytes(c.Rank()), storage.Real([]byte{'a' + byte(c.Rank())}))
		c.Barrier()
		assert.Equal(t, "\x00abc", string(file.ReadAt(5*sim.GiB-1, 4).Bytes()))
	})
}

func TestMistakesAreNamed(t *testing.T) {
	onRank := func(rank int, body, others func(c *mpi.Comm)) func(c *mpi.Comm) {
		return func(c *mpi.Comm) {
			if c.Rank() == rank {
				body(c)
			} else if others != nil {
				others(c)
			}
		}
	}
	sum := func(c *mpi.Comm) { mpi.Allreduce(c, 1, mpi.Sum[int]()) }
	for want, body := range map[string]func(c *mpi.Comm){
		"12 ranks (0-11) wait to receive with tag 7\n    rank 0 waits to receive from rank 1 with tag 7": func(c *mpi.Comm) {
			mpi.Recv[int](c, (c.Rank()+1)%12, 7)
		},
		"rank 3 waits to send 2 kB to rank 4 with tag 1, which has posted no receive":          onRank(3, func(c *mpi.Comm) { mpi.Send(c, 4, 1, blank(2000)) }, nil),
		"11 ranks (0-4, 6-11) wait in barrier (collective call 1 on the world) for rank 5":     onRank(5, func(*mpi.Comm) {}, (*mpi.Comm).Barrier),
		"rank 0 called allreduce (sum) of 8 B, and rank 2 called barrier":                      onRank(2, (*mpi.Comm).Barrier, sum),
		"and rank 2 called allreduce (max) of 8 B":                                             onRank(2, func(c *mpi.Comm) { mpi.Allreduce(c, 1, mpi.Max[int]()) }, sum),
		"rank 0 called allreduce with values of another type":                                  onRank(2, func(c *mpi.Comm) { mpi.Allreduce(c, 1.0, mpi.Sum[float64]()) }, sum),
		"rank 0 called bcast with root 0, and rank 1 called bcast with root 1":                 func(c *mpi.Comm) { mpi.Bcast(c, c.Rank(), 0) },
		"rank 0 called gather of 0 B with root 0, and rank 1 called gather of 1 B with root 0": func(c *mpi.Comm) { mpi.Gather(c, 0, make([]byte, c.Rank())) },
		"rank 0 called bcast with root 0, which ranks 1-11 never did":                          onRank(0, func(c *mpi.Comm) { mpi.Bcast(c, 0, 1) }, nil),
		"rank 4 finished without receiving the message with tag 9 that rank 3 sent":            onRank(3, func(c *mpi.Comm) { mpi.Send(c, 4, 9, 1) }, nil),
		"the destination is 12, and the world has ranks 0 to 11":                               func(c *mpi.Comm) { mpi.Send(c, 12, 0, 1) },
		"has type int, and was received as type string":                                        func(c *mpi.Comm) { mpi.Send(c, c.Rank(), 0, 1); mpi.Recv[string](c, c.Rank(), 0) },
		"a *int has no wire size":                                 func(c *mpi.Comm) { mpi.Bcast(c, 0, new(int)) },
		"rank 6 panicked at virtual time 2 ms: boom (mpi_test.go": onRank(6, func(c *mpi.Comm) { c.Compute(2 * sim.Millisecond); panic("boom") }, nil),
		": bad operator (mpi_test.go": func(c *mpi.Comm) {
			mpi.Allreduce(c, 1, mpi.NewOp("bad", true, func(int, int) int { panic("bad operator") }))
		},
		"a deferred call that blocked or failed hid the message (mpi_test.go": func(c *mpi.Comm) {
			if c.Rank() == 1 {
				defer c.Barrier()
				panic("hidden by a deadlock")
			}
		},
		"hid the message (mpi_test.go": func(c *mpi.Comm) {
			defer mpi.Send(c, -5, 0, 1)
			panic("hidden by an error")
		},
		"rank 0 finished without a fence to complete 1 of its puts and gets": func(c *mpi.Comm) {
			window := mpi.NewWindow(c, 4)
			window.Fence()
			window.Put(1, 0, storage.SizeOnly(3, 0))
		},
		"no hardware collectives on the world": func(c *mpi.Comm) { c.Using(mpi.Hardware).Barrier() },
		"barrier has no algorithm \"ring\"":    func(c *mpi.Comm) { c.Using(mpi.Ring).Barrier() },
		"outside the window of rank 1, which has 4": func(c *mpi.Comm) {
			window := mpi.NewWindow(c, 4)
			window.Fence()
			window.Put(1, 2, storage.SizeOnly(3, 0))
		},
		"used before the fence": func(c *mpi.Comm) {
			window := mpi.NewWindow(c, 4)
			window.Fence()
			window.Get(1, 0, 4).Data()
		},
	} {
		assert.ErrorContains(t, newWorld(t, ring(12)+overheads).Run(t.Context(), body), want)
	}
}
