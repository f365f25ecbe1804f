package program_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// waitsAt is what an error says of a rank at the first line of cases.c with some text.
func waitsAt(t *testing.T, text string, rank int) string {
	source, err := os.ReadFile("testdata/cases.c")
	require.NoError(t, err)
	before, _, found := strings.Cut(string(source), text)
	require.True(t, found, text)
	return fmt.Sprintf("cases.c:%d: rank %d waits here", strings.Count(before, "\n")+1, rank)
}

func TestErrorsAmongRanksGiveTheLinesOfThoseConcerned(t *testing.T) {
	binary := build(t, "cases.c")
	for _, way := range bothWays {
		_, _, err := simulate(t, t.Context(), binary+" disagree", way)
		assert.ErrorContains(t, err, waitsAt(t, `CASE("disagree") if`, 0))
		assert.ErrorContains(t, err, waitsAt(t, `CASE("disagree") MPI_Barrier`, 3))

		_, _, err = simulate(t, t.Context(), binary+" straggle", way, "job.ranks=30")
		assert.ErrorContains(t, err, waitsAt(t, `CASE("straggle")`, 28))
		assert.ErrorContains(t, err, "since virtual time 1 s")

		_, _, err = simulate(t, t.Context(), binary+" leave", way)
		assert.ErrorContains(t, err, "rank 3 has exited without calling MPI_Finalize")
	}
}
