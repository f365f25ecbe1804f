package validate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/accuracy/measured"
)

func compared(contest string, predicted, value float64) Comparison {
	return Comparison{Row: measured.Row{Group: "summit-collectives", Contest: contest, Low: value, High: value}, Predicted: predicted}
}

func TestASummaryByHand(t *testing.T) {
	fitted := compared("near", 1, 100)
	fitted.Fitted = true
	report := Report{unrunContests: map[string]bool{"unfinished": true}, Comparisons: []Comparison{
		compared("near", 10, 11), compared("near", 12, 10), fitted, // the pick is 10% slower than the best
		compared("far", 10, 16), compared("far", 11, 10), // and here 60%
		compared("tied", 10, 10), compared("tied", 10, 25),
		compared("unfinished", 10, 10), compared("unfinished", 20, 20),
	}}
	summaries := report.Summaries()
	require.Len(t, summaries, 1)
	s := summaries[0]
	assert.Equal(t, []int{8, 1, 3, 1}, []int{s.HeldOut, s.Fitted, s.Contests, s.GoodChoices})
	assert.Equal(t, []float64{6.0 / 8, 7.0 / 8, 2.5}, []float64{s.WithinOneAndHalf, s.WithinTwo, s.WorstFactor})
	assert.InDelta(t, (1.0/11+0.1)/2, s.Median, 1e-12)
	assert.Equal(t, "MISSED", s.Verdict())
}

func TestEveryRowHasAGroupASourceAndATier(t *testing.T) {
	groups, seen := map[string]bool{}, map[string]bool{}
	for _, g := range Groups() {
		groups[g.Name] = true
	}
	for _, row := range Rows() {
		require.True(t, groups[row.Group] && measured.Sources[row.Source] != "" && row.Tier >= measured.Quick && row.Low > 0, row)
		seen[row.Group] = true
	}
	assert.Equal(t, groups, seen)
}
