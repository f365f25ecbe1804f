package pim_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/input/sdk/kernel"
	"hpcsim/internal/record"
	"hpcsim/internal/testutil/testheavy"
)

const runtimeSource = "testdata/runtime.c"

// compiledRuntime builds the source in two steps, with warnings as errors.
func compiledRuntime(t *testing.T, optimisation string) []byte {
	if !kernel.Installed() {
		t.Skip("needs clang and lld")
	}
	folder := t.TempDir()
	for name, text := range kernel.Files() {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666))
	}
	object, program := filepath.Join(folder, "runtime.o"), filepath.Join(folder, "runtime")
	for _, step := range [][]string{{"-c", runtimeSource, "-MMD", "-o", object}, {object, "-o", program}} {
		var messages bytes.Buffer
		_, err := kernel.Build(t.Context(), folder, append(step, optimisation, "-Wall", "-Wextra", "-Werror", "-g", "-DNR_TASKLETS=4", "-D", "STACK_SIZE_DEFAULT=(1<<11)"), &messages, &messages)
		require.NoError(t, err, messages.String())
		require.Empty(t, messages.String())
	}
	dependencies, err := os.ReadFile(filepath.Join(folder, "runtime.d"))
	require.NoError(t, err)
	assert.Regexp(t, `runtime.o:[\s\\]+`+runtimeSource, string(dependencies))
	file, err := os.ReadFile(program)
	require.NoError(t, err)
	return file
}

// markedLines returns the lines of the source that end in a comment.
func markedLines(t *testing.T, mark string) (numbers []int) {
	text, err := os.ReadFile(runtimeSource)
	require.NoError(t, err)
	for i, line := range strings.Split(string(text), "\n") {
		if strings.Contains(line, "/* "+mark+" */") {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

func TestKernelsInCUseTheWholeRuntime(t *testing.T) {
	checkRuntime(t, "-O2", 2)
	if testheavy.Whole() {
		checkRuntime(t, "-O0", 8)
	}
}

// checkRuntime needs the instructions of a turn of the loop that the counters time.
func checkRuntime(t *testing.T, optimisation string, turn int) {
	// Unoptimised, all the cases together are too many for a real IRAM.
	file, config := compiledRuntime(t, optimisation), server(t, ideal+"\niram = '64KiB'")
	run := func(choice int32) outcome {
		o, err := launchFile(t.Context(), config, file, choice)
		require.NoError(t, err)
		return o
	}
	assert.Equal(t, [8]int32{0, 8, 4, 4, 4, 1234, 43, 0x01010101}, run(0).out)
	run(2) // which asserts
	assert.Equal(t, "1099511627776 8 1 23 10000000000 1000.25\n-42 OT:2 UPD:3 0x1000100 -6 4097 350000000\n", run(3).log)
	counts := run(4).out
	assert.InEpsilon(t, 11*5000*turn, counts[1], 0.01)
	assert.InEpsilon(t, 5000*turn, counts[2], 0.01)
	assert.Zero(t, counts[3])

	for i, mark := range []string{"assertion", "division", "DMA", "null", "stack", "deadlock"} {
		_, err := launchFile(t.Context(), config, file, int32(5+i))
		require.ErrorContains(t, err, mark)
		place := regexp.MustCompile(`(?s)DPU 1\b.*tasklet 2, at ` + runtimeSource + `:(\d+)`).FindStringSubmatch(err.Error())
		require.NotNil(t, place, err)
		assert.Contains(t, strings.Fields(strings.Trim(fmt.Sprint(markedLines(t, mark)), "[]")), place[1], err)
	}

	if optimisation == "-O2" {
		_, profile := profiled(t, file, 1)
		assert.Equal(t, runtimeSource, profile.Lines[0].File)
		assert.Equal(t, markedLines(t, "hot")[0], profile.Lines[0].Line)
		longest := slices.MaxFunc(profile.Lines, func(a, b record.KernelLine) int { return int(a.WaitingCycles - b.WaitingCycles) })
		assert.Equal(t, markedLines(t, "waits")[0], longest.Line)
		// The four tasklets take turns at 24 instructions. The product, of 41, must stay outside the lock.
		assert.InEpsilon(t, 500*4*24*11, profile.Cycles, 0.1)
	}
}
