// Package repo holds the repository to its own rules: what may import what, what a release promised, and what the docs say.
package repo

import (
	"log"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim"
)

// The tests name files from the root of the repository.
func TestMain(m *testing.M) {
	if err := os.Chdir("../.."); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func execute(t *testing.T, command string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	require.Zero(t, hpcsim.Execute(t.Context(), strings.Fields(command), &stdout, &stderr, hpcsim.Extensions{}), "%s: %s", command, &stderr)
	return stdout.String()
}
