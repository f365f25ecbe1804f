package tune

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSearchFindsTheFloorOfABowlWithinItsBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 200 {
		sides := []Side{{1 + random.IntN(40), true}, {1 + random.IntN(12), true}, {1 + random.IntN(5), false}}
		floor, offsets := []int{random.IntN(sides[0].Length), random.IntN(sides[1].Length)}, random.Perm(sides[2].Length)
		const budget = 80
		best, seen := math.Inf(1), map[string]bool{}
		Search(sides, budget, random, func(points [][]int) (scores []float64, spent int) {
			for _, at := range points {
				require.False(t, seen[nameOf(at)])
				seen[nameOf(at)], scores = true, append(scores, math.Hypot(float64(at[0]-floor[0]), float64(at[1]-floor[1]))+float64(offsets[at[2]]))
				best = min(best, scores[len(scores)-1])
			}
			return scores, len(points)
		})
		require.Len(t, seen, min(budget, sides[0].Length*sides[1].Length*sides[2].Length), trial)
		require.Zero(t, best, trial)
	}
}

func TestSearchEndsWhenNothingIsPossible(t *testing.T) {
	tried := 0
	Search([]Side{{1000, true}, {1000, true}}, 5, rand.New(rand.NewPCG(1, 2)), func(points [][]int) (scores []float64, spent int) {
		for range points {
			scores, tried = append(scores, math.Inf(1)), tried+1
		}
		return scores, 0
	})
	require.Less(t, tried, 20_000)
}
