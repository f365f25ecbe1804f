package program_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/input/sdk"
	"hpcsim/internal/testutil/testrun"
	"hpcsim/workloads"
	"hpcsim/workloads/program"
)

// scratch holds the SDK and the programs that the tests build.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "hpcsim-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

var installSDK = sync.OnceValue(func() error { return sdk.Install(context.Background(), filepath.Join(scratch, "sdk"), "hpcsim") })

// compilers gives, by a source's extension, its wrapper and the compiler that this needs.
var compilers = map[string][2]string{".c": {"mpicc", "cc"}, ".cpp": {"mpicxx", "c++"}, ".f90": {"mpif90", "gfortran"}, ".f": {"mpif90", "gfortran"}}

var builds sync.Map

// build compiles a file of testdata once, with the SDK's wrappers.
func build(t *testing.T, source string) string {
	t.Helper()
	if err := sdk.Available(); err != nil {
		t.Skip(err)
	}
	compiler := compilers[filepath.Ext(source)]
	if _, err := exec.LookPath(compiler[1]); err != nil {
		t.Skip(err)
	}
	require.NoError(t, installSDK())
	return compile(t, filepath.Join(scratch, "sdk", "bin", compiler[0]), source, "")
}

func compile(t *testing.T, compiler, source, suffix string) string {
	t.Helper()
	binary := filepath.Join(scratch, source+suffix+".bin")
	once, _ := builds.LoadOrStore(binary, sync.OnceValues(func() ([]byte, error) {
		path, _ := filepath.Abs(filepath.Join("testdata", source))
		args := []string{"-g", "-O1", path, "-o", binary}
		if filepath.Ext(source) == ".c" {
			args = append(args, "-Wall", "-Wextra", "-Werror", "-lm")
		}
		command := exec.Command(compiler, args...)
		command.Dir = scratch
		return command.CombinedOutput()
	}))
	output, err := once.(func() ([]byte, error))()
	require.NoError(t, err, "%s", output)
	return binary
}

// simulate runs a command line in a folder of its own, and returns what it printed.
func simulate(t *testing.T, ctx context.Context, command string, overrides ...string) (string, *workloads.Result, error) {
	t.Helper()
	words := strings.Fields(command)
	for i, word := range words {
		words[i] = strconv.Quote(word)
	}
	scenario := "machine.preset = 'cluster'\njob.ranks = 5\nworkload.compute = 'none'\nworkload.command = [" + strings.Join(words, ", ") + "]"
	point, err := testrun.Prepare(t, program.Kind(), scenario, overrides...)
	require.NoError(t, err)
	result, err := point.Workload.Run(ctx, point.Platform)
	var printed bytes.Buffer
	for i := 0; err == nil && i < len(result.Files); i++ {
		if result.Files[i].Name == "stdout.txt" {
			require.NoError(t, result.Files[i].Write(&printed))
		}
	}
	return printed.String(), result, err
}

// forEachOracle visits the programs in testdata that have, in NAME.out, what MPICH prints for them on five ranks.
func forEachOracle(t *testing.T, visit func(t *testing.T, source, want string)) {
	entries, err := os.ReadDir("testdata")
	require.NoError(t, err)
	for _, entry := range entries {
		extension := filepath.Ext(entry.Name())
		want, err := os.ReadFile(filepath.Join("testdata", strings.TrimSuffix(entry.Name(), extension)+".out"))
		if _, isSource := compilers[extension]; isSource && err == nil {
			t.Run(entry.Name(), func(t *testing.T) { visit(t, entry.Name(), string(want)) })
		}
	}
}

func TestProgramsPrintWhatTheyDoUnderMPICH(t *testing.T) {
	forEachOracle(t, func(t *testing.T, source, want string) {
		binary := build(t, source)
		for _, overrides := range [][]string{
			{"workload.processes=one"},
			{"workload.processes=per-rank", "workload.compute=measured"},
			{"machine.preset=summit", "job.ranks_per_node=2", "workload.compute=counted"},
			{"machine.preset=mira"},
		} {
			printed, _, err := simulate(t, t.Context(), binary, overrides...)
			require.NoError(t, err, overrides)
			assert.Equal(t, want, printed, overrides)
		}
	})
}

// This holds the recorded outputs to the real library, and runs its binaries as they are.
func TestBinariesForMPICHRunAsTheyAre(t *testing.T) {
	if _, err := exec.LookPath("mpiexec.mpich"); err != nil || os.Getenv("HPCSIM_TEST_MPICH") == "" {
		t.Skip("needs Debian's MPICH, and HPCSIM_TEST_MPICH=1")
	}
	forEachOracle(t, func(t *testing.T, source, want string) {
		binary := compile(t, compilers[filepath.Ext(source)][0]+".mpich", source, ".mpich")
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
		defer cancel()
		real := exec.CommandContext(ctx, "mpiexec.mpich", "-n", "5", binary)
		real.Dir = t.TempDir()
		output, err := real.Output()
		require.NoError(t, err)
		assert.Equal(t, want, string(output))
		printed, _, err := simulate(t, ctx, binary)
		require.NoError(t, err)
		assert.Equal(t, want, printed)
	})
}
