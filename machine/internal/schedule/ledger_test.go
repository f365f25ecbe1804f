package schedule

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/sim"
)

func missing(block, rank int) string {
	return fmt.Sprintf("mpi: the algorithm needs block %d on rank %d of its communicator, which never got it", block, rank)
}

// Each case delivers eight blocks of eight, one of them twice.
func TestADuplicateCannotPassForAMissingBlock(t *testing.T) {
	for name, c := range map[string]struct {
		delivered []Span
		inSet     bool
		omitted   int
	}{
		"in a run":                  {[]Span{{0, 4}, {3, 4}}, false, 7},
		"in a run that grows down":  {[]Span{{4, 4}, {1, 4}}, false, 0},
		"in a run that wraps":       {[]Span{{6, 4}, {1, 4}}, false, 5},
		"twice beyond a gap":        {[]Span{{0, 4}, {5, 1}, {5, 1}, {4, 1}, {7, 1}}, true, 6},
		"beyond a gap, then in run": {[]Span{{0, 2}, {3, 1}, {2, 5}}, true, 7},
		"overlapping beyond a gap":  {[]Span{{0, 1}, {2, 3}, {4, 3}, {7, 1}}, true, 1},
		"wrapping beyond a gap":     {[]Span{{3, 2}, {6, 4}, {0, 1}, {5, 1}}, true, 2},
	} {
		l := NewLedger(8, 1)
		for _, s := range c.delivered {
			l.Give(0, s)
		}
		assert.Equal(t, c.inSet, l.held[0].set != noBlocks, name)
		assert.PanicsWithValue(t, missing(c.omitted, 0), func() { l.Require(0, l.All()) }, name)
		l.Give(0, Blocks(c.omitted, 1))
		assert.NotPanics(t, func() { l.Require(0, l.All()) }, name)
	}
}

// In a linear gather, one rank sends another's block in place of its own. They arrive in any order.
func TestAGatherThatRepeatsOneBlockAndOmitsAnotherFails(t *testing.T) {
	const ranks = 9
	random := rand.New(rand.NewPCG(1, 2))
	for omitted := 1; omitted < ranks; omitted++ {
		for shift := 1; shift < ranks; shift++ {
			l := NewLedger(ranks, ranks)
			l.Give(0, Blocks(0, 1))
			for _, other := range random.Perm(ranks - 1) {
				step, _ := linearIn(Position{Rank: other + 1, Size: ranks}, 0)
				if other+1 == omitted {
					step.Span = Blocks((omitted+shift)%ranks, 1)
				}
				l.Give(step.To, step.Span)
			}
			assert.PanicsWithValue(t, missing(omitted, 0), func() { l.Require(0, l.All()) })
		}
	}
}

func TestLedgerAgreesWithANaiveSetOfBlocks(t *testing.T) {
	const ranks = 3
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		blocks := 1 + random.IntN(40)
		l, sizes := NewLedger(blocks, ranks), make([]sim.Bytes, blocks)
		for _, block := range random.Perm(blocks) {
			sizes[block] = sim.Bytes(random.IntN(1000))
			l.SetSize(block, sizes[block])
		}
		held := [ranks]map[int]bool{{}, {}, {}}
		for range 2 * blocks {
			rank, first, count := random.IntN(ranks), random.IntN(blocks), random.IntN(1+blocks>>random.IntN(5))
			l.Give(rank, Blocks(first, count))
			for i := range count {
				held[rank][(first+i)%blocks] = true
			}
			rank = random.IntN(ranks)
			require.Equal(t, len(held[rank]) == 0, l.IsEmpty(rank), "seed %d", seed)
			for first := range blocks {
				has, size := true, sim.Bytes(0)
				for count := range blocks + 1 {
					if s := Blocks(first, count); l.has(rank, s) != has || l.SizeOf(s) != size {
						t.Fatalf("seed %d: blocks %v of %v should be held (%v) and have %d bytes", seed, s, held[rank], has, size)
					}
					next := (first + count) % blocks
					has, size = has && held[rank][next], size+sizes[next]
				}
			}
		}
	}
}

func TestGapsDoNotCostTheSquareOfTheRanks(t *testing.T) {
	const ranks = 1 << 14
	everyRank := NewLedger(ranks, ranks)
	for rank := range ranks {
		everyRank.Give(rank, Blocks(rank, ranks/3))
		everyRank.Give(rank, Blocks((rank+ranks/2)%ranks, ranks/3))
	}
	assert.Less(t, len(everyRank.sets.nodes), ranks*4*bits.Len(ranks), "a path to each end of two spans")

	twoRoots := NewLedger(ranks, 2)
	for root := range 2 {
		for _, block := range rand.New(rand.NewPCG(1, 2)).Perm(ranks) {
			twoRoots.Give(root, Blocks(block, 1))
		}
		assert.Equal(t, allBlocks, twoRoots.held[root].set)
	}
	assert.Less(t, len(twoRoots.sets.nodes), ranks, "the second root uses the nodes of the first")
}
