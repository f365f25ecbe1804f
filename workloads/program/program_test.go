package program_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/workloads"
	"hpcsim/workloads/program"
	"hpcsim/workloads/skeleton"
	"hpcsim/workloads/traffic"
)

var bothWays = []string{"workload.processes=one", "workload.processes=per-rank"}

func runCase(t *testing.T, arguments string, overrides ...string) (string, *workloads.Result) {
	t.Helper()
	printed, result, err := simulate(t, t.Context(), build(t, "cases.c")+" "+arguments, overrides...)
	require.NoError(t, err)
	return printed, result
}

func TestTheProgramsClocksFollowVirtualTime(t *testing.T) {
	for _, way := range bothWays {
		printed, result := runCase(t, "clocks", way, "job.ranks=1")
		assert.Equal(t, "3600.5 3610 3610\n", printed)
		assert.InDelta(t, 3610.5, result.Seconds(), 0.03)
	}
}

func TestPollingEndsSoonAfterTheMessageComes(t *testing.T) {
	_, result := runCase(t, "poll")
	assert.InDelta(t, 2.002, result.Seconds(), 0.002)
}

func TestACollectiveTakesAsLongAsTheBuiltInOne(t *testing.T) {
	for _, preset := range []string{"summit", "theta", "mira"} {
		for _, count := range []int{1, 1 << 15} {
			job := []string{"machine.preset=" + preset, "job.ranks=32", "job.ranks_per_node=4"}
			_, result := runCase(t, fmt.Sprint("allreduce ", count), job...)
			builtIn := testrun.Run(t, traffic.Collective(), "workload.op = 'allreduce'", append(job, fmt.Sprint("workload.size=", 8*count))...)
			assert.InEpsilon(t, builtIn.Seconds(), result.Seconds(), 0.01, "%s, %d", preset, count)
		}
	}
}

func TestASkeletonTakesAsLongAsTheProgramThatItDescribes(t *testing.T) {
	const described = `[workload]
iterations = 3
scaling = "weak"
grid = {x = 3, y = 4, z = 3}
phase = [
	{kind = "halo", neighbours = "corners", periodic = false, cells = [40, 40, 40], overlap = true},
	{kind = "serial", time = "20 us"},
	{kind = "alltoall", along = "y", size = 4000},
	{kind = "wavefront", along = ["x", "y"], time = "40 us", size = 8000, blocks = 4},
	{kind = "allreduce"},
]`
	for _, preset := range []string{"summit", "theta", "mira"} {
		job := []string{"machine.preset=" + preset, "job.ranks=36", "job.ranks_per_node=4"}
		printed, _, err := simulate(t, t.Context(), build(t, "miniapp.c"), job...)
		require.NoError(t, err)
		seconds, err := strconv.ParseFloat(strings.TrimSpace(printed), 64)
		require.NoError(t, err)
		ours := testrun.Run(t, skeleton.Kind(), described, job...).Seconds()
		t.Log(preset, seconds, ours)
		assert.InEpsilon(t, seconds, ours, 0.03, preset)
	}
}

func TestCountedComputingRepeatsAndScales(t *testing.T) {
	compute := func(iterations string, overrides ...string) float64 {
		_, result := runCase(t, "work "+iterations, append([]string{"workload.compute=counted"}, overrides...)...)
		return result.Metrics["compute_s"]
	}
	usual := compute("100000")
	assert.Equal(t, usual, compute("100000", "workload.processes=per-rank"))
	assert.InEpsilon(t, 2*usual, compute("200000"), 0.01)
	assert.InEpsilon(t, usual/4, compute("100000", "machine.compute_speed=4"), 1e-6)
	assert.Positive(t, compute("100000", "workload.compute=measured"))
	assert.Zero(t, compute("100000", "workload.compute=none"))
}

func TestFailuresNameTheRankTheTimeAndTheCause(t *testing.T) {
	binary := build(t, "cases.c")
	for name, want := range map[string]string{
		"crash":       `(?s)rank 3 at virtual time 1 s: it crashed: Segmentation fault at address 0x8.*cases\.c:\d+`,
		"overflow":    `rank 3 at virtual time 0.*: it overflowed its stack`,
		"abort":       `(?s)rank 3 .*MPI_Abort with the code 42.*giving up`,
		"exit":        `rank 3 .*exited with status 7`,
		"late":        `rank 3 .*after MPI_Finalize: it exited with status 1`,
		"truncate":    `rank 3 .*MPI_Sendrecv failed: a message of 8 bytes was truncated`,
		"spawn":       `rank 3 .*does not support MPI_Open_port`,
		"nullsend":    `rank 3 .*MPI_Isend failed: the pointer to the request is null`,
		"nullbarrier": `rank 3 .*MPI_Ibarrier failed: the pointer to the request is null`,
		"deadlock":    `(?s)deadlock: 5 blocked.*to receive from rank 1.*cases\.c:\d+: rank 0 waits here`,
	} {
		for _, way := range bothWays {
			_, _, err := simulate(t, t.Context(), binary+" "+name, way)
			require.Error(t, err, name)
			assert.Regexp(t, want, err.Error(), way)
		}
	}
	_, _, err := simulate(t, t.Context(), binary+" allcrash", "workload.compute=counted")
	assert.ErrorContains(t, err, "it crashed")
	_, _, err = simulate(t, t.Context(), binary+" livelock")
	assert.ErrorContains(t, err, "polled in vain")
	_, result := runCase(t, "unreceived")
	assert.Contains(t, strings.Join(result.Notes, "\n"), "without receiving the message")
}

func TestARunThatIsStoppedEndsItsProgram(t *testing.T) {
	binary := build(t, "cases.c")
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, _, err := simulate(t, ctx, binary+" loop")
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestLargeAllocationsCanSharePages(t *testing.T) {
	for _, way := range bothWays {
		printed, _ := runCase(t, "fill 2000000", way)
		assert.Equal(t, "11111", printed)
		printed, result := runCase(t, "fill 2000000", way, "workload.share_memory_from=1MiB")
		assert.Equal(t, 1, strings.Count(printed, "1"), "only the last rank to write finds its own value")
		assert.Contains(t, strings.Join(result.Notes, "\n"), "not meaningful")
	}
}

func TestARunHasAFolderOfItsOwn(t *testing.T) {
	printed, _ := runCase(t, "print {ranks}-on-{nodes}", "job.ranks=6", "job.ranks_per_node=3")
	assert.Equal(t, "6-on-2\n", printed)

	input := filepath.Join(t.TempDir(), "in.txt")
	require.NoError(t, os.WriteFile(input, []byte("hello"), 0o600))
	_, result := runCase(t, "copy in.txt", "workload.inputs=['"+input+"']")
	var names []string
	for _, file := range result.Files {
		names = append(names, file.Name)
	}
	require.Equal(t, []string{"copy.txt", "stderr.txt", "stdout.txt"}, names)
	var copied bytes.Buffer
	require.NoError(t, result.Files[slices.Index(names, "copy.txt")].Write(&copied))
	assert.Equal(t, "hello", copied.String())
}

func TestAFailureNamesAnInputThatWasNotListed(t *testing.T) {
	build(t, "cases.c")
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("params.txt", nil, 0o600))
	require.NoError(t, os.WriteFile("app", []byte("#!/bin/sh\ncat params.txt absent.txt\n"), 0o700))
	const advice = `add workload.inputs = ["params.txt"]`
	_, _, err := simulate(t, t.Context(), "./app", "job.ranks=1")
	assert.ErrorContains(t, err, advice)
	_, _, err = simulate(t, t.Context(), "./app", "job.ranks=1", "workload.inputs=['params.txt']")
	require.ErrorContains(t, err, "absent.txt")
	assert.NotContains(t, err.Error(), "help: each run")
}

func TestProgramsThatCannotRunAreRefusedBeforehand(t *testing.T) {
	build(t, "cases.c")
	for want, overrides := range map[string][]string{
		"no program that can be run":        {"workload.command=['./missing']"},
		"does not count its basic blocks":   {"workload.command=['true']", "workload.compute=counted"},
		"cannot be one for a binary":        {"workload.command=['true']", "workload.processes=one"},
		"20000 processes, and the limit is": {"workload.command=['true']", "job.ranks=20000", "job.ranks_per_node=8"},
	} {
		_, err := testrun.Prepare(t, program.Kind(), "machine.preset = 'cluster'", overrides...)
		assert.ErrorContains(t, err, want)
	}
}
