package e2e

import (
	"bytes"
	"context"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// custom is a workload that claims some memory, and does what a test says.
type custom struct {
	memory sim.Bytes
	run    func(ctx context.Context, seed int64)
}

func (custom) Check(*settings.Table, *platform.Platform) {}
func (c custom) Memory(*platform.Platform) sim.Bytes     { return c.memory }

func (c custom) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	c.run(ctx, p.Seed)
	return workloads.NewResult(sim.Second, ""), nil
}

func (c custom) execute(ctx context.Context, arguments string) (status int, stdout string) {
	var output bytes.Buffer
	kind := workloads.Kind{Name: "custom", Read: func(*settings.Table) workloads.Workload { return c }}
	status = hpcsim.Execute(ctx, strings.Fields("run testdata/bare.toml workload.kind=custom "+arguments), &output, new(bytes.Buffer), hpcsim.Extensions{Workloads: []workloads.Kind{kind}})
	return status, output.String()
}

// Each of these would take minutes, or all the memory there is, if it were not refused before the work.
func TestPastALimitComesARefusalThatNamesIt(t *testing.T) {
	const flows = "machine = {kind = 'torus', dims = [4]}\nworkload.kind = 'flows'\n"
	for _, c := range []struct{ text, overrides, want string }{
		{flows, "machine.dims=1e6x1e6x1e6", "limit of 4194304 nodes"},
		{flows, "machine.dims=[1000,1000,1000,1000,1000,1000]", "limit of 4194304 nodes"},
		{flows, "machine.dims=4194304x4194304x4194304", "limit of 4194304 nodes"},
		{flows, "machine.dims=1e9x1e9", "at most 4194304"},
		{flows, "machine.dims=1e18", "at most 4194304"},
		{flows, "job.nodes=1e18", "at most 4194304"},
		{flows, "job.ranks=16777217", "at most 16777216"},
		{flows, "seed=1..1e12", "limit of 1000000 values"},
		{flows, "seed=1..1e6 workload.size=1..1e6", "limit of 1000000 points"},
		{flows, "repetitions=1e6 workload.size=1..1e6", "limit of 1000000 points"},
		{flows, "repetitions=1e12", "limit of 1000000"},
		{flows + "[sweep]\nseed = [" + strings.Repeat("1,", 1001) + "]\njob.nodes = [" + strings.Repeat("1,", 1000) + "]", "", "limit of 1000000 points"},
		{flows, "workload.size=999998..-1", "cannot be -1"},
		{flows, "workload.size=998..-1 seed=1..1000", "cannot be -1"},
		{flows, "seed=1..1e6 workload.sise=1", "unknown key `workload.sise`"},
		{flows, "machine.hop_latency=2600h", "ends after 106 days"},
		{flows, "machine.hop_latency=25h", "at most 86400 s"},
		{"a = " + strings.Repeat("[", 100_000), "", "limit of 32 levels"},
		{"a = " + strings.Repeat(`["]",`, 100_000), "", "limit of 32 levels"},
		{strings.Repeat("a.", 100_000) + "a = 1", "", "limit of 32 levels"},
		{"['" + strings.Repeat("a.", 100_000) + "']", "", "limit of 32 levels"},
		{flows, strings.Repeat("a.", 100_000) + "a=1", "limit of 32 levels"},
		{flows, "a=" + strings.Repeat("[", 50_000) + strings.Repeat("]", 50_000), "limit of 32 levels"},
		{strings.Repeat("[[expect]]\n", 100_000), "", "limit of 1000 keys"},
		{"a = [" + strings.Repeat("1,", 2_000_000) + "]", "", "limit of 1500000 items"},
	} {
		status, output := commandLine(t, append([]string{"check", writeInput(t, t.TempDir(), "s.toml", c.text)}, strings.Fields(c.overrides)...)...)
		assert.Equal(t, 2, status, c.want)
		assert.Contains(t, output, c.want)
		assert.Less(t, len(output), 2000, c.want)
	}
}

func TestARunFailsWhereVirtualTimeEnds(t *testing.T) {
	status, output := commandLine(t, "run", "testdata/bare.toml", "workload.kind=flows", "workload.size=1GB", "machine.link_bandwidth=1B/s")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "106 days")
}

func TestEveryKindOfFileHasALimit(t *testing.T) {
	for _, kind := range inputKinds {
		path := writeInput(t, t.TempDir(), kind.file, "")
		require.NoError(t, os.Truncate(path, int64(3*sim.GiB))) // which takes no room on most file systems
		status, output := kind.run(t, path)
		assert.Equal(t, 2, status, kind.file)
		assert.Contains(t, output, "larger than the limit of "+kind.limit, kind.file)
		require.NoError(t, os.Remove(path))
	}
}

func TestCancellingEndsACheckThatIsStuckInOnePoint(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	defer close(release)
	stuck := workloads.Kind{Name: "stuck", Read: func(*settings.Table) workloads.Workload {
		cancel()
		<-release
		return custom{}
	}}
	var output bytes.Buffer
	assert.Equal(t, 1, hpcsim.Execute(ctx, strings.Fields("check testdata/bare.toml workload.kind=stuck"), &output, &output, hpcsim.Extensions{Workloads: []workloads.Kind{stuck}}))
}

func TestASweepRunsAsManyPointsAtOnceAsFit(t *testing.T) {
	var running, started atomic.Int64
	status, _ := custom{memory: 400 * sim.GB, run: func(context.Context, int64) {
		assert.LessOrEqual(t, running.Add(1), int64(2))
		// Each waits for a partner, so running them one at a time would never end.
		for pair := (started.Add(1) + 1) / 2; started.Load() < 2*pair; {
			runtime.Gosched()
		}
		time.Sleep(time.Millisecond)
		running.Add(-1)
	}}.execute(t.Context(), "seed=1,2,3,4,5,6 --workers 6 --max-memory 1TB")
	assert.Zero(t, status)
}

func TestCancellingKeepsFinishedPointsAndWaitsForNoOther(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	defer close(release)
	status, stdout := custom{run: func(_ context.Context, seed int64) {
		if seed == 2 {
			cancel()
			<-release
		}
	}}.execute(ctx, "seed=1,2,3 --workers 1 --json")
	assert.Equal(t, 1, status)
	assert.Regexp(t, `(?s)"ok".*stopped at virtual time.*not started`, stdout)
}

func TestStoppedAndFailedRunsLeaveNoGoroutines(t *testing.T) {
	before := runtime.NumGoroutine()
	for _, arguments := range []string{
		"testdata/bare.toml workload.kind=faulty workload.fault=deadlock,panic,crash",
		"allreduce workload.iterations=1000000 --timeout 20ms",
		"halo-mapping workload.iterations=1000000 --timeout 20ms",
		"tree-fanout job.nodes=16 workload.dumps=1000 --timeout 20ms",
		"mira-placement job.nodes=128 workload.buffer_size=64KiB workload.strategy=uniform --timeout 20ms",
		"pim-scaling workload.dpus=64 workload.elements=1e8 --timeout 20ms",
	} {
		var stdout bytes.Buffer
		require.Equal(t, 1, hpcsim.Execute(t.Context(), strings.Fields("run "+arguments), &stdout, &stdout, extensions), "%s: %s", arguments, &stdout)
		assert.Regexp(t, "deadlock|reached its --timeout of 20ms", stdout.String())
	}
	// Goroutines that have done their work may take a moment to leave.
	for deadline := time.Now().Add(time.Minute); runtime.NumGoroutine() > before && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	assert.LessOrEqual(t, runtime.NumGoroutine(), before)
}
