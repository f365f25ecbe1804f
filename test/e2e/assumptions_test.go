package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/study/assumptions"
)

func findings(t *testing.T, arguments string) (f assumptions.Findings) {
	require.NoError(t, json.Unmarshal([]byte(execute(t, "explain --assumptions --json "+arguments)), &f))
	return f
}

// A message of 1,000 B takes the hop's latency, the interface's and 1,000 B over the link's rate.
const threeLinks = `
[machine]
kind = "torus"
dims = [2]
hop_latency = "1 us"      # assumed
memory_latency = "1 us"   # assumed
[workload]
kind = "pingpong"
size = 1000
[sweep]
together = ["machine.link_bandwidth", "machine.interface_latency"]
"machine.link_bandwidth" = ["1 GB/s", "0.5 GB/s", "0.1 GB/s"]
"machine.interface_latency" = ["3 us", "0 us", "0 us"]
`

func TestTheRangesAndVerdictsOfAssumptionsByHand(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "links.toml")
	require.NoError(t, os.WriteFile(path, []byte(threeLinks), 0o666))

	// The settings take 3, 5 and 11 µs, and the hop adds -0.5 to +1 µs to each.
	f := findings(t, path)
	require.Len(t, f.Constants, 2)
	assert.Equal(t, []string{"machine.hop_latency", "bears", "negligible"}, []string{f.Constants[0].Key, f.Constants[0].Status, f.Constants[1].Status})
	c := f.Comparisons[0]
	for i, microseconds := range []float64{3, 5, 11} {
		s := c.Settings[i]
		assert.InDeltaSlice(t, []float64{microseconds - 0.5, microseconds, microseconds + 1}, []float64{s.Least * 1e6, s.Seconds * 1e6, s.Most * 1e6}, 1e-6)
		assert.Equal(t, "holds", c.Pairs[i].Verdict)
	}
	assert.InDeltaSlice(t, []float64{12.0 / 4, 10.5 / 2.5}, []float64{c.LeastSpread, c.MostSpread}, 1e-9)

	// The first two tie at 3,000 B, and change places above that.
	for _, tried := range [][2]string{{"500,2000", "holds"}, {"500,3000", "ties"}, {"3000,6000", "reverses"}} {
		sizes, verdict := tried[0], tried[1]
		f = findings(t, path+" --vary workload.size="+sizes)
		c = f.Comparisons[0]
		assert.Equal(t, []string{verdict, "holds", "holds"}, []string{c.Pairs[0].Verdict, c.Pairs[1].Verdict, c.Pairs[2].Verdict})
		assert.Equal(t, verdict == "reverses", c.Settings[0].WorstPlace == 2)
	}
	assert.Equal(t, assumptions.Constant{Key: "workload.size", Reverses: 1}, assumptions.Constant{Key: f.Constants[0].Key, Reverses: f.Constants[0].Reverses, Ties: f.Constants[0].Ties})
	assert.InDelta(t, 10.0/13, c.Pairs[0].Least, 1e-9)
	assert.Equal(t, "splits", findings(t, path+" workload.size=3000 --vary workload.size=1000").Comparisons[0].Pairs[0].Verdict)
}

func TestScreeningAgreesWithRunningEveryAssumedValue(t *testing.T) {
	t.Parallel()
	const study = "testdata/empty.toml machine.preset=cluster machine.nodes_per_router=8 job.nodes=4 job.ranks_per_node=2 " +
		"workload.kind=collective workload.size=8,64KiB "
	times := func(override string) (seconds []float64) {
		var output struct{ Runs []run }
		require.NoError(t, json.Unmarshal([]byte(execute(t, "run --json "+study+override)), &output))
		for _, r := range output.Runs {
			seconds = append(seconds, r.Metrics["time_s"])
		}
		return seconds
	}
	f, base, statuses := findings(t, study+"--workers 1"), times(""), map[string]bool{}
	assert.Equal(t, f, findings(t, study+"--workers 3"))
	for _, c := range f.Constants {
		statuses[c.Status] = true
		for level, value := range c.Values {
			for i, seconds := range times(c.Key + "=" + withoutSpaces.Replace(value)) {
				if c.Status == "bears" {
					assert.Equal(t, seconds, *c.Variations[level].Seconds[i], c.Key)
				} else {
					assert.InEpsilon(t, base[i], seconds, 0.01, c.Key)
				}
			}
		}
	}
	assert.Equal(t, map[string]bool{"bears": true, "negligible": true, "not-varied": true}, statuses)
}

var withoutSpaces = strings.NewReplacer(" ", "")
