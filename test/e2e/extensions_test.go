package e2e

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim"
	"hpcsim/workloads"
	"hpcsim/workloads/aggregation"
)

type strategy struct {
	name  string
	elect func(*aggregation.Election) int
}

func (s strategy) Name() string                      { return s.name }
func (s strategy) Elect(e *aggregation.Election) int { return s.elect(e) }

func TestMistakesInAnAdditionAreNamed(t *testing.T) {
	t.Parallel()
	with := func(s aggregation.Strategy) hpcsim.Extensions {
		return hpcsim.Extensions{Strategies: []aggregation.Strategy{s}}
	}
	for want, added := range map[string]hpcsim.Extensions{
		`already one named "topology-aware"`:   with(strategy{name: "Topology_Aware"}),
		"a strategy has no name":               with(strategy{}),
		"holds nil":                            with(nil),
		`"mine" elected -1`:                    with(strategy{"mine", func(*aggregation.Election) int { return -1 }}),
		"all must return the same winner":      with(strategy{"mine", func(e *aggregation.Election) int { return e.Comm.Rank() }}),
		`"mine" gave a score that is not a nu`: with(strategy{"mine", func(e *aggregation.Election) int { return e.Lowest(math.NaN()) }}),
		`"mine" has no Read`:                   {Workloads: []workloads.Kind{{Name: "mine"}}},
		`already one named "halo"`:             {Workloads: []workloads.Kind{{Name: "halo", Read: extensions.Workloads[0].Read}}},
	} {
		var output strings.Builder
		status := hpcsim.Execute(t.Context(), strings.Fields("run mira-placement job.nodes=4 workload.aggregators=2 workload.strategy=mine"), &output, &output, added)
		assert.NotZero(t, status, want)
		assert.Contains(t, output.String(), want)
	}
}

func TestAnAdditionReplacesABuiltInOneThatIsNewerThanTheFirstRelease(t *testing.T) {
	t.Parallel()
	run := func(added hpcsim.Extensions, line string) string {
		var output strings.Builder
		hpcsim.Execute(t.Context(), strings.Fields(line), &output, &output, added)
		return output.String()
	}
	for _, name := range []string{"program", "Sendrecv"} {
		file := filepath.Join(t.TempDir(), "own.toml")
		require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, "machine = {kind = 'torus', dims = [2]}\nworkload = {kind = %q, fault = 'deadlock'}", name), 0o644))
		assert.Contains(t, run(hpcsim.Extensions{Workloads: []workloads.Kind{{Name: name, Read: extensions.Workloads[0].Read}}}, "run "+file), "deadlock:")
	}
	own := strategy{"Bridge_Ring", func(*aggregation.Election) int { return -1 }}
	assert.Contains(t, run(hpcsim.Extensions{Strategies: []aggregation.Strategy{own}}, "run mira-placement job.nodes=4 workload.aggregators=2 workload.strategy=bridge-ring"), `"Bridge_Ring" elected -1`)
}
