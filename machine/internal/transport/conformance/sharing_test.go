package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim/machine"
	"hpcsim/machine/mpi"
	"hpcsim/sim"
)

func TestMessagesOfEverySizeLoadTheirLinks(t *testing.T) {
	const each = 10
	forModels(t, queueingModels, func(t *testing.T, model machine.NetworkModel) {
		for _, size := range []sim.Bytes{8, packetSize, 1000, 20000} {
			world := build(t, model, oneLink, `injection_bandwidth = "1 GB/s"; router_buffer = "1 KiB"`).NewWorld()
			require.NoError(t, world.Run(t.Context(), func(c *mpi.Comm) {
				for range each {
					if c.Rank() < 8 {
						mpi.Send(c, c.Rank()+8, 0, mpi.Sized[int]{Size: size})
					} else {
						mpi.Recv[mpi.Sized[int]](c, c.Rank()-8, 0)
					}
				}
			}))
			busiest, _ := world.Network().Busiest()
			require.Equal(t, "network link", busiest.Class)
			require.InEpsilon(t, float64(8*each*size), busiest.Bytes, 1e-9)
			require.InEpsilon(t, busiest.Seconds(), world.Elapsed().Seconds(), 0.01, size)
		}
	})
}

func TestShortAndLongTrafficSlowEachOther(t *testing.T) {
	const longSize, shorts = 200000, 200
	long := []message{send(0, 0, 8, longSize), send(0, 1, 9, longSize)}
	var short []message
	for i := range shorts {
		short = append(short, send(5*packetTime.Times(i+1), 2, 10, packetSize))
	}
	forModels(t, queueingModels, func(t *testing.T, model machine.NetworkModel) {
		p := build(t, model, oneLink, `injection_bandwidth = "1 GB/s"; router_buffer = "1 KiB"`)
		both := deliver(t, p.NewNetwork(), slices.Concat(long, short)...)
		require.InEpsilon(t, int64((2*longSize+shorts*packetSize)*sim.Nanosecond), int64(lastEnd(both[:2])), 0.001)
		// A short message waits for a packet at the least, and at most for two buffers of each long one.
		require.Greater(t, meanNanoseconds(both[2:]), 2.0*packetSize)
		require.Less(t, meanNanoseconds(both[2:]), 4.0*1024+packetSize)
	})
}

func TestPartitionsShareOnlyWhatLiesBeside(t *testing.T) {
	const size = 1000000
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		for serverRate, want := range map[sim.Rate]sim.Time{4e9: sim.Millisecond, 5e8: 4 * sim.Millisecond} {
			first := build(t, model, shapes[0].keys, plainRates).NewNetwork()
			m := send(0, 0, 7, size)
			m.Through = through(first.AddResources(machine.Alike("server", "server %d", 1, serverRate)))
			beside := []message{m}
			ends := schedule(first.Beside(first.Topology(), 1), beside)
			require.InEpsilon(t, int64(want), int64(deliver(t, first, m)[0].end), 0.01)
			require.InEpsilon(t, int64(want), int64(beside[0].end), 0.01)
			require.Equal(t, []int{1}, ends)
		}
	})
}

func TestAShorterTransferDoesNotWaitOutLongerOnesWhereBuffersHaveNoLimit(t *testing.T) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		got := deliver(t, build(t, model, oneLink).NewNetwork(), send(0, 0, 8, 3*sim.MB), send(0, 1, 9, 2*sim.MB), send(0, 2, 10, sim.MB))
		// Three share the link until the shortest ends, and then two.
		for i, want := range []sim.Time{6, 5, 3} {
			require.InEpsilon(t, float64(want*sim.Millisecond), float64(got[i].end), 0.02)
		}
	})
}
