// Package testrun runs scenarios for the tests of workloads.
package testrun

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim/internal/scenario"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// Prepare checks the text of a scenario with one point, after KEY=VALUE overrides.
func Prepare(t testing.TB, kind workloads.Kind, text string, overrides ...string) (*scenario.Point, error) {
	t.Helper()
	document, err := settings.ParseTOML("test.toml", text)
	require.NoError(t, err)
	opened, err := scenario.New(document, append([]string{"workload.kind=" + kind.Name}, overrides...))
	require.NoError(t, err)
	return opened.Prepare(0, []workloads.Kind{kind})
}

// Run runs a scenario that must succeed and be verified.
func Run(t testing.TB, kind workloads.Kind, text string, overrides ...string) *workloads.Result {
	t.Helper()
	point, err := Prepare(t, kind, text, overrides...)
	require.NoError(t, err, overrides)
	result, err := point.Workload.Run(t.Context(), point.Platform)
	require.NoError(t, err, overrides)
	require.NotEmpty(t, result.Check)
	return result
}

// Detail returns a detail that a result must have.
func Detail[T any](t testing.TB, result *workloads.Result, name string) T {
	t.Helper()
	value, ok := workloads.Detail[T](result, name)
	require.True(t, ok, "the detail %s", name)
	return value
}
