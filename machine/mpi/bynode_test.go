package mpi_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testheavy"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

const byNode = "model.collectives = 'by-node'\n"

func denseCalls(t *testing.T, c *mpi.Comm) {
	const length = 60
	me, ranks, sum := c.Rank(), c.Size(), mpi.Each(mpi.Sum[int]())
	for _, algorithm := range []mpi.Algorithm{mpi.Pairwise, mpi.Ring, mpi.Linear, mpi.Scattered} {
		var even, due []int
		var uneven, unevenDue [][]int
		for peer := range ranks {
			even, due = append(even, 100*me+peer), append(due, 100*peer+me)
			uneven, unevenDue = append(uneven, vector(me, (me+2*peer)%3)), append(unevenDue, vector(peer, (peer+2*me)%3))
		}
		started := mpi.Ialltoall(c.Using(algorithm), even)
		assert.True(t, slices.EqualFunc(unevenDue, mpi.Alltoallv(c.Using(algorithm), uneven), slices.Equal))
		assert.Equal(t, due, started.Wait())
		assert.Equal(t, 300*sim.Bytes(ranks-1), mpi.AlltoallSized(c.Using(algorithm), 300))
	}
	for _, algorithm := range []mpi.Algorithm{mpi.Ring, mpi.NeighborExchange} {
		assert.Equal(t, ranks-1-me, mpi.Allgather(c.Using(algorithm), me).At(ranks-1-me))
	}
	for _, algorithm := range []mpi.Algorithm{mpi.Ring, mpi.SegmentedRing} {
		assert.Equal(t, total(ranks, length), mpi.Allreduce(c.Using(algorithm), vector(me, length), sum))
	}
	for _, algorithm := range []mpi.Algorithm{mpi.Ring, mpi.Pairwise} {
		assert.Equal(t, total(ranks, 2*ranks)[2*me:][:2], mpi.ReduceScatter(c.Using(algorithm), vector(me, 2*ranks), sum))
	}
	assert.Equal(t, vector(ranks/2, length), mpi.Bcast(c.Using(mpi.Ring), ranks/2, vector(me, length)))
}

func TestByNodeGivesTheAnswersAndCountsTheMessagesOfByRank(t *testing.T) {
	for _, shape := range [][2]int{{3, 1}, {5, 5}, {16, 4}, {11, 4}, {26, 3}} {
		for _, mapping := range []string{"block", "cyclic", "random"} {
			messages := func(model string) int64 {
				return run(t, model+sharedNodes(shape[0], shape[1], mapping, ""), func(c *mpi.Comm) {
					c.Compute(sim.Time(c.Stream("skew").IntN(20_000)) * ns)
					denseCalls(t, c)
					denseCalls(t, c.Split(c.Rank()%2, -c.Rank()))
				}).Messages()
			}
			assert.Equal(t, messages(""), messages(byNode), "%v %s", shape, mapping)
		}
	}
}

func TestByNodeChargesTheOverheadsInSum(t *testing.T) {
	// Each of 4 ranks sends 3 messages within its node, and then 4 to the other node, whose 16 kB share one link.
	world := run(t, byNode+ring(2)+"send_overhead = '3 us'\nreceive_overhead = '5 us'\n[job]\nranks_per_node = 4", func(c *mpi.Comm) {
		mpi.AlltoallSized(c.Using(mpi.Pairwise), 1000)
	})
	assert.Equal(t, 3*(3+5)*us+4*(3+1+5)*us+16*us, world.Elapsed())
	assert.Contains(t, fmt.Sprint(world.Network().Omissions()), "by node")
}

func TestTheColumnsOfAGridShareTheirTransfersByNode(t *testing.T) {
	const nodes, perNode = 16, 16
	// A node's processor is asked once for each transfer that it sends.
	p, err := platform.Parse(byNode + sharedNodes(nodes*perNode, perNode, "block", ""))
	require.NoError(t, err)
	transfers := 0
	p.MPI.Processor = func(_, _ int, _, work sim.Time) (sim.Time, sim.Time) { transfers++; return work, 0 }
	require.NoError(t, p.NewWorld().Run(t.Context(), func(c *mpi.Comm) {
		column := c.Split(c.Rank()%perNode, 0).Using(mpi.Pairwise)
		c.Align()
		transfers = 0
		c.Process().Sleep(sim.Time(c.Rank()) * ns)
		mpi.AlltoallSized(column, 5000)
	}))
	assert.Equal(t, nodes*(nodes-1), transfers)
}

// The manual gives these errors. The cases were chosen after the approximation was finished.
func TestTheErrorOfByNode(t *testing.T) {
	testheavy.WholeOnly(t)
	sum := mpi.OnSized(mpi.Sum[int]())
	calls := map[string]func(*mpi.Comm, sim.Bytes){
		"alltoall":       func(c *mpi.Comm, size sim.Bytes) { mpi.AlltoallSized(c, size) },
		"allgather":      func(c *mpi.Comm, size sim.Bytes) { mpi.Allgather(c, blank(size)) },
		"allreduce":      func(c *mpi.Comm, size sim.Bytes) { mpi.Allreduce(c, blank(size), sum) },
		"reduce-scatter": func(c *mpi.Comm, size sim.Bytes) { mpi.ReduceScatter(c, blank(size*sim.Bytes(c.Size())), sum) },
		"bcast":          func(c *mpi.Comm, size sim.Bytes) { mpi.Bcast(c, 0, blank(size)) },
	}
	var errors []float64
	for _, c := range []struct {
		preset, mapping, op string
		nodes, perNode      int
		size                sim.Bytes
		algorithm           mpi.Algorithm
		rows                int // of a grid, along both of whose axes the call is made
	}{
		{"theta", "block", "alltoall", 16, 64, 2 * sim.KiB, mpi.Auto, 0},
		{"theta", "block", "alltoall", 128, 4, 64 * sim.KiB, mpi.Auto, 0},
		{"theta", "block", "alltoall", 64, 64, 16 * sim.KiB, mpi.Auto, 64},
		{"cori", "cyclic", "alltoall", 24, 32, 8 * sim.KiB, mpi.Auto, 0},
		{"mira", "block", "alltoall", 64, 16, 1 * sim.KiB, mpi.Auto, 0},
		{"mira", "block", "alltoall", 256, 16, 32 * sim.KiB, mpi.Auto, 64},
		{"mira", "random", "alltoall", 64, 8, 16 * sim.KiB, mpi.Auto, 0},
		{"summit", "block", "alltoall", 20, 42, 4 * sim.KiB, mpi.Auto, 0},
		{"summit", "block", "alltoall", 96, 6, 1 * sim.MiB, mpi.Auto, 24},
		{"frontier", "block", "alltoall", 64, 8, 32 * sim.KiB, mpi.Auto, 0},
		{"archer2", "block", "alltoall", 8, 128, 4 * sim.KiB, mpi.Auto, 0},
		{"archer2", "block", "alltoall", 32, 128, 8 * sim.KiB, mpi.Auto, 32},
		{"athena", "block", "alltoall", 32, 16, 128 * sim.KiB, mpi.Auto, 0},
		{"cluster", "block", "alltoall", 32, 16, 256, mpi.Pairwise, 0},
		{"theta", "block", "allgather", 32, 32, 16 * sim.KiB, mpi.Ring, 0},
		{"summit", "block", "allgather", 16, 42, 128 * sim.KiB, mpi.NeighborExchange, 0},
		{"mira", "block", "allgather", 64, 16, 512, mpi.Ring, 0},
		{"frontier", "block", "allreduce", 64, 8, 256 * sim.MiB, mpi.Ring, 0},
		{"isambard", "block", "reduce-scatter", 8, 64, 32 * sim.KiB, mpi.Pairwise, 0},
		{"archer", "block", "bcast", 32, 24, 32 * sim.MiB, mpi.Ring, 0},
	} {
		takes := func(model string) float64 {
			scenario := fmt.Sprintf("machine.preset = %q\njob = {nodes = %d, ranks_per_node = %d, mapping = %q}", c.preset, c.nodes, c.perNode, c.mapping)
			return run(t, model+scenario, func(world *mpi.Comm) {
				comms := []*mpi.Comm{world}
				if width := world.Size() / max(c.rows, 1); c.rows > 0 {
					comms = []*mpi.Comm{world.Split(world.Rank()/width, 0), world.Split(world.Rank()%width, 0)}
				}
				for _, comm := range comms {
					calls[c.op](comm.Using(c.algorithm), c.size)
				}
			}).Elapsed().Seconds()
		}
		off := takes(byNode)/takes("") - 1
		t.Logf("%+5.1f%%  %v", 100*off, c)
		errors = append(errors, math.Abs(off))
	}
	slices.Sort(errors)
	median := (errors[9] + errors[10]) / 2
	t.Logf("median %.1f%%, worst %.1f%%", 100*median, 100*errors[19])
	assert.Less(t, median, 0.10)
	assert.Less(t, errors[19], 0.50)
}
