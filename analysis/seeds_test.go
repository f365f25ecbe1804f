package analysis

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

func studyOf(seconds ...[]float64) *Study {
	s := new(Study)
	for i, times := range seconds {
		for seed, time := range times {
			params := []workloads.Param{{Key: "workload.way", Value: settings.Value{}.WithText(string(rune('a' + i)))}, {Key: seedKey, Value: settings.Value{}.Parsed(fmt.Sprint(seed))}}
			s.Outcomes = append(s.Outcomes, Outcome{Run: workloads.Run{Params: params, Result: workloads.NewResult(sim.Seconds(time), "")}})
		}
	}
	return s
}

func TestConfidenceIntervalByHand(t *testing.T) {
	// Student's t for 95% and 4 degrees of freedom is 2.7764, from the tables.
	got := spreadOf([]float64{1, 2, 3, 4, 5})
	assert.InDeltaSlice(t, []float64{3, 1.5811, 2.7764 * 1.5811 / 2.2361}, []float64{got.Mean, got.Deviation, got.Margin}, 1e-3)
}

func TestPairingFindsALeadThatTheSeedsWouldHide(t *testing.T) {
	finding := func(s *Study) string { return s.findings(s.settings(), compare(s.settings()))[0] }
	assert.Regexp(t, `^“a” is fastest.* 1 s ± .*exceeds the spread`, finding(studyOf([]float64{10, 20, 30}, []float64{11, 21.1, 30.9})))
	assert.Regexp(t, `^No setting wins.*within the spread`, finding(studyOf([]float64{10, 20, 30}, []float64{31, 11, 21})))
}
