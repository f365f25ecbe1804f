package training_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/sim"
	"hpcsim/workloads/training"
)

// ideal moves bytes in no time, so only operations count.
const ideal = `machine.kind = "torus"; machine.dims = [16]; machine.gpu.count = 4; machine.gpu.flops = 1e14; job.ranks_per_node = 4
workload.layers = 16; workload.hidden = 1024; workload.heads = 16; workload.sequence = 512; workload.vocabulary = 0; workload.batch = 64; `

const gpt3 = `machine.preset = "dgx-h100"; job.ranks_per_node = 8; workload.layers = 96; workload.hidden = 12288; workload.heads = 96; `

func scenarioOf(format string, args ...any) string {
	return strings.ReplaceAll(fmt.Sprintf(format, args...), ";", "\n")
}

func metrics(t *testing.T, format string, args ...any) map[string]float64 {
	return testrun.Run(t, training.Kind(), scenarioOf(format, args...)).Metrics
}

func TestAStepTakesItsOperationsAndTheBubble(t *testing.T) {
	// The usual count is 72 B s l h² (1 + s/6h) operations, and the bubble adds (stages - 1) / micro-batches.
	const flops = 72.0 * 64 * 512 * 16 * 1024 * 1024 * (1 + 512.0/6/1024)
	for _, schedule := range []string{"1f1b", "gpipe"} {
		for _, l := range [][2]int{{1, 1}, {4, 1}, {1, 16}, {2, 4}, {8, 8}} {
			for recompute, passes := range map[bool]float64{false: 3, true: 4} {
				m := metrics(t, ideal+"workload.tensor = %d; workload.pipeline = %d; workload.schedule = %q; workload.recompute = %t", l[0], l[1], schedule, recompute)
				computing := flops / 3 * passes / 64 / 1e14
				assert.InEpsilon(t, flops, m["model_flops"], 1e-12)
				assert.InEpsilon(t, computing, m["compute_s"], 1e-6)
				assert.InEpsilon(t, computing*(1+float64(l[1]-1)/float64(l[0]*l[1])), m["time_s"], 1e-6, l)
			}
		}
	}
}

func TestGradientsCrossTheNetworkOnceAndMostlyBehindTheLastPass(t *testing.T) {
	const weights, ringShare = 16 * 12 * 1024 * 1024, 63.0 / 64
	keys := ideal + `machine.injection_bandwidth = "1000 GB/s"; workload.buckets = %d; workload.shard_optimizer = %t`
	assert.InEpsilon(t, weights*(4+2)*ringShare/1e12, metrics(t, keys, 1, true)["data_s"], 0.005)
	assert.InEpsilon(t, weights*(4+4)*ringShare/1e12, metrics(t, keys, 1, false)["data_s"], 0.02)
	assert.InEpsilon(t, weights*(4*0.25+2)*ringShare/1e12, metrics(t, keys, 4, true)["data_s"], 0.005)
}

func TestWeightsAndMemoryOfGPT3(t *testing.T) {
	m := metrics(t, gpt3+"job.nodes = 8; workload.batch = 8; workload.tensor = 8; workload.pipeline = 8; workload.vocabulary = 0")
	assert.InEpsilon(t, 174e9, m["parameters"], 0.001)
	// 18 B a weight, and for eight micro-batches of twelve layers the usual 34 s b h / t.
	assert.InEpsilon(t, 18*m["parameters"]/64+8*12*34*2048*12288/8, m["gpu_memory_bytes"], 1e-9)
	assert.InEpsilon(t, m["time_s"], m["compute_s"]+m["tensor_s"]+m["pipeline_s"]+m["data_s"], 1e-9)
}

// The manual gives what -v prints.
func TestErrorOfReplaying(t *testing.T) {
	for _, keys := range []string{
		`machine.preset = "dgx-h100"; job.ranks_per_node = 8; job.nodes = 4; workload.tensor = 8`,
		`machine.preset = "dgx-h100"; job.ranks_per_node = 8; job.nodes = 2; workload.tensor = 2`,
		`machine.preset = "polaris"; job.ranks_per_node = 4; job.nodes = 8; workload.tensor = 8`,
		`machine.preset = "alps"; job.ranks_per_node = 4; job.nodes = 4; workload.tensor = 4`,
	} {
		keys += "; workload.layers = 4; workload.hidden = 4096; workload.heads = 32; workload.batch = 8; workload.pipeline = 2; workload.replay = %t"
		replayed, whole := metrics(t, keys, true), metrics(t, keys, false)
		assert.InEpsilon(t, whole["time_s"], replayed["time_s"], 0.08)
		assert.Less(t, replayed["messages"], whole["messages"])
		t.Logf("%+.1f%%", 100*(replayed["time_s"]/whole["time_s"]-1))
	}
}

func TestARefusalNamesALayoutThatRuns(t *testing.T) {
	check := func(format string, args ...any) error {
		_, err := testrun.Prepare(t, training.Kind(), scenarioOf(format, args...))
		return err
	}
	assert.ErrorContains(t, check(gpt3+"job.nodes = 512; workload.batch = 2048; workload.tensor = 8; workload.pipeline = 12"),
		"nearest layout that divides the job and fits is tensor = 8, pipeline = 16, data = 32")
	assert.Regexp(t, `(?s)needs \d+\.\d GiB on a GPU that has 80 GiB.*tensor = 8, pipeline = 2, data = 256`, check(gpt3+"job.nodes = 512; workload.batch = 2048; workload.tensor = 8"))
	assert.ErrorContains(t, check(gpt3+"job.nodes = 1; workload.batch = 8"), "no layout of this model and batch suits 8 GPUs")
	random, suggestion, refused := sim.NewStream(1, "layouts", 0), regexp.MustCompile(`fits is tensor = (\d+), pipeline = (\d+), data = (\d+)`), 0
	for range 100 {
		job := fmt.Sprintf(gpt3+"job.nodes = %d; workload.batch = 1536; ", 16*(1+random.IntN(8)))
		size := func() int { return int(math.Pow(40, random.Float64())) }
		if found := suggestion.FindStringSubmatch(fmt.Sprint(check(job+"workload.tensor = %d; workload.pipeline = %d", size(), size()))); found != nil {
			require.NoError(t, check(job+"workload.tensor = %s; workload.pipeline = %s; workload.data = %s", found[1], found[2], found[3]))
			refused++
		}
	}
	assert.Greater(t, refused, 40)
}

func TestReplayingFollowsALinkThatSlowsAndNamesItsOwnLimit(t *testing.T) {
	const keys = `machine.preset = "dgx-h100"; job.ranks_per_node = 8; job.nodes = 2; job.allocation = "random"; fault = [{kind = "link", share = 1, speed = 0.05, at = "2 ms"}]
	workload.layers = 4; workload.hidden = 4096; workload.heads = 32; workload.batch = 8; workload.tensor = 16; workload.replay = %t`
	replayed := testrun.Run(t, training.Kind(), scenarioOf(keys, true))
	assert.InEpsilon(t, metrics(t, keys, false)["time_s"], replayed.Seconds(), 0.1)
	assert.Equal(t, "the collectives within layers", testrun.Detail[string](t, replayed, "limit"))
}
