package skeleton_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/sim/settings"
	"hpcsim/workloads/skeleton"
)

func TestEachMistakeGetsOneErrorAtItsLine(t *testing.T) {
	const solve = "[workload.phase.solve]\nkind = 'parallel'\ntime = '20000 s'\n"
	for _, c := range []struct {
		text string // from line 2
		line int
		want string
	}{
		{"[workload]", 2, "[workload.phase.solve]"},
		{"[workload.phase]\nkind = 'halo'", 2, "[[workload.phase]]"},
		{"[[workload.phases]]\nkind = 'halo'", 3, "without the s"},
		{solve + "[workload.phase.barrier]", 5, `add kind = "barrier"`},
		{"[[workload.phase]]\nkind = 'halo'\n[[workload.phase]]\nsize = 8", 4, "`workload.phase.2.kind` is missing"},
		{"[[workload.phase]]\nkind = 'hallo'\nsize = 8", 3, `did you mean "halo"`},
		{"[[workload.phase]]\nkind = 'serial'", 2, "`workload.phase.1.time` is missing"},
		{"[[workload.phase]]\nkind = 'halo'\ndims = 2", 4, "did you mean `dimensions`"},
		{solve + "size = 8", 5, "its keys are kind, every, time, flops, bytes, efficiency, imbalance"},
		{solve + "iterations = 8", 5, "under [workload]"},
		{"workload.phase.slove.time = '1 s'\n" + solve, 2, "did you mean `workload.phase.solve.time`"},
		{"[[workload.phase]]\nkind = 'bcast'\nop = 'scan'", 4, `use kind = "collective"`},
		{"[[workload.phase]]\nkind = 'bcast'\nalgorithm = 'bruck'", 4, "binomial"},
		{"[[workload.phase]]\nkind = 'checkpoint'\nsize = '1 TB'\nbuffer_size = 16", 5, "larger buffers"},
		{"[workload]\nbase_ranks = 100000\n[[workload.phase]]\nkind = 'checkpoint'\nsize = '900 TB'", 6, "`workload.phase.1.size` becomes"},
		{"[workload]\niterations = 1000000\n" + solve, 3, "days"},
	} {
		_, err := testrun.Prepare(t, skeleton.Kind(), ideal+c.text)
		var problems settings.Problems
		require.ErrorAs(t, err, &problems, c.text)
		require.Len(t, problems, 1, c.text)
		assert.Equal(t, c.line, problems[0].Origin.Line, c.text)
		assert.ErrorContains(t, err, c.want)
	}
}
