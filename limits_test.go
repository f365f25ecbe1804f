package hpcsim_test

import (
	"bytes"
	"context"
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
