package mpi_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/mpi"
	"hpcsim/sim"
)

// sharedNodes is a ring whose last node is not full, if the ranks do not divide evenly.
func sharedNodes(ranks, perNode int, mapping, moreKeys string) string {
	return ring((ranks+perNode-1)/perNode) + overheads + moreKeys + fmt.Sprintf(`
memory_latency = '400 ns'
memory_bandwidth = '2 GB/s'
reduce_bandwidth = '3 GB/s'
[job]
ranks = %d
ranks_per_node = %d
mapping = '%s'`, ranks, perNode, mapping)
}

func TestNodeAwareAnswersForAnyMappingAndRoot(t *testing.T) {
	sum := mpi.Each(mpi.Sum[int]())
	for _, shape := range [][2]int{{5, 5}, {6, 3}, {7, 2}, {11, 4}, {26, 3}} {
		for _, mapping := range []string{"block", "cyclic", "random"} {
			run(t, sharedNodes(shape[0], shape[1], mapping, ""), func(world *mpi.Comm) {
				c := world.Split(0, -world.Rank()).Using(mpi.NodeAware)
				// The longer ones are halved among the leaders, and the longest goes round a ring.
				for _, length := range []int{0, 3, 2000, 80_000} {
					for _, root := range []int{0, c.Size() / 2, c.Size() - 1} {
						assert.True(t, slices.Equal(vector(root, length), mpi.Bcast(c, root, vector(c.Rank(), length))))
						if got := mpi.Reduce(c, root, vector(c.Rank(), length), sum); c.Rank() == root {
							assert.True(t, slices.Equal(total(c.Size(), length), got))
						}
					}
					assert.True(t, slices.Equal(total(c.Size(), length), mpi.Allreduce(c, vector(c.Rank(), length), sum)))
				}
			})
		}
	}
}

// The oracle is what a user would write, with a communicator for each node and one of their first ranks.
func TestNodeAwareEqualsThreeCollectivesByHand(t *testing.T) {
	const ranks = 35
	sum := mpi.OnSized(mpi.Sum[int]())
	for _, mapping := range []string{"block", "cyclic"} {
		for _, size := range []sim.Bytes{8, 500, 64 * sim.KiB, 4 * sim.MiB} {
			finishes := func(allreduce func(c, node, leaders *mpi.Comm)) (times [ranks]sim.Time) {
				run(t, sharedNodes(ranks, 4, mapping, ""), func(c *mpi.Comm) {
					node := c.Split(c.NodeOf(c.Rank()), 0)
					leaders := c.Split(-node.Rank(), 0)
					c.Align()
					c.Compute(sim.Time(c.Stream("skew").IntN(20_000)) * ns)
					allreduce(c, node.Using(mpi.Binomial), leaders)
					times[c.Rank()] = c.Now()
				})
				return times
			}
			assert.Equal(t, finishes(func(_, node, leaders *mpi.Comm) {
				mpi.Reduce(node, 0, blank(size), sum)
				if leaders != nil {
					mpi.Allreduce(leaders, blank(size), sum)
				}
				mpi.Bcast(node, 0, blank(size))
			}), finishes(func(c, _, _ *mpi.Comm) { mpi.Allreduce(c.Using(mpi.NodeAware), blank(size), sum) }), "%s, %d B", mapping, size)
		}
	}
}

func TestNodeAwareBarrierHoldsEveryRankForEachOther(t *testing.T) {
	world := run(t, sharedNodes(11, 4, "random", "node_aware_limit = 0"), func(c *mpi.Comm) {
		for late := range c.Size() {
			c.Align()
			lastEntry := c.Now() + sim.Second
			if c.Rank() == late {
				c.Compute(sim.Second)
			}
			c.Barriers(2)
			assert.GreaterOrEqual(t, c.Now(), lastEntry)
		}
	})
	assert.Equal(t, mpi.NodeAware, world.Algorithm(mpi.OpBarrier))
}

func TestWhenTheAutomaticChoiceIsNodeAware(t *testing.T) {
	sumOf := func(size sim.Bytes) func(*mpi.Comm) {
		return func(c *mpi.Comm) { mpi.Allreduce(c, blank(size), mpi.OnSized(mpi.Sum[int]())) }
	}
	chosen := func(perNode int, keys string, body func(*mpi.Comm)) mpi.Algorithm {
		return run(t, sharedNodes(8, perNode, "block", keys), body).Algorithm(mpi.OpAllreduce)
	}
	const limit = "node_aware_limit = 100"
	assert.Equal(t, mpi.NodeAware, chosen(2, limit, sumOf(100)))
	assert.Equal(t, mpi.RecursiveDoubling, chosen(2, limit, sumOf(101)), "above the limit")
	assert.Equal(t, mpi.RecursiveDoubling, chosen(2, "", sumOf(0)), "no limit")
	assert.Equal(t, mpi.RecursiveDoubling, chosen(1, limit, sumOf(8)), "a rank a node")
	assert.Equal(t, mpi.RecursiveDoubling, chosen(8, limit, sumOf(8)), "one node")
	assert.Equal(t, mpi.RecursiveDoubling, chosen(2, limit, func(c *mpi.Comm) { mpi.Allreduce(c, "a", concatenate) }), "an ordered operator")

	err := newWorld(t, ring(3)).Run(t.Context(), func(c *mpi.Comm) { mpi.Allreduce(c.Using(mpi.NodeAware), "a", concatenate) })
	require.ErrorContains(t, err, "the node-aware algorithm cannot keep the order of the ranks")
}
