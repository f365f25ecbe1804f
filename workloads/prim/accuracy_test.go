package prim

import (
	"flag"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"hpcsim/internal/measured"
	"hpcsim/internal/testrun"
)

var allRows = flag.Bool("all", false, "compare with every measurement, which takes many minutes")

func TestKernelTimesAgreeWithRealServers(t *testing.T) {
	const largestQuick = 1 << 24
	errors := map[string][]float64{}
	for _, k := range measured.Kernels() {
		point, err := testrun.Prepare(t, Kind(), upmem, k.Overrides...)
		require.NoError(t, err)
		o := point.Workload.(*options)
		if quick := k.Set == "S1" || k.Benchmark == "ts" || k.Set == "S2" && o.elements <= largestQuick; !quick && !*allRows {
			continue
		}
		result, err := o.Run(t.Context(), point.Platform)
		require.NoError(t, err, k)
		off := result.Metrics["kernel_s"]/k.Seconds - 1
		t.Logf("%s %v: %+.1f%%", k.Set, k.Overrides, 100*off)
		for _, group := range []string{k.Set, k.Set + " " + k.Benchmark} {
			errors[group] = append(errors[group], math.Abs(off))
		}
		if k.Benchmark == "ts" {
			assert.Less(t, math.Abs(off), 0.02, k)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(errors)) {
		t.Logf("%-12s %3d points, mean error %.1f%%, worst %.1f%%", group, len(errors[group]), 100*stat.Mean(errors[group], nil), 100*slices.Max(errors[group]))
	}
	assert.Len(t, errors["S1"], 131)
	assert.Less(t, stat.Mean(errors["S1"], nil), 0.05)
	assert.Less(t, stat.Mean(errors["S2"], nil), 0.03)
}

const upmem = `machine.preset = "upmem"`
