package platform_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/sim/settings"
	"hpcsim/workloads/traffic"
)

func TestSummitKeepsToTheErrorsThatItStates(t *testing.T) {
	samples := os.Getenv("HPCSIM_SAMPLES")
	if samples == "" {
		t.Skip("HPCSIM_SAMPLES is not set")
	}
	const window = 64
	p := parse(t, "machine.preset = 'summit'\njob.nodes = 2")
	var errors []float64
	for _, benchmark := range []string{"latency", "bw"} {
		text, err := os.ReadFile(filepath.Join(samples, "benchmarks", "osu-"+benchmark+"-summit.csv"))
		require.NoError(t, err)
		for line := range strings.Lines(string(text)) {
			var size int
			var measured float64
			if _, err := fmt.Sscan(line, &size, &measured); err != nil {
				continue
			}
			document, err := settings.ParseTOML("workload", fmt.Sprint("size = ", size))
			require.NoError(t, err)
			kind := traffic.PingPong()
			if benchmark == "bw" {
				kind = traffic.Stream()
			}
			keys := settings.NewTable(document)
			workload := kind.Read(keys)
			workload.Check(keys, p)
			result, err := workload.Run(t.Context(), p)
			require.NoError(t, err)
			predicted := result.Seconds() * 1e6
			if benchmark == "bw" {
				predicted = float64(window*size) / predicted
			}
			errors = append(errors, math.Abs(predicted/measured-1))
		}
	}
	require.Len(t, errors, 47)
	slices.Sort(errors)
	assert.Less(t, errors[len(errors)/2], 0.06)
	assert.Less(t, errors[len(errors)-1], 0.405)
}
