package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// firstTime returns the time of a scenario's first run.
func firstTime(t *testing.T, text string, overrides ...string) float64 {
	status, output := commandLine(t, append([]string{"run", writeInput(t, t.TempDir(), "s.toml", text), "--json"}, overrides...)...)
	require.Zero(t, status, output)
	var study struct {
		Runs []struct{ Metrics map[string]float64 }
	}
	require.NoError(t, json.Unmarshal([]byte(output), &study))
	return study.Runs[0].Metrics["time_s"]
}

func TestEverySpellingMeansTheSameWhereverItStands(t *testing.T) {
	t.Parallel()
	const ring = "machine.kind = 'torus'\nmachine.dims = [2]\nworkload.kind = 'flows'\n"
	for _, c := range []struct {
		key, other string
		spellings  []string
		want       float64
	}{
		{"workload.size", "machine.link_bandwidth = '1 MiB/s'", []string{"16MiB", "16 mib", "16\u00a0MiB", "16777216"}, 16},
		{"workload.size", "machine.link_bandwidth = '1 MB/s'", []string{"1e6", "1 MB", "1e3kB"}, 1},
		{"machine.link_bandwidth", "workload.size = '2 GB'", []string{"2GBps", "2 GB/s", "16Gbps", "16 Gb/s"}, 1},
		{"machine.link_bandwidth", "workload.size = '25 GB'", []string{"100 Gbit/s", "100 Gb/s", "12.5 GB/s"}, 2},
		{"machine.hop_latency", "workload.size = 0", []string{"1.3 µs", "1.3 μs", "1.3us", "1300 ns"}, 1.3e-6},
	} {
		base := ring + c.other + "\n"
		for _, s := range c.spellings {
			for _, line := range []string{"%s = '%s'", "[sweep]\n%s = ['%s']", "[sweep]\n'%s' = ['%s']", "sweep.%s = '%s..%[2]s:x2'", "sweep.%s = {from = '%s', to = '%[2]s', factor = 2}"} {
				assert.InEpsilon(t, c.want, firstTime(t, base+fmt.Sprintf(line, c.key, s)), 1e-9, line, c.key, s)
			}
			for _, override := range []string{s, s + "," + s, s + ".." + s + ":x2"} {
				assert.InEpsilon(t, c.want, firstTime(t, base, c.key+"="+override), 1e-9, override)
			}
		}
	}
}

func TestChoicesInAnyCaseAndWithAnySeparator(t *testing.T) {
	t.Parallel()
	const text = "machine.preset = 'mira'\njob.nodes = 32\nworkload.kind = 'aggregation'\n"
	want := firstTime(t, text, "workload.strategy=topology-aware")
	for _, s := range []string{"TOPOLOGY_AWARE", "Topology Aware", "Topology\u00a0Aware"} {
		assert.Equal(t, want, firstTime(t, text, "workload.strategy="+s))
		assert.Equal(t, want, firstTime(t, text+"workload.strategy = '"+s+"'"))
		assert.Equal(t, want, firstTime(t, text+"sweep.workload.strategy = ['"+s+"']"))
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	t.Parallel()
	const flows = "machine.kind = 'torus'\nmachine.dims = [4]\nworkload.kind = 'flows'\n"
	for _, c := range []struct{ line, override, want string }{
		{"workload.size = “8 B”", "", "curly quotes"},
		{"workload.size\u00a0= 8", "", "no-break"},
		{"workload.pattern = 'all–to–all'", "", "typographic dash"},
		{"machine.hop_latency = '1 \xb5s'", "", "Windows-1252"},
		{"name = 'R\xe9seau'", "", "Windows-1252"},
		{`workload.file = "C:\Users\me\flows.csv"`, "", "a backslash in double quotes"},
		{`workload.file = "runs\flows.csv"`, "", "a backslash in double quotes"},
		{"workload.size = '1 Gb'", "", "means bits"},
		{"[job\nnodes = 2", "", "s.toml:4\n   | [job"},
		{"name =\nseed = 2", "", "s.toml:4"},
		{"name = 'open\nseed = 2", "", "s.toml:4"},
		{"", "name=“mine”", "curly quotes"},
		{"", "seed=1–8", "typographic dash"},
		{"", "–json", "typographic dash"},
		{"", "seed=1\u00a0job.nodes=2", "no-break"},
		{"", "workload.size=1Gb..4Gb:x2", "means bits"},
		{"", "machine.link_bandwidth=1gb/s..4gb/s:x2", "may mean bytes"},
	} {
		args := []string{"check", writeInput(t, t.TempDir(), "s.toml", flows+c.line)}
		if c.override != "" {
			args = append(args, c.override)
		}
		status, output := commandLine(t, args...)
		assert.Equal(t, 2, status, c)
		assert.Contains(t, output, c.want, c)
		assert.Equal(t, 1, strings.Count(output, "error: "), output)
	}
}
