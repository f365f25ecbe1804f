package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/record"
)

type explained struct {
	Seconds  float64            `json:"time_s"`
	Causes   map[string]float64 `json:"causes_s"`
	Overhead float64            `json:"overhead_s"`
	Limits   []record.Limit
	Upgrades []struct {
		Name    string
		Seconds float64 `json:"time_s"`
	}
}

func explain(t *testing.T, arguments string) explained {
	var output struct{ Runs []explained }
	require.NoError(t, json.Unmarshal([]byte(execute(t, "explain --json "+arguments)), &output))
	return output.Runs[0]
}

const line = "testdata/empty.toml machine.kind=torus machine.dims=3 machine.wrap=false machine.link_bandwidth=1GB/s machine.hop_latency=1us "

func TestCriticalPathsByHand(t *testing.T) {
	t.Parallel()
	for arguments, microseconds := range map[string]map[string]float64{
		line + "workload.kind=pingpong workload.size=5000 machine.send_overhead=3us":                                                  {"latency": 5, "bandwidth": 5},
		line + "workload.kind=halo job.nodes=2 workload.periodic=false workload.size=4000 workload.compute=7us workload.iterations=2": {"compute": 14, "latency": 2, "bandwidth": 8},
		// The far flow starts 1 µs after the near one, and they share a link until that ends.
		line + "workload.kind=flows workload.pattern=incast workload.size=10000":                                                                       {"latency": 2, "bandwidth": 10, "contention": 9},
		line + "workload.kind=aggregation workload.method=independent job.nodes=1 workload.bytes_per_rank=6000 machine.storage.client_bandwidth=1GB/s": {"storage": 6},
	} {
		e := explain(t, arguments)
		for _, cause := range record.CauseNames {
			assert.InDelta(t, microseconds[cause]*1e-6, e.Causes[cause], 1e-11, "%s of %s", cause, arguments)
		}
	}
}

func TestOverheadIsToldFromLatency(t *testing.T) {
	t.Parallel()
	const arguments = "workload.kind=pingpong workload.size=0 machine.send_overhead=3us machine.receive_overhead=4us"
	assert.InDelta(t, 7e-6, explain(t, line+arguments).Overhead, 1e-11)
	assert.Regexp(t, `overhead +7 µs .*\n +latency +2 µs`, execute(t, "explain "+line+arguments))
	// Messages take no time on their way here, so the tree has nothing but the cost of taking them in.
	tree := explain(t, "testdata/empty.toml machine.kind=fattree machine.levels=1 machine.radix=32 machine.receive_overhead=10us job.nodes=16 workload.kind=profile-reduction workload.method=tree")
	assert.InEpsilon(t, tree.Seconds, tree.Overhead, 1e-9)
}

func TestHopsAreThoseOfTheWayRoundADeadLink(t *testing.T) {
	t.Parallel()
	const ring = "testdata/empty.toml machine.kind=torus machine.dims=5 machine.link_bandwidth=1GB/s fault.1.kind=link fault.1.which=0-1 "
	assert.Equal(t, 4.0, runs(t, ring+"workload.kind=pingpong workload.pair=[0,1]")[""].Metrics["hops"])
	// Two of the ten faces go the long way, and if the link fails between two iterations, two of twenty.
	assert.Equal(t, 1.6, runs(t, ring+"workload.kind=halo workload.grid=[5]")[""].Metrics["mean_hops"])
	assert.Equal(t, 1.3, runs(t, ring+"workload.kind=halo workload.grid=[5] workload.iterations=2 workload.compute=1s fault.1.at=1.5s")[""].Metrics["mean_hops"])
}

func TestTheUpgradeThatHelpsIsNamed(t *testing.T) {
	t.Parallel()
	e := explain(t, line+"workload.kind=pingpong workload.size=1MB --upgrades")
	assert.Equal(t, "network link", e.Limits[0].Class)
	assert.Equal(t, "network links twice as fast", e.Upgrades[0].Name)
	assert.InEpsilon(t, 502e-6, e.Upgrades[0].Seconds, 1e-6)
}

func recordingIn(t *testing.T, folder string) *record.Recording {
	points, _ := filepath.Glob(filepath.Join(folder, "points", "*.json"))
	require.Len(t, points, 1)
	data, err := os.ReadFile(points[0])
	require.NoError(t, err)
	var point struct{ Recording *record.Recording }
	require.NoError(t, json.Unmarshal(data, &point))
	return point.Recording
}

func TestObservingChangesNoResultAndThePathIsAsLongAsTheRun(t *testing.T) {
	t.Parallel()
	const small = "testdata/empty.toml job.nodes=24 job.ranks_per_node=3 "
	for _, arguments := range []string{
		small + "machine.preset=mira workload.kind=aggregation workload.buffer_size=1MiB workload.imbalance=0.5",
		small + "machine.preset=theta workload.kind=aggregation workload.method=mpi-io workload.direction=read",
		small + "machine.preset=theta workload.kind=collective workload.op=alltoall",
		small + "machine.preset=theta workload.kind=profile-reduction workload.method=tree",
		"testdata/empty.toml machine.preset=upmem workload.kind=pim workload.benchmark=hst-l workload.dpus=70 workload.elements=20000 workload.warmup=1",
	} {
		folder := t.TempDir()
		assert.Equal(t, execute(t, "run --json "+arguments), execute(t, "run --json --out "+folder+" "+arguments), arguments)
		assert.InEpsilon(t, runs(t, arguments)[""].seconds(), float64(recordingIn(t, folder).Length)/1e12, 1e-9, arguments)
	}
}

func TestLoadOverTimeIsExact(t *testing.T) {
	t.Parallel()
	// Flows of many sizes keep the last link full from start to end, though each of them speeds up.
	folder := t.TempDir()
	execute(t, "run testdata/empty.toml machine.kind=torus machine.dims=9 machine.wrap=false machine.link_bandwidth=1GB/s workload.kind=flows workload.pattern=incast workload.size=1kB workload.max_size=1MB --out "+folder)
	busiest := recordingIn(t, folder).Busiest[0]
	require.GreaterOrEqual(t, len(busiest.Load), 48)
	for _, percent := range busiest.Load {
		assert.EqualValues(t, 100, percent)
	}
}

func TestATraceIsValidNestedAndCapped(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "trace.json")
	for limit, most := range map[string]int{"4kB": 4000, "1MB": 1e6} {
		execute(t, "run halo-mapping job.mapping=block --ranks 0-3 --trace "+path+" --trace-limit "+limit)
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.LessOrEqual(t, len(data), most)
		var trace struct {
			TraceEvents []struct {
				Ph      string
				Tid     int
				Ts, Dur float64
			}
		}
		require.NoError(t, json.Unmarshal(data, &trace))
		phases, ends := map[string]int{}, map[int]float64{}
		for _, e := range trace.TraceEvents {
			if phases[e.Ph]++; e.Ph == "X" {
				assert.GreaterOrEqual(t, e.Ts+1e-7, ends[e.Tid])
				ends[e.Tid] = e.Ts + e.Dur
			}
		}
		if assert.Len(t, ends, 4); limit == "4kB" {
			assert.Equal(t, 1, phases["i"], "it says where it is cut")
		} else {
			assert.InEpsilon(t, 264, ends[0], 0.001)
			assert.True(t, phases["s"] > 0 && phases["s"] == phases["f"] && phases["C"] > 0 && phases["i"] == 0)
		}
	}
}
