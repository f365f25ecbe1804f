package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/sim"
)

type calibration struct {
	Keys    []struct{ Key, Value, Undetermined string }
	HeldOut struct {
		Rows   int
		Median float64 `json:"median_error"`
	} `json:"held_out"`
}

// calibrated fits a bare ring to ping-pongs that follow a formula, with 3% of noise.
func calibrated(t *testing.T, sizes []int, keys string) (c calibration) {
	t.Chdir(t.TempDir())
	random, table := rand.New(rand.NewPCG(1, 2)), "size,workload.pair,time_us\n"
	for _, size := range sizes {
		for _, hops := range []int{1, 3, 8} {
			microseconds := 2 + 0.25*float64(hops) + float64(size)/5000
			table += fmt.Sprintf("%d,\"[0,%d]\",%f\n", size, hops, microseconds*math.Exp(0.03*random.NormFloat64()))
		}
	}
	require.NoError(t, os.WriteFile("times.csv", []byte(table), 0o666))
	const start = " machine.kind=torus machine.dims=16 job.nodes=16 machine.link_bandwidth=50GB/s machine.hop_latency=20ns machine.send_overhead=10us"
	require.NoError(t, json.Unmarshal([]byte(execute(t, "calibrate times.csv --json --fit "+keys+start)), &c))
	return c
}

func TestCalibrationRecoversKnownConstants(t *testing.T) {
	c := calibrated(t, []int{8, 64, 512, 4096, 32768, 262144, 1 << 21, 1 << 24}, "link_bandwidth,hop_latency,send_overhead")
	rate, _ := sim.ParseRate(c.Keys[0].Value)
	hop, _ := sim.ParseTime(c.Keys[1].Value)
	overhead, _ := sim.ParseTime(c.Keys[2].Value)
	assert.InEpsilon(t, 5e9, float64(rate), 0.04)
	assert.InEpsilon(t, 0.25e-6, hop.Seconds(), 0.12)
	assert.InEpsilon(t, 2e-6, overhead.Seconds(), 0.06)
	assert.Equal(t, 6, c.HeldOut.Rows)
	assert.Less(t, c.HeldOut.Median, 0.05)

	predicted := runs(t, "pingpong machine.preset=calibrated.toml job.nodes=16 workload.size=5MB")[""]
	assert.InEpsilon(t, 1e-3, predicted.seconds(), 0.04, "a scenario can use the file")
}

func TestCalibrationSaysWhatTheDataCannotDetermine(t *testing.T) {
	reasons := ""
	for _, key := range calibrated(t, []int{1, 2, 4, 8}, "link_bandwidth,hop_latency,send_overhead,receive_overhead,reduce_bandwidth").Keys {
		reasons += strings.TrimPrefix(key.Key, "machine.") + ": " + key.Undetermined + "\n"
	}
	assert.Contains(t, reasons, "reduce_bandwidth: it has no effect")
	assert.Regexp(t, "link_bandwidth: it", reasons)
	assert.Regexp(t, "(send|receive)_overhead: it", reasons)
	assert.Contains(t, reasons, "hop_latency: \n")
}
