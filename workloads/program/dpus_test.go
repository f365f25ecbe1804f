package program_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/input/sdk"
	"hpcsim/internal/input/sdk/kernel"
	"hpcsim/internal/testutil/testheavy"
	"hpcsim/internal/testutil/testrun"
	"hpcsim/machine/pim"
	"hpcsim/workloads"
	"hpcsim/workloads/program"
)

var dpuBuilds = map[string]string{
	"host":     "cc -std=c11 -g -Wall -Wextra -Wpedantic -Werror $SOURCES/host.c $(dpu-pkg-config --cflags --libs dpu)",
	"mpi-host": "mpicc -DWITH_MPI $SOURCES/host.c $(dpu-pkg-config --cflags --libs dpu)",
	"classes":  "c++ -std=c++11 -Wall -Wextra -Werror $SOURCES/classes.cpp $(dpu-pkg-config --cflags --libs dpu)",
}

// buildForDPUs builds the kernel, or one of dpuBuilds, once, as a Makefile would.
func buildForDPUs(t *testing.T, name string) string {
	t.Helper()
	if _, err := exec.LookPath("c++"); err != nil || sdk.Available() != nil || !kernel.Installed() {
		t.Skip("needs Linux, clang, lld and a C++ compiler")
	}
	if require.NoError(t, installSDK()); name != "kernel" {
		buildForDPUs(t, "kernel")
	}
	once, _ := builds.LoadOrStore(name, sync.OnceValues(func() ([]byte, error) {
		sources, _ := filepath.Abs("testdata/dpus")
		if name == "kernel" {
			var output bytes.Buffer
			_, err := kernel.Build(context.Background(), filepath.Join(scratch, "sdk"), []string{"-O2", filepath.Join(sources, "kernel.c"), "-o", filepath.Join(scratch, name)}, &output, &output)
			return output.Bytes(), err
		}
		command := exec.Command("sh", "-c", dpuBuilds[name]+" -o "+name)
		command.Dir, command.Env = scratch, append(os.Environ(), "SOURCES="+sources, "PATH="+filepath.Join(scratch, "sdk/bin")+":"+os.Getenv("PATH"))
		return command.CombinedOutput()
	}))
	output, err := once.(func() ([]byte, error))()
	require.NoError(t, err, "%s", output)
	return filepath.Join(scratch, name)
}

func hostScenario(command ...string) string {
	return "machine.preset = 'upmem'\nworkload.compute = 'none'\nworkload.command = ['" + strings.Join(command, "', '") + "']"
}

func simulateHost(t *testing.T, ctx context.Context, command []string, overrides ...string) (string, *workloads.Result, error) {
	t.Helper()
	point, err := testrun.Prepare(t, program.Kind(), hostScenario(command...), overrides...)
	require.NoError(t, err)
	result, err := point.Workload.Run(ctx, point.Platform)
	var printed strings.Builder
	for i := 0; err == nil && i < len(result.Files); i++ {
		if result.Files[i].Name == "stdout.txt" {
			require.NoError(t, result.Files[i].Write(&printed))
		}
	}
	return printed.String(), result, err
}

func runHost(t *testing.T, name string, overrides ...string) (string, *workloads.Result) {
	t.Helper()
	printed, result, err := simulateHost(t, t.Context(), []string{buildForDPUs(t, "host"), name}, overrides...)
	require.NoError(t, err)
	total := 0.0
	for _, phase := range program.Kind().Phases {
		assert.GreaterOrEqual(t, result.Metrics[phase], 0.0, phase)
		total += result.Metrics[phase]
	}
	assert.InEpsilon(t, result.Seconds(), total, 1e-9, "the phases of %s", name)
	return printed, result
}

// lineOf returns the place in a file of testdata/dpus that has a comment.
func lineOf(t *testing.T, file, comment string) string {
	text, err := os.ReadFile(filepath.Join("testdata/dpus", file))
	require.NoError(t, err)
	return fmt.Sprintf("%s:%d", file, 1+slices.IndexFunc(strings.Split(string(text), "\n"), func(line string) bool { return strings.Contains(line, "/* "+comment+" */") }))
}

func TestAHostMovesItsDataEveryWay(t *testing.T) {
	printed, _ := runHost(t, "transfers")
	assert.Equal(t, "=== DPU#0x20100 ===\nfirst 64001\n", printed)
	runHost(t, "scattering")
	runHost(t, "unfinished")
	runHost(t, "transfers", "machine.disabled_dpus=[0,9,70]", "workload.compute=measured")
}

func TestAHostWhoseMemoryIsOutOfReachIsAskedForItsData(t *testing.T) {
	defer program.ForbidReachingProcesses()()
	runHost(t, "transfers")
	runHost(t, "scattering")
}

func TestAHostGetsTheLibrarysErrorsAndTheRunNotesThem(t *testing.T) {
	_, result := runHost(t, "errors")
	assert.Contains(t, result.Notes, "the host went on after DPU_ERR_ALLOCATION: 0 DPUs were asked for, and 2560 are free")
}

func TestThreadsAndCallbacksOverlapInVirtualTime(t *testing.T) {
	for name, launches := range map[string]float64{"callbacks": 3, "threads": 1, "polling": 1} {
		printed, _ := runHost(t, name, "machine.frequency=3MHz")
		got, err := strconv.ParseFloat(strings.TrimSpace(printed), 64)
		require.NoError(t, err)
		assert.InDelta(t, launches, got, 0.03, name)
	}
}

func TestClocksAreVirtualFromTheStartAndProbesCountTheDIMMsInUse(t *testing.T) {
	printed, result := runHost(t, "energy", "workload.dpus=129")
	assert.Equal(t, fmt.Sprintf("1000 %.2f 1.50\n", 2*13.92*3), printed)
	assert.InEpsilon(t, 2*13.92*result.Seconds(), result.Metrics["energy_J"], 1e-9)
	assert.InEpsilon(t, 20*13.92*result.Seconds(), result.Metrics["all_dimms_energy_J"], 1e-9)
}

func TestAHostInCTakesAsLongAsOneInGo(t *testing.T) {
	const dpus, bytes = 100, 512
	overrides := []string{fmt.Sprint("workload.dpus=", dpus), "machine.frequency=100MHz"}
	_, result := runHost(t, "once", overrides...)
	file, err := os.ReadFile(buildForDPUs(t, "kernel"))
	require.NoError(t, err)
	loaded, err := pim.ReadProgram("kernel", file)
	require.NoError(t, err)
	point, err := testrun.Prepare(t, program.Kind(), hostScenario(buildForDPUs(t, "host")), overrides...)
	require.NoError(t, err)
	times, err := pim.Run(t.Context(), point.Platform.PIM, func(h *pim.Host) {
		set, err := h.Alloc(dpus)
		h.Must(err)
		h.Must(set.Load(loaded))
		h.Must(set.CopyTo("turns", 0, pim.Slice([]uint32{2000})))
		set.Prepare(pim.Slice(make([]uint8, bytes)))
		h.Must(set.Push(pim.ToDPU, "data", 0, bytes, pim.KeepBuffers))
		h.Must(set.Launch())
		h.Must(set.Push(pim.FromDPU, "data", 0, bytes))
		h.Must(set.Free())
	})
	require.NoError(t, err)
	m := result.Metrics
	assert.Equal(t, []float64{times.Alloc.Seconds(), times.Load.Seconds(), times.Write.Seconds(), times.Read.Seconds(), times.Free.Seconds(), dpus, 1},
		[]float64{m["alloc_s"], m["load_s"], m["write_s"], m["read_s"], m["free_s"], m["dpus"], m["launches"]})
	assert.InEpsilon(t, times.Kernel.Seconds(), m["kernel_s"], 0.01) // the kernel prints another number
}

func TestAFaultNamesTheDPUTheTaskletAndTheLine(t *testing.T) {
	want := "DPU 2, tasklet 0, at [^ ]*" + lineOf(t, "kernel.c", "the fault")
	_, _, err := simulateHost(t, t.Context(), []string{buildForDPUs(t, "host"), "fault"})
	require.Error(t, err)
	assert.Regexp(t, want, err.Error())
	_, result := runHost(t, "ignored_fault")
	assert.Regexp(t, "went on after DPU_ERR_DPU_FAULT: "+want, strings.Join(result.Notes, "\n"))

	_, _, err = simulateHost(t, t.Context(), []string{buildForDPUs(t, "host"), "bad_buffer"})
	assert.ErrorContains(t, err, `a transfer from "data" cannot use its buffer of 8 bytes at address 0x10`)
	assert.ErrorContains(t, err, lineOf(t, "host.c", "the bad buffer"))
}

func TestAnEndlessKernelEndsWithItsContext(t *testing.T) {
	host := buildForDPUs(t, "host")
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, _, err := simulateHost(t, ctx, []string{host, "endless"})
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestMPIRanksUseTheDPUsOfTheirNodes(t *testing.T) {
	printed, result, err := simulateHost(t, t.Context(), []string{buildForDPUs(t, "mpi-host"), "with_mpi"},
		"machine.preset=cluster", "machine.pim.dpu_ranks=2", "job.ranks=4", "job.ranks_per_node=2", "workload.compute=counted")
	require.NoError(t, err)
	assert.Equal(t, "10\n", printed)
	assert.EqualValues(t, 8, result.Metrics["dpus"])
	assert.InEpsilon(t, 2*13.92*result.Seconds(), result.Metrics["energy_J"], 1e-9)
}

func TestTheClassesForCPlusPlus(t *testing.T) {
	testheavy.Mark(t)
	printed, _, err := simulateHost(t, t.Context(), []string{buildForDPUs(t, "classes")})
	require.NoError(t, err)
	assert.Equal(t, `2 21 31
21
=== DPU#0x10100 ===
first 31
DPU_ERR_INVALID_SYMBOL_ACCESS: 4 bytes at offset 4 do not lie within "turns", which has 4
`, printed)
}

func TestAScriptMayRunSeveralHosts(t *testing.T) {
	host := buildForDPUs(t, "host")
	printed, _, err := simulateHost(t, t.Context(), []string{"sh", "-c", host + " energy && " + host + " energy"}, "machine.dpu_ranks=1", "workload.inputs=['"+buildForDPUs(t, "kernel")+"']")
	require.NoError(t, err)
	assert.Equal(t, "1000 41.76 1.50\n1003 41.76 1.50\n", printed)
}

func TestAHostSaysWhatItNeeds(t *testing.T) {
	host := buildForDPUs(t, "host")
	output, err := exec.Command(host, "once").CombinedOutput()
	assert.Error(t, err)
	assert.Contains(t, string(output), "run it as `hpcsim exec machine.preset=upmem -- "+host+"`")
	for override, want := range map[string]string{"machine.preset=cluster": "the machine has none", "workload.dpus=9999": "the machine has 2560", "workload.processes=one": "uses DPUs"} {
		_, err := testrun.Prepare(t, program.Kind(), hostScenario(host), override)
		assert.ErrorContains(t, err, want)
	}
}
