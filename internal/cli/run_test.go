package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testworkload"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// scriptedFile returns the path of a scenario for the workloads of scripted.
func scriptedFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "s.toml")
	require.NoError(t, os.WriteFile(path, []byte(testworkload.Scenario), 0o666))
	return path
}

// scripted returns a workload that claims some memory, calls a function and succeeds.
func scripted(needs sim.Bytes, do func(seed int64)) workloads.Kind {
	return testworkload.Scripted{Needs: needs, Do: func(_ context.Context, seed int64) (*workloads.Result, error) {
		do(seed)
		return workloads.NewResult(sim.Second, ""), nil
	}}.Kind()
}

// Inside synctest the clock is a fake one, so the times here are exact.
func TestASweepRunsAsManyPointsAtOnceAsFit(t *testing.T) {
	const each = 10 * time.Millisecond
	for flags, rounds := range map[string]time.Duration{"--workers 6 --max-memory 1TB": 3, "--workers 3 --max-memory 9TB": 2, "--workers 6 --max-memory 9TB": 1} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			got := execute(t.Context(), "run "+scriptedFile(t)+" seed=1..6 "+flags, scripted(400*sim.GB, func(int64) { time.Sleep(each) }))
			assert.Zero(t, got.status, got.stderr)
			assert.Equal(t, rounds*each, time.Since(began), flags)
		})
	}
}

func TestADryRunEstimatesTheRunsThatGoTogether(t *testing.T) {
	for flags, want := range map[string]sim.Bytes{"--workers 3 --max-memory 9TB": 1200 * sim.GB, "--workers 3 --max-memory 1TB": 1000 * sim.GB, "--max-memory 1GB": 400 * sim.GB} {
		got := execute(t.Context(), "run --dry-run --json "+scriptedFile(t)+" seed=1..6 "+flags, scripted(400*sim.GB, func(int64) { t.Error("it ran") }))
		var estimate struct {
			Runs   int
			Memory float64 `json:"memory_bytes"`
		}
		require.NoError(t, json.Unmarshal([]byte(got.stdout), &estimate), got.stderr)
		assert.Equal(t, 6, estimate.Runs)
		assert.InEpsilon(t, float64(want), estimate.Memory, 0.001, flags)
	}
}

func TestTheShardsOfAStudyRunEachPointOnce(t *testing.T) {
	const points = 5
	for _, shards := range []int{2, 3, points + 2} {
		var ran []int64
		line := fmt.Sprintf("run %s seed=1..%d --workers 1", scriptedFile(t), points)
		for shard := range shards {
			got := execute(t.Context(), fmt.Sprintf("%s --out %s --shard %d/%d", line, t.TempDir(), shard+1, shards), scripted(0, func(seed int64) { ran = append(ran, seed) }))
			require.Zero(t, got.status, got.stderr)
		}
		assert.ElementsMatch(t, []int64{1, 2, 3, 4, 5}, ran, shards)
	}
}

func TestCancellingEndsACheckThatIsStuckInOnePoint(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	defer close(release)
	stuck := workloads.Kind{Name: "scripted", Read: func(*settings.Table) workloads.Workload {
		cancel()
		<-release
		return testworkload.Scripted{}
	}}
	assert.Equal(t, exitFailed, execute(ctx, "check "+scriptedFile(t), stuck).status)
}

func TestCancellingKeepsFinishedPointsAndWaitsForNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		release := make(chan struct{})
		defer close(release)
		got := execute(ctx, "run "+scriptedFile(t)+" seed=1,2,3 --workers 1 --json", scripted(0, func(seed int64) {
			if seed == 2 {
				cancel()
				<-release
			}
		}))
		assert.Equal(t, exitFailed, got.status)
		assert.Regexp(t, `(?s)"ok".*stopped at virtual time.*not started`, got.stdout)
	})
}

func TestPointsThatCannotBeSavedAreStillPrintedAndRunAgain(t *testing.T) {
	folder, ran := t.TempDir(), 0
	block := filepath.Join(folder, "points")
	line, counted := "run "+scriptedFile(t)+" seed=1,2 --workers 1 --csv --out "+folder, scripted(sim.MB, func(int64) { ran++ })
	require.NoError(t, os.WriteFile(block, nil, 0o666))
	got := execute(t.Context(), line, counted)
	assert.Equal(t, exitFailed, got.status)
	assert.Contains(t, got.stdout, "1,2,ok")

	require.NoError(t, os.Remove(block))
	for range 2 {
		assert.Zero(t, execute(t.Context(), line, counted).status)
	}
	assert.Equal(t, 4, ran)
}

func TestALogGetsProgressAfterGapsThatDouble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := execute(t.Context(), "run "+scriptedFile(t)+" seed=1,2 --workers 1", scripted(0, func(int64) { time.Sleep(8 * time.Second) }))
		assert.Regexp(t, `^\[2s\] 0 of 2 runs.*\n\[6s\] 0 of 2 runs.*\n\[14s\] 1 of 2 runs.*\n2 runs in 16.0 s`, got.stderr)
	})
}

func TestTimeoutsMayBeWrittenInManyWays(t *testing.T) {
	for _, text := range []string{"5400", "5.4e3", "1h30m", "1.5h", "90 min"} {
		timeout, err := parseTimeout(text)
		assert.NoError(t, err, text)
		assert.Equal(t, 90*time.Minute, timeout, text)
	}
	for _, text := range []string{"", "0", "-5s", "soon", "NaN", "5 GB"} {
		_, err := parseTimeout(text)
		assert.ErrorContains(t, err, "not a time above zero", text)
	}
}
