package reduction

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
)

func prepare(t *testing.T, overrides ...string) (*workload, *platform.Platform) {
	t.Helper()
	point, err := testrun.Prepare(t, Kind(), "machine.preset = 'mira'", overrides...)
	require.NoError(t, err)
	return point.Workload.(*workload), point.Platform
}

func TestTheCheckCatchesABrokenFilterOrOperator(t *testing.T) {
	dropChild := func(o *operators) { o.histograms.merge = func(a, _ int) int { return a } }
	breaks := map[string][]func(*operators){
		"tree": {
			dropChild,
			func(o *operators) { // TAU's own defect: a child without the event brings the minimum down to 0
				o.statistics.merge = func(a, b moments) moments {
					m := mergeMoments(a, b)
					m.min = min(a.min, b.min)
					return m
				}
			},
			func(o *operators) { // the spread between the children is lost
				o.statistics.merge = func(a, b moments) moments {
					m := mergeMoments(a, b)
					m.squares = a.squares + b.squares
					return m
				}
			},
		},
		"collate": {
			dropChild,
			func(o *operators) { o.passes[0].identity = counted{} },
			func(o *operators) { o.passes[1].merge = o.passes[0].merge },
			func(o *operators) { o.passes[2].merge = o.passes[1].merge },
		},
	}
	for method, spoilers := range breaks {
		for i, spoil := range spoilers {
			w, p := prepare(t, "workload.method="+method, "job.ranks=12", "workload.events=6", "workload.rank_specific=0.5", "workload.fanout=3")
			_, err := w.Run(t.Context(), p)
			require.NoError(t, err)
			spoil(&w.operators)
			_, err = w.Run(t.Context(), p)
			assert.ErrorIs(t, err, workloads.ErrWrongAnswer, "%s %d", method, i)
		}
	}
}

// misled gives one rank other bounds than it was sent, just before it bins its values.
type misled struct {
	source
	run *run
}

func (m *misled) threads(rank int) int {
	if known := &m.run.known[rank]; rank == 5 && known.bounds != nil && (*known.bounds)[0].squares > 0 {
		wrong := append(bounds(nil), *known.bounds...)
		wrong[0].min, wrong[0].max = -2, -1
		known.bounds = &wrong
	}
	return m.source.threads(rank)
}

func TestARankBinsByTheBoundsThatItReceived(t *testing.T) {
	for _, method := range []string{"collate", "tree"} {
		w, p := prepare(t, "workload.method="+method, "job.ranks=12", "workload.events=2", "workload.columns=exclusive")
		serial, err := w.serial(t.Context(), 12)
		require.NoError(t, err)
		r := w.start(p)
		w.source = &misled{w.source, r}
		require.NoError(t, r.runRanks(t.Context()))
		got := r.log[0].summary
		assert.NotEqual(t, serial.histograms[0], got.histograms[0], method)
		assert.Equal(t, serial.histograms[1], got.histograms[1], method)
	}
}

func TestDeferringChangesNeitherTimeNorAnswer(t *testing.T) {
	for seed := range 24 {
		random := sim.NewStream(int64(seed), "deferring", 0)
		pick := func(key string, values ...string) string { return key + "=" + values[random.IntN(len(values))] }
		keys := []string{
			fmt.Sprint("job.ranks=", 1+random.IntN(40)), pick("job.ranks_per_node", "1", "4"), pick("machine.preset", "mira", "theta", "summit"), pick("workload.method", "collate", "tree"),
			"workload.columns=exclusive", pick("workload.events", "0", "5", "300"), pick("workload.threads", "1", "2"), pick("workload.rank_specific", "0", "0.2"), pick("workload.dumps", "1", "2"), pick("workload.batched_histograms", "true", "false"),
		}
		real, deferred := testrun.Run(t, Kind(), "", keys...), testrun.Run(t, Kind(), "", append(keys, "workload.real_bytes=0")...)
		assert.Contains(t, real.Check, "real arrays", keys)
		assert.Contains(t, deferred.Check, "deferred", keys)
		assert.Equal(t, real.Metrics, deferred.Metrics, keys)
	}
}

// The run's own check holds the deferred result to the serial one.
func TestDeferredDataAddsUpInTreesOfAnyShape(t *testing.T) {
	for _, shape := range []string{"flat", "b:2^4", "b:11", "k:3@20", "b:3x5"} {
		keys := []string{"machine.preset=mira", "job.ranks=45", "workload.method=tree", "workload.events=7", "workload.rank_specific=0.3", "workload.tree=" + shape}
		real, deferred := testrun.Run(t, Kind(), "", keys...), testrun.Run(t, Kind(), "", append(keys, "workload.real_bytes=0")...)
		assert.Contains(t, deferred.Check, "deferred", shape)
		assert.Equal(t, real.Metrics, deferred.Metrics, shape)
	}
}
