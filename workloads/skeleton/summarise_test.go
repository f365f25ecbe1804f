package skeleton_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/skeleton"
)

// summary runs each point, given as KEY=VALUE words, and returns the lines below the table with single spaces.
func summary(t *testing.T, scenario string, points ...string) string {
	var runs []workloads.Run
	for _, point := range points {
		one := workloads.Run{Result: run(t, scenario, strings.Fields(point)...)}
		for word := range strings.FieldsSeq(point) {
			key, value, _ := strings.Cut(word, "=")
			one.Params = append(one.Params, workloads.Param{Key: key, Value: settings.Value{}.WithText(value)})
		}
		var ranks float64
		_, err := fmt.Sscan(one.Param("job.ranks"), &ranks)
		assert.NoError(t, err)
		one.Metrics["ranks"], runs = ranks, append(runs, one)
	}
	return strings.Join(strings.Fields(strings.Join(skeleton.Kind().Summarise(runs), "\n")), " ")
}

func TestSpeedUpsAreAgainstTheSmallestJob(t *testing.T) {
	assert.Equal(t, "Scaling with scaling = strong: ranks 1 9 speed-up 1.00 5.00 efficiency 100% 56% Amdahl's law 1.00 5.00 "+
		"Scaling with scaling = weak: ranks 1 9 speed-up 1.00 8.20 efficiency 100% 91% Gustafson's law 1.00 8.20",
		summary(t, amdahl, "job.ranks=9 workload.scaling=strong", "job.ranks=9 workload.scaling=weak", "job.ranks=1 workload.scaling=strong", "job.ranks=1 workload.scaling=weak"))
	assert.Equal(t, "Scaling: ranks 3 9 speed-up 1.00 2.00 efficiency 100% 67% Amdahl's law 1.00 2.00",
		summary(t, amdahl, "job.ranks=3 workload.iterations=1", "job.ranks=9 workload.iterations=2"), "keys swept together make one curve")
}

func TestWithoutComputingTheWorkIsTheSizeOfTheProblem(t *testing.T) {
	const ring = "machine = {kind = 'torus', dims = [8], hop_latency = '1 us'}\nworkload.scaling = 'weak'\n"
	assert.Equal(t, "Scaling: ranks 2 8 speed-up 1.00 4.00 efficiency 100% 100%", summary(t, ring+loop("kind = 'halo', dimensions = 1"), "job.ranks=2", "job.ranks=8"))
}

func TestOneRunListsItsPhases(t *testing.T) {
	assert.Contains(t, summary(t, amdahl, "job.ranks=3 workload.iterations=2"), "1 25% 2 × 1 s, serial 2 75% 2 × 3 s, parallel")
}
