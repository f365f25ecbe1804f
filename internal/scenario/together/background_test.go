package together_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A ring does some rounds, each of computing in steps and then passing a message on.
type ring struct {
	rounds, steps int
	step          sim.Time
	size          sim.Bytes
	lastSize      sim.Bytes // of the last round, if that differs
}

func (ring) Check(*settings.Table, *platform.Platform) {}

func (r ring) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	world, passing, last := p.NewWorld(), sim.Time(0), sim.Time(0)
	err := world.Run(ctx, func(c *mpi.Comm) {
		for round := range r.rounds {
			for range r.steps {
				c.Compute(r.step)
			}
			c.Align()
			began, size := c.Now(), r.size
			if round == r.rounds-1 && r.lastSize > 0 {
				size = r.lastSize
			}
			mpi.Sendrecv(c, (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size(), 0, mpi.Sized[int]{Size: size})
			passing, last = passing+c.Now()-began, c.Now()-began
		}
	})
	result := workloads.NewResult(world.Elapsed(), "it ended")
	result.Metrics["passing_s"], result.Metrics["last_s"] = passing.Seconds(), last.Seconds()
	return result, err
}

const crowded = `
machine = {kind = "torus", dims = [12], link_bandwidth = "2 GB/s", hop_latency = "100 ns", packet_size = "2 KiB"}
job = {nodes = 4, allocation = "random"}
other_job = [{nodes = 8, allocation = "random", workload = {kind = "background"}}]`

type outcome struct {
	*workloads.Result
	neighbour map[string]float64
}

// run takes keys of the background job's workload, or whole keys if they have a dot.
func (r ring) run(t *testing.T, keys string) outcome {
	var overrides []string
	for key := range strings.FieldsSeq(keys) {
		if name, _, _ := strings.Cut(key, "="); !strings.Contains(name, ".") {
			key = "other_job.1.workload." + key
		}
		overrides = append(overrides, key)
	}
	result := testrun.Run(t, workloads.Kind{Name: "ring", Read: func(*settings.Table) workloads.Workload { return r }}, crowded, overrides...)
	return outcome{result, testrun.Detail[[]struct{ Metrics map[string]float64 }](t, result, "other_jobs")[0].Metrics}
}

func TestAnHourCostsFewTransfers(t *testing.T) {
	for _, c := range []struct {
		name   string
		ring   ring
		keys   string
		models string
	}{
		{"long phases", ring{rounds: 6, steps: 1, step: 600 * sim.Second, size: 64 * sim.MiB}, "", "flow auto"},
		{"many phases", ring{rounds: 3600, steps: 1, step: sim.Second, size: 64 * sim.KiB}, "pause=1ms", "flow auto"},
		{"long transfers", ring{rounds: 1, size: 4000 * sim.GB}, "window=2", "flow auto"},
		{"small transfers", ring{rounds: 6, steps: 1, step: 600 * sim.Second, size: sim.KiB}, "size=8KiB", "flow auto packet"},
		{"many steps between messages", ring{rounds: 3, steps: 1200, step: sim.Second, size: sim.KiB}, "size=8KiB", "flow auto packet"},
	} {
		for model := range strings.FieldsSeq(c.models) {
			got := c.ring.run(t, c.keys+" exact_transfers=100 model.network="+model)
			assert.Greater(t, got.Seconds(), 3000.0, "%s under %s", c.name, model)
			assert.Less(t, got.neighbour["simulated_transfers"], 25_000.0, "%s under %s", c.name, model)
			assert.InEpsilon(t, got.Seconds(), got.neighbour["time_s"], 0.03, "%s under %s", c.name, model)
			assert.Contains(t, strings.Join(got.Notes, "\n"), "other job 1 was fast-forwarded")
		}
	}
}

func TestFastForwardingKeepsTheSlowdown(t *testing.T) {
	for _, r := range []ring{
		{rounds: 400, steps: 1, step: 100 * sim.Millisecond, size: 256 * sim.KiB},
		{rounds: 50, steps: 1, step: 500 * sim.Millisecond, size: 64 * sim.MiB},
		{rounds: 1, size: 20 * sim.GB},
	} {
		for _, model := range []string{" model.network=flow", " model.network=auto"} {
			exact, fast := r.run(t, "fast_forward=false"+model), r.run(t, "exact_transfers=0"+model)
			require.Less(t, fast.neighbour["simulated_transfers"], 0.75*exact.neighbour["simulated_transfers"], "%+v%s", r, model)
			require.Greater(t, exact.Metrics["passing_s"], 1.15*r.run(t, "fast_forward=false pause=1000s"+model).Metrics["passing_s"], "the neighbour must matter")
			assert.InEpsilon(t, exact.Metrics["passing_s"], fast.Metrics["passing_s"], 0.07, "%+v%s", r, model)
			assert.InEpsilon(t, exact.neighbour["bandwidth_Bps"], fast.neighbour["bandwidth_Bps"], 0.07, "%+v%s", r, model)
		}
	}
}

// Beside stretched transfers it would see one state of the neighbour, and so take anything from its time alone to several times that.
func TestALongTransferRecallsStretchedOnes(t *testing.T) {
	for _, model := range []string{" model.network=flow", " model.network=auto"} {
		exact := ring{rounds: 1, size: 4 * sim.GB}.run(t, "fast_forward=false"+model).Metrics["last_s"]
		for _, rounds := range []int{3000, 3400} {
			late := ring{rounds: rounds, steps: 1, step: sim.Second, size: 4 * sim.KiB, lastSize: 4 * sim.GB}.run(t, "exact_transfers=0"+model)
			assert.InEpsilon(t, exact, late.Metrics["last_s"], 0.08, model)
		}
	}
}

func TestAShortRunIsNotFastForwarded(t *testing.T) {
	r := ring{rounds: 5, steps: 1, step: 100 * sim.Millisecond, size: sim.MiB}
	assert.Equal(t, r.run(t, "fast_forward=false"), r.run(t, ""))
}
