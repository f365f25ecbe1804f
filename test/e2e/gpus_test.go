package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim"
)

const smallTraining = "llm-training job.nodes=2 workload.layers=4 workload.batch=4 workload.tensor=8 workload.pipeline=2 workload.outermost=pipeline machine.taper=1 "

func TestANodeHasARankForEachGPUUnlessTheJobSaysOtherwise(t *testing.T) {
	t.Parallel()
	const call = "testdata/empty.toml machine.preset=frontier job.nodes=2 workload.kind=collective "
	for keys, ranks := range map[string]float64{"workload.device=gpu": 16, "workload.device=gpu job.ranks_per_node=3": 6, "workload.device=cpu": 2} {
		assert.Equal(t, ranks, runs(t, call+keys)[""].Metrics["ranks"], keys)
	}
}

func TestFasterGPUsAreTheBestUpgradeForTraining(t *testing.T) {
	t.Parallel()
	assert.Contains(t, execute(t, "explain --upgrades "+smallTraining), "helps most: GPUs twice as fast")
}

func TestTrainingFeelsASlowNodeButNotAJobOnOtherNodes(t *testing.T) {
	t.Parallel()
	alone := runs(t, smallTraining)[""].seconds()
	assert.Greater(t, runs(t, smallTraining+"fault.1.kind=node fault.1.which=1 fault.1.speed=0.5")[""].seconds(), 1.4*alone)
	beside := runs(t, smallTraining+"other_job.1.nodes=2 other_job.1.workload.kind=collective other_job.1.workload.device=gpu")[""]
	assert.InEpsilon(t, alone, beside.seconds(), 1e-9, "the two share no link")
}

func TestAReportOfLayoutsSaysWhyAndCutsNoLabel(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	execute(t, "run llm-training job.nodes=2 workload.layers=4 workload.batch=4 workload.tensor=8,16 workload.pipeline=2,1 workload.outermost=pipeline,data machine.taper=1,4 --out "+folder)
	report, err := os.ReadFile(filepath.Join(folder, "report.html"))
	require.NoError(t, err)
	assert.Regexp(t, "The reason:.*The best layout.*spends .* more on .*changes by 1% with taper", string(report))
	assert.Contains(t, string(report), ">16, 1, data, 4<")
}

func TestAKeyOfAnotherKindOfMachineNamesThatKind(t *testing.T) {
	t.Parallel()
	var output strings.Builder
	assert.Equal(t, 2, hpcsim.Execute(t.Context(), []string{"check", "llm-training", "machine.preset=alps"}, &output, &output, hpcsim.Extensions{}))
	assert.Contains(t, output.String(), "`machine.taper` is a key of the kind fattree, and this machine is a dragonfly")
}

func TestGPUsAreNoUpgradeForAJobWithoutThem(t *testing.T) {
	t.Parallel()
	assert.NotContains(t, execute(t, "explain --upgrades testdata/empty.toml machine.preset=alps job.nodes=2 workload.kind=pingpong"), "GPUs twice as fast")
}
