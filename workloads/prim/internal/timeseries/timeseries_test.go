package timeseries

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"hpcsim/internal/testutil/testrun"
	_ "hpcsim/internal/testutil/testseed"
	"hpcsim/sim"
	"hpcsim/workloads"
	"hpcsim/workloads/prim/internal/harness"
	"hpcsim/workloads/prim/internal/primtest"
)

func run(t *testing.T, format string, args ...any) *workloads.Result {
	t.Helper()
	return testrun.Run(t, primtest.KindOf(Read), primtest.Server, primtest.KeysOf(format, args...)...)
}

func TestOriginalReproducesThePublishedVectors(t *testing.T) {
	for m, want := range map[int]struct{ statistics, dots, distances []int32 }{
		64:  {[]int32{31, 18, 31, 36}, []int32{85344, 87360}, []int32{56, 58, 60, 60, 186}},
		256: {[]int32{62, 36, 62, 72}, []int32{1349503, 1333502}, []int32{232, 244, 256, 268, 636}},
	} {
		o := &Problem{Options: &harness.Options{DPUs: 1, Tasklets: 16, BlockSize: UsualBlockSize, Elements: 65536}, Series: Input{variant: original, Query: counting(0, m)}}
		p := o.NewSearch(o.Layout())
		var dots, means, deviations, distances [2 * Period]int32
		correlate(dots[:], p.view(0, len(dots)), p.query)
		p.fillMeans(0, means[:])
		p.fillDeviations(0, deviations[:])
		for i := range dots {
			distances[i] = p.distance(dots[i], means[i], deviations[i])
		}
		assert.Equal(t, want.statistics, []int32{p.queryMean, p.queryDeviation, means[0], deviations[0]})
		assert.Equal(t, want.dots, dots[:2])
		assert.Equal(t, want.distances, append(distances[:4:4], slices.Max(distances[:])))
		assert.Equal(t, distances[:Period], distances[Period:])
	}
	for m, least := range map[int]int{64: 56, 128: 116, 256: 232, 512: 462} {
		assert.Equal(t, [2]int{least, 0}, primtest.Found(t, run(t, "query_length=%d dpus=3", m)))
		assert.Equal(t, [2]int{0, 0}, primtest.Found(t, run(t, "query_length=%d dpus=3 variant=corrected", m)))
	}
}

func TestPaddingIsShown(t *testing.T) {
	result := run(t, "dpus=60 elements=524288")
	assert.Equal(t, 737280, testrun.Detail[int](t, result, "padded_elements"))
	assert.InDelta(t, 1-524288.0/737280, result.Metrics["padding_share"], 1e-12)
	assert.InEpsilon(t, (737280-256)*256*0.5e-9, result.Metrics["cpu_s"], 1e-12)
}

func TestAQueryFileOfTheWrongLengthIsBlamed(t *testing.T) {
	values := make([]float64, 1000)
	for i := range values {
		values[i] = float64(i % 97)
	}
	keys := primtest.KeysOf("series=%s query=%s query_length=256 variant=original", primtest.WriteValues(t, values), primtest.WriteValues(t, values[:100]))
	_, err := testrun.Prepare(t, primtest.KindOf(Read), primtest.Server, keys...)
	require.ErrorContains(t, err, "whole blocks")
	assert.ErrorContains(t, err, "`workload.query`")
	assert.NotContains(t, err.Error(), "`workload.query_length`")
}

func TestCorrectedFindsAPlantedMatchAtEveryPosition(t *testing.T) {
	const n, m = 100, 7
	random := sim.NewStream(1, "test", 0)
	series := make([]float64, n)
	for i := range series {
		series[i] = float64(random.IntN(2000)-1000) / 100
	}
	path := primtest.WriteValues(t, series)
	for at := range n - m + 1 {
		result := run(t, "series=%s query=%s dpus=3 tasklets=2 block_size=16", path, primtest.WriteValues(t, series[at:at+m]))
		assert.Equal(t, [2]int{0, at}, primtest.Found(t, result))
		assert.Contains(t, result.Notes[0], "the series was multiplied by 100, exactly")
	}
}

func fromFirst(values []float64) []float64 {
	shifted := slices.Clone(values)
	floats.AddConst(-values[0], shifted)
	return shifted
}

// The oracle is the textbook's: 2m(1 − Pearson's correlation), in float64.
func TestCorrectedAgreesWithTheTextbookOnAnyData(t *testing.T) {
	shapes := []func(previous, noise float64, i int) float64{
		func(_, noise float64, _ int) float64 { return noise },
		func(previous, noise float64, _ int) float64 { return previous + noise },
		func(_, noise float64, i int) float64 { return math.Sin(float64(i)/9) + noise/10 },
		func(_, noise float64, _ int) float64 { return math.Round(2 * noise) },
		func(_, noise float64, i int) float64 { return noise * float64(i/150%2) }, // flat stretches
		func(_, noise float64, i int) float64 { return noise + map[int]float64{99: 1e5, 300: -1e9}[i] },
		func(_, noise float64, i int) float64 { return noise * math.Exp(float64(i)/30) },
		func(_, noise float64, i int) float64 { return noise * math.Exp(float64(600-i)/30) },
	}
	rapid.Check(t, func(r *rapid.T) {
		random := sim.NewStream(rapid.Int64().Draw(r, "seed"), "test", 0)
		shape, m := shapes[rapid.IntRange(0, len(shapes)-1).Draw(r, "shape")], rapid.IntRange(20, 140).Draw(r, "m")
		scale := math.Pow10(rapid.IntRange(-9, 9).Draw(r, "exponent"))
		offset := scale * rapid.SampledFrom([]float64{0, -50, 1e7, 1e11}).Draw(r, "offset")
		series, previous := make([]float64, 600), 0.0
		for i := range series {
			previous = shape(previous, random.NormFloat64(), i)
			series[i] = offset + scale*previous
		}
		at, change := rapid.IntRange(450, 600-m).Draw(r, "at"), rapid.IntRange(0, 2).Draw(r, "change")
		query := slices.Clone(series[at : at+m])
		for i, v := range query {
			query[i] = []float64{v, (v-offset)/scale*3 + 7, v + scale*random.NormFloat64()}[change]
		}
		distances := make([]float64, len(series)-m+1)
		for i := range distances {
			if window := series[i : i+m]; slices.Min(window) == slices.Max(window) {
				distances[i] = math.Inf(1)
			} else {
				distances[i] = 2 * float64(m) * (1 - stat.Correlation(fromFirst(window), fromFirst(query), nil))
			}
		}
		result := run(t, "series=%s query=%s dpus=%d tasklets=%d block_size=%d", primtest.WriteValues(t, series), primtest.WriteValues(t, query),
			rapid.IntRange(1, 5).Draw(r, "dpus"), rapid.IntRange(1, 8).Draw(r, "tasklets"), 32<<rapid.IntRange(0, 4).Draw(r, "block"))
		index, tolerance := primtest.Found(t, result)[1], 0.002*float64(m)
		assert.InDelta(r, slices.Min(distances), distances[index], tolerance)
		assert.InDelta(r, distances[index], testrun.Detail[float64](t, result, "min_distance"), tolerance)
		if change < 2 {
			assert.Equal(r, at, index)
		}
	})
}

func TestOriginalSaysWhatItOverlooks(t *testing.T) {
	random := sim.NewStream(2, "test", 0)
	series := make([]float64, 256)
	for i := range series {
		series[i] = float64(random.IntN(200) - 100)
	}
	keys := fmt.Sprintf("series=%s query=%s dpus=2 tasklets=2 block_size=32", primtest.WriteValues(t, series), primtest.WriteValues(t, series[120:152]))
	assert.Equal(t, 120, primtest.Found(t, run(t, "%s", keys))[1])
	result := run(t, "%s variant=original", keys)
	assert.NotEqual(t, 120, primtest.Found(t, result)[1])
	assert.Regexp(t, `better match among them: -?\d+ at 120`, result.Notes[0])
}

func TestCorrelateIsTheSumOfProducts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dots, query := rapid.SliceOfN(rapid.Int32(), 0, 100).Draw(t, "dots"), rapid.SliceOfN(rapid.Int32(), 1, 20).Draw(t, "query")
		series := rapid.SliceOfN(rapid.Int32(), 120, 120).Draw(t, "series")
		want, portable := slices.Clone(dots), slices.Clone(dots)
		for j := range want {
			for a := range query {
				want[j] += series[j+a] * query[a]
			}
		}
		correlate(dots, series, query)
		correlatePortably(portable, series, query)
		assert.Equal(t, want, dots)
		assert.Equal(t, want, portable)
	})
}

func TestLogHasThePublishedFormat(t *testing.T) {
	result := run(t, "dpus=65 query_length=64 with_alloc=true with_free=true warmup=1 repetitions=2")
	var log strings.Builder
	require.NoError(t, result.Files[0].Write(&log))
	const want = "[::] TS UPMEM | n_dpus=65 n_ranks=2 n_tasklets=16 e_type=int32_t block_size_B=256 n_elements=66560 b_with_alloc_overhead=1 b_with_load_overhead=1 b_with_free_overhead=1 " +
		"| latency_alloc_us=F latency_load_us=F latency_write_us=F latency_kernel_us=F latency_read_us=F latency_free_us=F latency_cpu_us=F  " +
		"throughput_cpu_MBps=F throughput_upmem_kernel_MBps=F throughput_upmem_total_MBps=F throughput_upmem_wxr_MBps=F throughput_upmem_lwxr_MBps=F throughput_upmem_alwxr_MBps=F " +
		"throughput_cpu_MOpps=F throughput_upmem_kernel_MOpps=F throughput_upmem_total_MOpps=F throughput_upmem_wxr_MOpps=F throughput_upmem_lwxr_MOpps=F throughput_upmem_alwxr_MOpps=F\n"
	assert.Equal(t, want+want, regexp.MustCompile(`\d+\.\d{6}\b`).ReplaceAllString(log.String(), "F"))
	m := result.Metrics
	assert.Contains(t, log.String(), fmt.Sprintf("latency_alloc_us=73000.000000 latency_load_us=%f", 1e6*m["load_s"]))
	assert.Contains(t, log.String(), fmt.Sprintf("total_MBps=%f throughput_upmem_wxr_MBps=%f", 4*66560e-6/m["time_s"], 4*66560e-6/(m["write_s"]+m["kernel_s"]+m["read_s"])))
	assert.InEpsilon(t, 3*m["time_s"], m["whole_program_s"], 1e-9)
}

func TestSwitchesChooseWhatIsTimed(t *testing.T) {
	for keys, want := range map[string][3]bool{
		"": {}, "with_load=true": {false, true, false}, "with_alloc=true": {true, true, false}, "with_free=true": {}, "with_alloc=true with_free=true": {true, true, true},
	} {
		m := run(t, "dpus=1 elements=4096 %s", keys).Metrics
		assert.Equal(t, want, [3]bool{m["alloc_s"] > 0, m["load_s"] > 0, m["free_s"] > 0}, keys)
	}
}
