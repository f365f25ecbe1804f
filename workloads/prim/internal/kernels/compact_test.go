package kernels

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hpcsim/internal/testutil/testrun"
	_ "hpcsim/internal/testutil/testseed"
	"hpcsim/sim/settings"
	"hpcsim/workloads/prim/internal/harness"
	"hpcsim/workloads/prim/internal/primtest"
)

// PrIM's inputs are too regular to test SEL and UNI well, so these have runs of random lengths.
func TestCompactionsAreVerifiedOnIrregularInput(t *testing.T) {
	for name, benchmark := range map[string]func(*harness.Options, func(int) int64) harness.Benchmark{"sel": selection, "uni": unique} {
		t.Run(name, rapid.MakeCheck(func(r *rapid.T) {
			draw := func(name string, low, high int) int { return rapid.IntRange(low, high).Draw(r, name) }
			runs, spread := harness.Noise(draw("seed", 1, 99)), uint32(draw("spread", 1, 400))
			input := func(i int) int64 { return int64(runs.Below(4, i/int(1+runs.Below(spread, i/512)))) - 1 }
			kind := primtest.KindOf(func(_ *settings.Table, o *harness.Options) harness.Benchmark { return benchmark(o, input) })
			point, err := testrun.Prepare(t, kind, primtest.Server, primtest.KeysOf("dpus=%d tasklets=%d block_size=%d elements=%d repetitions=%d",
				draw("dpus", 1, 5), draw("tasklets", 1, 24), 8<<draw("block", 0, 5), draw("elements", 1, 3000), draw("repetitions", 1, 2))...)
			require.NoError(r, err)
			_, err = point.Workload.Run(t.Context(), point.Platform)
			require.NoError(r, err)
		}))
	}
}
