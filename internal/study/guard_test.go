package study

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/scenario"
	"hpcsim/internal/testutil/testworkload"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

type starter struct{ testworkload.Scripted }

func (starter) StartsProgram() {}

func TestAProgramIsFoundAtAnyPointAndInAnyJobOfAnyPlan(t *testing.T) {
	kinds := []workloads.Kind{testworkload.Scripted{}.Kind(), {Name: "starter", Read: func(*settings.Table) workloads.Workload { return starter{} }}}
	check := func(overrides ...string) *scenario.Plan {
		document, err := settings.ParseTOML("test.toml", testworkload.Scenario+"job.nodes = 1\n")
		require.NoError(t, err)
		opened, err := scenario.New(document, overrides)
		require.NoError(t, err)
		plan, err := opened.Check(t.Context(), kinds, 0)
		require.NoError(t, err)
		return plan
	}
	plain, swept := check(), check("workload.kind=scripted,starter")
	assert.False(t, startsPrograms(plain))
	assert.True(t, startsPrograms(swept))
	assert.False(t, startsPrograms(Part{swept, []int{0}}))
	assert.True(t, startsPrograms(Part{swept, []int{1}}))
	assert.False(t, startsPrograms(check("other_job.1.nodes=1", "other_job.1.workload.kind=scripted")))
	assert.True(t, startsPrograms(List{plain, check("other_job.1.nodes=1", "other_job.1.workload.kind=starter")}))
}
