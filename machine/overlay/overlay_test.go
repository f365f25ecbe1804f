package overlay_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/mpi"
	"hpcsim/machine/overlay"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

// A tool asks every rank for a number, and the tree adds them up.
func Example() {
	theta, _ := platform.Parse("machine.preset = 'theta'\njob.nodes = 100")
	tree, _ := overlay.FanOut(10, theta.Job.Ranks())
	layout, _ := overlay.Place(tree, theta.Topology, theta.Job, overlay.PlaceOptions{})
	world := theta.NewWorld()
	network := overlay.NewNetwork(world.Network(), layout, overlay.Costs{})
	stream := overlay.NewStream[int]("multiples", network.Everyone(), overlay.WaitForAll(), overlay.Sum[int]())

	network.StartFrontEnd(func(f overlay.FrontEnd) {
		stream.Multicast(f, overlay.Packet[int]{Value: 2, Size: 4})
		fmt.Println(stream.Gather(f).Value, "through", tree.Processes(), "processes")
	})
	err := world.Run(context.Background(), func(c *mpi.Comm) {
		b := overlay.BackEnd{Process: c.Process(), Rank: c.Rank()}
		stream.Send(b, overlay.Packet[int]{Value: stream.Recv(b).Value * c.Rank(), Size: 4})
	})
	fmt.Println(err)
	// Output:
	// 9900 through 11 processes
	// <nil>
}

// A rig is an overlay on an ideal machine, with six back ends.
type rig struct {
	*overlay.Network
	world *mpi.World
}

func newRig(t *testing.T, shape string, costs overlay.Costs, machineKeys string) rig {
	p, err := platform.Parse("job.nodes = 6\n[machine]\nkind = 'dragonfly'\nnodes_per_router = 16\n" + machineKeys)
	require.NoError(t, err)
	tree, err := overlay.Generate(shape)
	require.NoError(t, err)
	layout, err := overlay.Place(tree, p.Topology, p.Job, overlay.PlaceOptions{})
	require.NoError(t, err)
	world := p.NewWorld()
	return rig{overlay.NewNetwork(world.Network(), layout, costs), world}
}

func (r rig) run(t *testing.T, front func(overlay.FrontEnd), back func(overlay.BackEnd)) error {
	r.StartFrontEnd(front)
	return r.world.Run(t.Context(), func(c *mpi.Comm) { back(overlay.BackEnd{Process: c.Process(), Rank: c.Rank()}) })
}

// gathered has rank r send value(r) at second 6 - r, and returns the first count packets at the front end, with their seconds.
func gathered[T any](t *testing.T, shape string, synchronisation overlay.Synchronisation, filter overlay.Filter[T], count int, value func(rank int) T) (text string) {
	r := newRig(t, shape, overlay.Costs{}, "")
	stream := overlay.NewStream[int]("test", r.Everyone(), synchronisation, filter)
	require.NoError(t, r.run(t, func(f overlay.FrontEnd) {
		for range count {
			value := stream.Gather(f).Value
			text += fmt.Sprintf("%v@%g ", value, f.Now().Seconds())
		}
	}, func(b overlay.BackEnd) {
		b.Process.Sleep(sim.Time(6-b.Rank) * sim.Second)
		stream.Send(b, overlay.Packet[T]{Value: value(b.Rank), Size: 4})
	}))
	return strings.TrimSpace(text)
}

func TestSynchronisation(t *testing.T) {
	list, join := func(rank int) []int { return []int{rank} }, overlay.Concatenate[int]()
	assert.Equal(t, "[0 1 2 3 4 5]@6", gathered(t, "b:2x2", overlay.WaitForAll(), join, 1, list), "one leaf is idle")
	assert.Equal(t, "[5]@1 [4]@2", gathered(t, "b:2", overlay.DontWait(), join, 2, list))
	assert.Equal(t, "[5]@1 [4]@2", gathered(t, "b:2", overlay.Timeout(0), join, 2, list))
	assert.Equal(t, "[4 5]@2.5 [2 3]@4.5 [0 1]@6.5", gathered(t, "flat", overlay.Timeout(1500*sim.Millisecond), join, 3, list))
	// Each leaf has its three at once or in time. The front end has heard from one at 3 s, and gives up on the other at 5.5.
	assert.Equal(t, "[3 4 5]@5.5 [0 1 2]@8.5", gathered(t, "b:2", overlay.Timeout(2500*sim.Millisecond), join, 2, list))
}

func TestBuiltInFilters(t *testing.T) {
	all, square := overlay.WaitForAll(), func(rank int) int { return (rank - 2) * (rank - 2) }
	assert.Equal(t, "19@6", gathered(t, "b:2", all, overlay.Sum[int](), 1, square))
	assert.Equal(t, "0@6", gathered(t, "b:2", all, overlay.Min[int](), 1, square))
	assert.Equal(t, "9@6", gathered(t, "b:2", all, overlay.Max[int](), 1, square))
	assert.Equal(t, "4@6 1@6 0@6", gathered(t, "flat", all, overlay.Filter[int]{}, 3, square))
	mean := func(rank int) overlay.Mean[int] { return overlay.Mean[int]{Value: square(rank), Count: 1} }
	assert.Equal(t, "{3 6}@6", gathered(t, "flat", all, overlay.Average[int](), 1, mean))
	assert.Equal(t, "{2 6}@6", gathered(t, "b:2", all, overlay.Average[int](), 1, mean), "5/3 and 14/3 are truncated first")
	class := func(rank int) []overlay.Class {
		return []overlay.Class{{Value: uint32(square(rank)), Members: []uint32{uint32(rank)}}}
	}
	assert.Equal(t, "[{0 [2]} {1 [1 3]} {4 [0 4]} {9 [5]}]@6", gathered(t, "b:3", all, overlay.EquivalenceClasses(), 1, class))
}

func TestCostsByHand(t *testing.T) {
	r := newRig(t, "b:2", overlay.Costs{SendOverhead: sim.Second, ReceiveOverhead: 10 * sim.Second, CombineBandwidth: 1}, "")
	stream := overlay.NewStream[int]("test", r.Everyone(), overlay.WaitForAll(), overlay.Sum[int]())
	require.NoError(t, r.run(t, func(f overlay.FrontEnd) {
		stream.Gather(f)
		// A send; three receives, two merges and a send at a leaf; two receives and a merge at the front end.
		assert.Equal(t, (1+(30+200+1)+(20+100))*sim.Second, f.Now())
	}, func(b overlay.BackEnd) { stream.Send(b, overlay.Packet[int]{Size: 100}) }))
	assert.Equal(t, overlay.Load{Up: []sim.Bytes{200, 600}, Down: []sim.Bytes{0, 0}, Packets: 8, FrontEndBusy: 120 * sim.Second}, r.TakeLoad())
}

func TestACommunicatorLeavesOutOthersAndAnEdgeKeepsItsOrder(t *testing.T) {
	r := newRig(t, "b:3", overlay.Costs{Header: 10}, "injection_bandwidth = '1000 B/s'")
	stream := overlay.NewStream[string]("test", r.Communicator(3), overlay.WaitForAll(), overlay.Filter[int]{})
	require.NoError(t, r.run(t, func(f overlay.FrontEnd) {
		stream.Multicast(f, overlay.Packet[string]{Value: "long", Size: 990})
		stream.Multicast(f, overlay.Packet[string]{Value: "short"})
	}, func(b overlay.BackEnd) {
		if b.Rank == 3 {
			assert.Equal(t, "long", stream.Recv(b).Value)
			assert.Equal(t, 2*sim.Second, b.Process.Now(), "whole packets, over two edges")
			assert.Equal(t, "short", stream.Recv(b).Value)
		}
	}))
	assert.EqualValues(t, 4, r.TakeLoad().Packets)
}

func TestFailuresAreNamed(t *testing.T) {
	fail := func(filter overlay.Filter[int], senders int) error {
		r := newRig(t, "b:2", overlay.Costs{}, "")
		stream := overlay.NewStream[int]("counts", r.Everyone(), overlay.WaitForAll(), filter)
		return r.run(t, func(f overlay.FrontEnd) { stream.Gather(f) }, func(b overlay.BackEnd) {
			if b.Rank < senders {
				stream.Send(b, overlay.Packet[int]{})
			}
		})
	}
	assert.ErrorContains(t, fail(overlay.Sum[int](), 5), `front end 0 waits for a packet on the stream "counts"`)
	assert.ErrorContains(t, fail(overlay.Fold(func(int, int) int { panic("boom") }), 6), `stream "counts" failed on process 1`)
	refusal := errors.New("no")
	assert.ErrorIs(t, fail(overlay.Filter[int]{Transform: func([]overlay.Packet[int]) ([]overlay.Packet[int], error) { return nil, refusal }}, 6), refusal)
}

func TestMistakesEndTheRun(t *testing.T) {
	type stream = overlay.Stream[int, int]
	shrink := overlay.Filter[int]{Transform: func([]overlay.Packet[int]) ([]overlay.Packet[int], error) {
		return []overlay.Packet[int]{{Size: -3}}, nil
	}}
	fail := func(member int, size sim.Bytes, front func(*stream, overlay.FrontEnd)) error {
		r := newRig(t, "b:2", overlay.Costs{Header: 10}, "")
		s := overlay.NewStream[int]("counts", r.Communicator(member), overlay.WaitForAll(), shrink)
		return r.run(t, func(f overlay.FrontEnd) { front(s, f) }, func(b overlay.BackEnd) {
			if b.Rank == member {
				s.Send(b, overlay.Packet[int]{Size: size})
			}
		})
	}
	gather := func(s *stream, f overlay.FrontEnd) { s.Gather(f) }
	assert.ErrorContains(t, fail(6, 0, gather), "names back end 6, and the job has ranks 0 to 5")
	assert.ErrorContains(t, fail(2, -1, gather), `rank 2 at virtual time 0 s: a packet on the stream "counts" cannot have -1 bytes`)
	assert.ErrorContains(t, fail(2, 0, gather), "of the tree at virtual time 0 s: a packet cannot have -3 bytes")
	assert.ErrorContains(t, fail(2, 0, func(s *stream, f overlay.FrontEnd) { s.Multicast(f, overlay.Packet[int]{Size: -2}) }), "cannot have -2 bytes")
	assert.ErrorContains(t, fail(2, 0, func(_ *stream, f overlay.FrontEnd) { f.Compute(-sim.Second) }), "front end 0 at virtual time 0 s: a computation cannot")
}

// Rank 0 reads each packet as it comes, and the others only once all have been sent.
func TestBackEndsReadAndSendAtTheirOwnPace(t *testing.T) {
	const packets = 5
	r := newRig(t, "b:2", overlay.Costs{}, "injection_bandwidth = '1000 B/s'")
	stream := overlay.NewStream[int]("test", r.Everyone(), overlay.WaitForAll(), overlay.Sum[int]())
	require.NoError(t, r.run(t, func(f overlay.FrontEnd) {
		for i := range packets {
			stream.Multicast(f, overlay.Packet[int]{Value: i, Size: 4})
			f.Compute(sim.Second)
		}
		for i := range packets {
			assert.Equal(t, 6*i+15, stream.Gather(f).Value)
		}
	}, func(b overlay.BackEnd) {
		b.Process.Sleep(sim.Time(b.Rank) * 10 * sim.Second)
		for range packets {
			stream.Send(b, overlay.Packet[int]{Value: stream.Recv(b).Value + b.Rank, Size: 100})
		}
	}))
}
