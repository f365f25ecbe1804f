package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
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
