package nccl

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// perlmutter is what NCCL's log there shows: four rings of 24 GB/s.
func perlmutter(nodes int) Shape {
	return Shape{Ranks: 4 * nodes, Nodes: nodes, Rings: 4, Inside: 320, Between: 96, Generation: Ampere, AMDHost: true, Linked: true}
}

func TestTheRuleGivesWhatItsTablesDoByHand(t *testing.T) {
	s, microseconds := perlmutter(8), func(bytes, gigabytes float64) float64 { return bytes / 1000 / gigabytes }
	assert.InEpsilon(t, 6.6+48*2+14*2.7+microseconds(1024, 19*32/62.0), s.Expects(Allreduce, 1024, Ring, LL), 1e-12)
	assert.InEpsilon(t, 1.4*(8.4+48*6+14*14)+microseconds(1<<30, 96*32/62.0), s.Expects(Allreduce, 1<<30, Ring, Simple), 1e-12)
	assert.InEpsilon(t, 8.4+24*6+7*14+microseconds(1<<30, 96*32/31.0), s.Expects(Allgather, 1<<30, Ring, Simple), 1e-12)
	assert.InEpsilon(t, 6.8+2*(3*0.6+3*5)+microseconds(256<<10, 4*17.8/3.8*0.4/2), s.Expects(Allreduce, 256<<10, Tree, LL), 1e-12)
	assert.InEpsilon(t, 8.4+2*(3*4+3*14)+microseconds(1<<20, 4*17.8*0.5/2), s.Expects(Allreduce, 1<<20, Tree, Simple), 1e-12)
	for _, digits := range treeTenths {
		assert.Len(t, digits, 23)
	}
}

func TestTheChoiceMovesFromLatencyToBandwidth(t *testing.T) {
	for bytes, want := range map[int64]Choice{8: {Tree, LL, 1}, 16 << 10: {Tree, LL, 4}, 4 << 20: {Tree, Simple, 8}, 1 << 30: {Ring, Simple, 8}} {
		assert.Equal(t, want, perlmutter(8).Choose(Allreduce, bytes, []Algorithm{Tree, Ring}, []Protocol{LL, LL128, Simple}), bytes)
	}
}

func TestBothTreesAreShallowAndShareAtMostOneInnerNode(t *testing.T) {
	for nodes := 2; nodes < 200; nodes++ {
		var children [2]map[int]int
		for tree := range children {
			children[tree] = map[int]int{}
			for node, root := 0, rootOfTree(nodes, tree == 1); node < nodes; node++ {
				for at, depth := node, 1; at != root; at, depth = parentInTree(at, nodes, tree == 1), depth+1 {
					require.LessOrEqual(t, depth, int(math.Ceil(math.Log2(float64(nodes)))))
				}
				if node != root {
					children[tree][parentInTree(node, nodes, tree == 1)]++
				}
			}
		}
		inBoth := 0
		for node := range nodes {
			require.LessOrEqual(t, max(children[0][node], children[1][node]), 2)
			inBoth += min(children[0][node], children[1][node], 1)
		}
		require.LessOrEqual(t, inBoth, nodes%2)
	}
}

func laneOf(op Op, algorithm Algorithm) *Lane {
	shape := Shape{Ranks: 6, Nodes: 3, Rings: 1}
	return shape.Lanes(op, Choice{algorithm, Simple, 1}, 30<<20, []Route{{{1, 0}, {2, 3}, {5, 4}}})[0]
}

func TestABrokenScheduleFailsItsCheck(t *testing.T) {
	for op, algorithm := range map[Op]Algorithm{Allreduce: Tree, Allgather: Ring, ReduceScatter: Ring, Broadcast: Ring, Reduce: Ring} {
		lane := laneOf(op, algorithm)
		require.NoError(t, lane.CheckSome(6), op)
		lane.Stages[2].Rank = lane.Stages[4].Rank
		assert.ErrorIs(t, lane.CheckSome(6), ErrWrongAnswer, op)
	}
}

func TestAPieceThatLeavesTooEarlyFailsTheLedger(t *testing.T) {
	for _, early := range []int{-1, 7} {
		lane := laneOf(Allreduce, Ring)
		ledger := NewLedger(lane, 6)
		stale := ledger.Load(3, max(early, 0))
		for piece := range lane.Pieces {
			for connection := range lane.Connections {
				if token := ledger.Load(connection, piece); connection == 3 && piece == early {
					ledger.Store(connection, piece, stale)
				} else {
					ledger.Store(connection, piece, token)
				}
			}
		}
		assert.Equal(t, early >= 0, ledger.Check() != nil)
	}
}

func TestRoundsReachEveryPeerOnce(t *testing.T) {
	assert.Equal(t, []int{0, 1, 3, 2, 5, 4}, offsets(6))
	for _, nodes := range [][][]int32{{{0, 1, 2}}, {{0, 3}, {1, 4}, {2, 5}}, {{0, 1, 2}, {3}, {4, 5}}} {
		rounds := NewRounds(nodes)
		require.NoError(t, rounds.CheckSome())
		rounds.round[len(rounds.round)-1], rounds.across[len(rounds.across)-1] = 0, 0
		assert.ErrorIs(t, rounds.CheckSome(), ErrWrongAnswer)
	}
}
