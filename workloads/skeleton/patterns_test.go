package skeleton_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/workloads/skeleton"
)

const weak = "workload.scaling = 'weak'\n"

// switched is a machine on which every message takes 1 ms, whatever its size.
const switched = "machine = {kind = 'torus', dims = [256], interface_latency = '1 ms', packet_size = '1 MiB'}\n"

func TestAWavefrontFollowsItsClosedForm(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		x, y, blocks := rapid.IntRange(1, 7).Draw(r, "x"), rapid.IntRange(1, 7).Draw(r, "y"), rapid.IntRange(1, 9).Draw(r, "blocks")
		result := run(t, switched+weak+loop(fmt.Sprintf("kind = 'wavefront', time = '1 s', blocks = %d", blocks)),
			fmt.Sprint("job.ranks=", x*y), fmt.Sprint("workload.grid.x=", x), "workload.grid.y=auto")
		fill := float64(x + y - 2)
		assert.InEpsilon(r, (fill+float64(blocks))/float64(blocks)+fill*1e-3, result.Seconds(), 1e-9)
		assert.Equal(r, float64(blocks*(x*(y-1)+y*(x-1))), result.Metrics["messages"])
	})
	// Each sweep but the first begins at a corner that the last one reached along one axis, or along both.
	four := run(t, ideal+weak+"workload.grid = {x = 4, y = 8}\njob.ranks = 32\n"+loop("kind = 'wavefront', time = '5 s', blocks = 5, sweeps = 4"))
	assert.InEpsilon(t, 4*5+3+7+3+(3+7), four.Seconds(), 1e-9)
}

func TestAPipelineHasItsBubble(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		stages, batches := rapid.IntRange(1, 8).Draw(r, "stages"), rapid.IntRange(1, 12).Draw(r, "micro-batches")
		backward, schedule := rapid.IntRange(0, 3).Draw(r, "backward"), rapid.SampledFrom([]string{"1f1b", "gpipe"}).Draw(r, "schedule")
		phase := fmt.Sprintf("kind = 'pipeline', along = 'stage', time = '1 s', micro_batches = %d, backward = %d, schedule = %q", batches, backward, schedule)
		result := run(t, ideal+weak+loop(phase), fmt.Sprint("job.ranks=", 2*stages), "workload.grid.stage=auto", "workload.grid.copy=2")
		assert.InEpsilon(r, float64((1+backward)*(batches+stages-1))/float64(batches), result.Seconds(), 1e-9)
		idle := testrun.Detail[[]struct {
			Idle float64 `json:"idle_share"`
		}](t, result, "phases")[0].Idle
		assert.InDelta(r, float64(stages-1)/float64(batches+stages-1), idle, 1e-9)
	})
}

func TestAStencilSendsEveryGhostCellOnce(t *testing.T) {
	for neighbours, messages := range map[string][]float64{"faces": {2, 4, 6, 8}, "edges": {2, 8, 18, 32}, "corners": {2, 8, 26, 80}} {
		for d, cells := range []string{"[30]", "[30, 60]", "[30, 60, 90]", "[30, 60, 90, 120]"} {
			ranks := []int{3, 9, 27, 81}[d]
			result := run(t, switched+loop(fmt.Sprintf("kind = 'halo', neighbours = %q, cells = %s", neighbours, cells)), fmt.Sprint("job.ranks=", ranks))
			assert.Equal(t, float64(ranks)*messages[d], result.Metrics["messages"], "%s %s", neighbours, cells)
		}
	}
	// A block of 10 × 20 × 30 cells with two layers around it has 14 × 24 × 34, and all of those pass one interface.
	result := run(t, "machine = {kind = 'torus', dims = [27], injection_bandwidth = '1 MB/s'}\n"+loop("kind = 'halo', neighbours = 'corners', cells = [30, 60, 90], depth = 2, cell_size = 5"))
	assert.InEpsilon(t, (14*24*34-10*20*30)*5/1e6, result.Seconds(), 1e-9)
}

func TestACollectiveAlongAnAxisStaysInItsLine(t *testing.T) {
	const grid = "workload.grid = {a = 2, b = 4, c = 8}\njob.ranks = 64\n"
	for along, members := range map[string]float64{"'a'": 2, "'b'": 4, "'c'": 8, "['c', 'a']": 16} {
		result := run(t, switched+grid+loop("kind = 'alltoall', algorithm = 'pairwise', size = '1 MiB', scaled = true, along = "+along))
		assert.InEpsilon(t, (members-1)*1e-3, result.Seconds(), 1e-9, along)
		assert.Equal(t, 64*(members-1), result.Metrics["messages"], along)
		assert.EqualValues(t, (1<<20)/64/members, phases(t, result)[0].Size)
	}
}

func TestAnOverlappedPhaseCostsOnlyWhatIsLeftOfIt(t *testing.T) {
	for phase, alone := range map[string]float64{
		"kind = 'halo'": 1, "kind = 'barrier'": 3, "kind = 'bcast'": 3, "kind = 'reduce'": 3, "kind = 'allreduce'": 3, "kind = 'gather'": 3, "kind = 'scatter'": 3,
		"kind = 'allgather'": 3, "kind = 'scan'": 3, "kind = 'reduce-scatter'": 3, "kind = 'alltoall'": 3, "kind = 'alltoall', size = '512 KiB'": 7,
	} {
		takes := func(computing string) float64 {
			return run(t, switched+loop(phase+", overlap = true", "kind = 'serial', time = '"+computing+"'"), "job.ranks=8", "workload.iterations=2").Seconds()
		}
		assert.InEpsilon(t, 2*0.02, takes("20 ms"), 1e-9, phase)
		assert.LessOrEqual(t, takes("0.5 ms"), 2*alone*1e-3+1e-12, phase)
		assert.GreaterOrEqual(t, takes("0.5 ms"), alone*1e-3, phase)
	}
}

func TestRanksShareTheRooflineOfTheirNode(t *testing.T) {
	const node = "machine = {kind = 'torus', dims = [2], cpu = {cores = 8, core_flops = 1e9, core_bandwidth = '2 GB/s', bandwidth = '6 GB/s'}}\njob.nodes = 1\n"
	for _, c := range []struct {
		work           string
		ranks, threads int
		seconds        float64
	}{
		{"flops = 1e9", 8, 1, 1}, {"flops = 1e9", 16, 1, 2}, {"flops = 1e9, efficiency = 0.5", 1, 4, 0.5}, {"flops = 1e9", 4, 4, 0.5},
		{"bytes = '2 GB'", 2, 1, 1}, {"bytes = '2 GB'", 6, 1, 2}, {"bytes = '2 GB'", 1, 8, 1.0 / 3}, {"flops = 1.5e9, bytes = '2 GB'", 2, 1, 1.5},
		{"flops = 1.5e9, bytes = '2 GB'", 6, 1, 2},
		{"bytes = '2 GB', imbalance = 0.1", 12, 8, 4}, // the memory is busy until the last rank is done
	} {
		result := run(t, node+weak+loop("kind = 'parallel', "+c.work), fmt.Sprint("job.ranks_per_node=", c.ranks), fmt.Sprint("workload.threads=", c.threads))
		assert.InEpsilon(t, c.seconds, result.Seconds(), 1e-9, c)
	}
}

func TestMistakesInAPatternAreNamed(t *testing.T) {
	const grid = "workload.grid = {x = 8, y = 8}\n"
	for want, scenario := range map[string]string{
		"the nearest that does is x = 4, y = 16":       "workload.grid = {x = 5, y = 16}\n" + loop("kind = 'halo'"),
		`the nearest that does is x = 8, y = "auto"`:   "workload.grid = {x = 7, y = 'auto'}\n" + loop("kind = 'halo'"),
		"must be a table with a name for each axis":    "workload.grid = [8, 8]\n" + loop("kind = 'halo'"),
		"the axes are x, y":                            grid + loop("kind = 'alltoall', along = 'z'"),
		"name the axes under [workload]":               loop("kind = 'alltoall', along = 'z'"),
		"must name one axis":                           grid + loop("kind = 'pipeline', time = '1 s'"),
		"has 3 numbers, and the grid of ranks has 2":   grid + loop("kind = 'halo', cells = [8, 8, 8]"),
		"less than the depth of 3":                     loop("kind = 'halo', cells = [8, 8, 8], depth = 3"),
		"did you mean `stage`?":                        "workload.grid = {copy = 'auto', stage = 8, stgae = 4}\n" + loop("kind = 'barrier', along = 'stage'"),
		"needs the shape of a block":                   loop("kind = 'halo', neighbours = 'corners'"),
		"in more than 4 dimensions":                    loop("kind = 'halo', neighbours = 'edges', cells = [9, 9, 9, 9, 9]"),
		"has nothing to overlap":                       loop("kind = 'serial', time = '1 s'", "kind = 'halo', overlap = true"),
		"give either a time, or flops and bytes":       loop("kind = 'parallel', time = '1 s', flops = 1"),
		"through 1000000000000 phases, and the limit ": loop("kind = 'wavefront', time = '1 s', blocks = 1e6, sweeps = 1e6"),
	} {
		_, err := testrun.Prepare(t, skeleton.Kind(), ideal+scenario)
		require.ErrorContains(t, err, want)
	}
}
