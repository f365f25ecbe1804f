package program_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASendOfAnyModeAndSizeCanBeCancelled(t *testing.T) {
	for _, way := range bothWays {
		for _, count := range []string{"1", "100000"} {
			printed, result := runCase(t, "cancel "+count, way)
			assert.Equal(t, strings.Repeat("0 2 -x-", 3), printed)
			assert.NotContains(t, strings.Join(result.Notes, "\n"), "without receiving")
		}
	}
}
