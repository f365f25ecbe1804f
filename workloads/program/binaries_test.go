//go:build mpich

package program_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/input/sdk"
)

// These tests need Debian's mpich, netpipe-mpich2 and scalapack-mpi-test.

// simulateHere runs a command line in the working folder, where its input is.
func simulateHere(t *testing.T, command string, overrides ...string) string {
	t.Helper()
	var printed, complaints strings.Builder
	_, _, err := simulate(t, sdk.WithConsole(t.Context(), sdk.Console{Out: &printed, Err: &complaints}), command, overrides...)
	require.NoError(t, err, complaints.String())
	return printed.String() + complaints.String()
}

func TestNetPIPEsMessagesArriveWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	printed := simulateHere(t, "NPmpich2 -i -n 3 -u 300000", "job.ranks=2")
	assert.Greater(t, strings.Count(printed, "Integrity check passed"), 25)
	assert.NotContains(t, printed, "failed")
}

func TestNetPIPEsOwnTimerSeesTheSimulatedNetwork(t *testing.T) {
	output := filepath.Join(t.TempDir(), "np.out")
	_, result, err := simulate(t, t.Context(), "NPmpich2 -l 1048576 -u 1048576 -p 0 -n 200 -o "+output, "job.ranks=2")
	require.NoError(t, err)
	table, err := os.ReadFile(output)
	require.NoError(t, err)
	row := strings.Fields(string(table))
	require.Len(t, row, 3)
	seconds, err := strconv.ParseFloat(row[2], 64)
	require.NoError(t, err)
	const roundTrips = 100 + 3*200 // to warm up, and in three trials
	assert.InEpsilon(t, result.Metrics["communication_s"], 2*roundTrips*seconds, 0.02)
}

const luInput = `'LU'
'a test'
'LU.out'
6     to standard output
2     problems
17 31 rows
13 31 columns
1     block size
3
1     number of right-hand sides
3
1     block size of those
2
2     grids
2 1
2 4
1.0   threshold
T     also refine the solutions
`

func TestScaLAPACKPassesItsOwnChecks(t *testing.T) {
	found, _ := filepath.Glob("/usr/lib/*/scalapack/mpich-tests/xdlu")
	require.NotEmpty(t, found)
	repair := filepath.Join(t.TempDir(), "estimate.so")
	output, err := exec.Command("cc", "-shared", "-fPIC", "testdata/estimate.c", "-o", repair, "-ldl").CombinedOutput()
	require.NoError(t, err, "%s", output)
	t.Setenv("LD_PRELOAD", repair)
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("LU.dat", []byte(luInput), 0o644))
	printed := simulateHere(t, found[0], "job.ranks=4")
	assert.Contains(t, printed, "4 tests completed and passed residual checks")
	assert.Contains(t, printed, " 0 tests completed and failed")
}

func TestACallFromBeyondMPI31EndsTheRunByName(t *testing.T) {
	binary := compile(t, "mpicc.mpich", "later.c", "")
	_, _, err := simulate(t, t.Context(), binary+" session")
	assert.ErrorContains(t, err, "rank 2")
	assert.ErrorContains(t, err, "it called MPI_Session_init, which hpcsim does not support")
	_, _, err = simulate(t, t.Context(), binary+" huge")
	assert.ErrorContains(t, err, "MPI_Type_contiguous_c with a number as large as 4294967297")
}

func TestABinaryThatLooksForAFunctionFindsOnlyThoseThatWork(t *testing.T) {
	printed, _, err := simulate(t, t.Context(), compile(t, "mpicc.mpich", "later.c", "")+" look")
	require.NoError(t, err)
	assert.Contains(t, printed, "MPI_Isendrecv 0, MPI_Send_c 1")
}

func TestLargeCountFormsGiveWhatMPICHsDo(t *testing.T) {
	binary := compile(t, "mpicc.mpich", "later.c", "")
	real, err := exec.CommandContext(t.Context(), "mpiexec.mpich", "-n", "5", binary).Output()
	require.NoError(t, err)
	require.NotEmpty(t, real)
	printed, _, err := simulate(t, t.Context(), binary)
	require.NoError(t, err)
	assert.Equal(t, string(real), printed)
}
