package analysis_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hpcsim/analysis"
	_ "hpcsim/internal/testutil/testseed"
	"hpcsim/workloads"
)

var sized = workloads.Kind{Work: []string{"work"}, WorkKeys: []string{"size", "pattern", "with_alloc"}, Phases: []string{"serial_s", "parallel_s"}}

func written(t require.TestingT, write func(io.Writer) error) string {
	var out strings.Builder
	require.NoError(t, write(&out))
	return out.String()
}

// opening returns the paragraphs before the table, which cost no drawing.
func opening(t require.TestingT, s *analysis.Study) []string {
	text, _, _ := strings.Cut(strings.ReplaceAll(written(t, s.WriteMarkdown), `\`, ""), "\n\n|")
	return strings.Split(text, "\n\n")[1:]
}

func TestEachKindOfSweepHasItsOwnHeadline(t *testing.T) {
	for want, table := range map[string][]string{
		"From nodes = 1 to 8, the time falls from 8 s to 2 s. That is a speed-up of 4, and an efficiency of 50%.": {"job.nodes | time_s", "8, 2", "1, 8", "2, 5"},
		"From nodes = 1 to 8, the time stays at 1 s, for 8 times the work. That is an efficiency of 100%.":        {"job.nodes | time_s work", "1, 1, 10", "8, 1, 80"},
		"From nodes = 1 to 4, the time falls from 8 s to 4 s. That is a speed-up of 2, and an efficiency of 50%. It is least, 3 s, at nodes = 2.": {
			"job.nodes | time_s", "1, 8", "2, 3", "4, 4",
		},
		"From size = 2 MiB to 12 MiB, the time rises from 1 s to 6 s.":                          {"workload.size | time_s", "12 MiB, 6", "2 MiB, 1"},
		"The settings do different work, yet both take 1 s.":                                    {"workload.pattern | time_s", "a, 1", "b, 1"},
		"The settings do different work. “b” takes 1 s, and “a” 3.0 times as long.":             {"workload.pattern | time_s", "a, 3", "b, 1"},
		"No setting wins: all 3 take 1 s.":                                                      {"workload.way | time_s", "a, 1", "b, 1", "c, 1.00001"},
		"No setting wins: both take between 1 s and 1.005 s.":                                   {"workload.way | time_s", "a, 1", "b, 1.005"},
		"“a” is fastest, at 1 s. “b” and “c” both take 2.0 times as long.":                      {"workload.way | time_s", "a, 1", "b, 1.995", "c, 2"},
		"“a” and “b” tie for fastest, at 1 s. “c” takes 1,235 times as long.":                   {"workload.way | time_s", "a, 1", "b, 1", "c, 1234.6"},
		"For with_alloc = false, “a” is fastest, at 1 s. “b” takes 50.0% longer.":               {"workload.with_alloc workload.way | time_s", "false, a, 1", "false, b, 1.5", "true, a, 2", "true, b, 3"},
		"“a.way = x, b.way = x” is fastest, at 1 s. “a.way = y, b.way = y” takes 50.0% longer.": {"a.way b.way | time_s", "x, x, 1", "y, y, 1.5"},
		"“pipeline = 2, order = pipeline, taper = 1” is fastest, at 1 s. “pipeline = 4, order = data, taper = 2” takes 50.0% longer.": {
			"a.pipeline a.order a.taper | time_s", "2, pipeline, 1, 1", "4, data, 2, 1.5",
		},
		"From fault.1.speed = 1 to 0.5, the time rises from 1 s to 3 s. Against the best case, the worst takes 3.0 times as long.": {"fault.1.speed | time_s", "1, 1", "0.5, 3"},
	} {
		assert.Equal(t, want, opening(t, studyOf(t, sized, table[0], table[1:]...))[0])
	}
}

func TestManyComparisonsAreSummedUp(t *testing.T) {
	for slower, want := range map[int]string{1: "No setting wins: they tie in all 5 comparisons.", 2: "“a” is fastest in all 5 comparisons."} {
		var rows []string
		for nodes := 1; nodes <= 5; nodes++ {
			rows = append(rows, fmt.Sprint(nodes, ", a, 1"), fmt.Sprint(nodes, ", b, ", slower))
		}
		assert.Equal(t, want, opening(t, studyOf(t, sized, "job.nodes workload.way | time_s", rows...))[0])
	}
}

func TestNoHeadlineSaysNonsenseWhateverTheTimes(t *testing.T) {
	keys := []string{"job.nodes", "workload.size", "workload.way", "fault.1.count", "workload.tasklets", "seed"}
	rapid.Check(t, func(r *rapid.T) {
		pair := rapid.SliceOfNDistinct(rapid.SampledFrom(keys), 2, 2, rapid.ID).Draw(r, "keys")
		var rows []string
		for a := range rapid.IntRange(1, 5).Draw(r, "first") {
			for b := range rapid.IntRange(1, 3).Draw(r, "second") {
				rows = append(rows, fmt.Sprintf("%d, %d, %g, 1", a, b, rapid.SampledFrom([]float64{0, 1, 1.000001, 1.005, 2, 500}).Draw(r, "time")))
			}
		}
		text := strings.Join(opening(r, studyOf(t, sized, strings.Join(pair, " ")+" | time_s parallel_s", rows...)), "\n")
		require.NotRegexp(r, `NaN|Inf|%!|“”|[^\d.]0\.0% longer|from 1 s to 1 s|between 1 s and 1 s|not ranked|For ,|(?m:^[a-z])`, text)
	})
}

func TestTheReasonOfAScalingStudyIsWhatGrows(t *testing.T) {
	study := studyOf(t, sized, "job.nodes | time_s serial_s parallel_s limit", "1, 10, 1, 9, parallel compute", "9, 2, 1, 1, serial compute")
	assert.Equal(t, "The limit moves from parallel compute at nodes = 1 to serial compute at nodes = 9; the serial phase grows from 10% of the time to 50%.", study.Reason())
	// A message takes 10 µs, and 1 µs more for each kB.
	study = studyOf(t, sized, "workload.size | time_s data_bytes", "0 B, 10e-6, 0", "1 kB, 11e-6, 1000", "1 MB, 1010e-6, 1e6")
	assert.Regexp(t, "^At size = 0 B nearly all of the 10 µs is latency .* move at 1 GB/s.$", study.Reason())
}

func TestTheReasonStandsOnceAndBesideTheFinding(t *testing.T) {
	kind := workloads.Kind{Explain: func([]workloads.Run) []string { return []string{"Locks cost it."} }}
	study := studyOf(t, kind, "workload.way | time_s", "a, 1", "b, 2")
	files := study.Report()
	report := written(t, files[len(files)-1].Write)
	assert.Regexp(t, `<section id="finding"><p>“a” is fastest[^<]*</p><p id="reason"><b>The reason:</b> Locks cost it.</p>`, report)
	assert.Contains(t, opening(t, study), "Locks cost it.")
	for _, text := range []string{report, written(t, study.WriteMarkdown), written(t, study.WriteTable)} {
		assert.Equal(t, 1, strings.Count(text, "Locks cost it."))
	}
}

func TestSweptQuantitiesHaveAColumnInBaseUnits(t *testing.T) {
	study := studyOf(t, sized, "a.size a.gap a.rate a.clock a.count a.way seed | time_s",
		"auto, 0, unlimited, 350 MHz, 1_000, 4x4, 1, 1", "12 MiB, 1.5 us, 8 Gb/s, 1 GHz, 2, b, 1, 1", "512, 2 ms, 1 kB/s, 1 GHz, 3, c, 1, 1")
	const keys = "a.size,a.size_bytes,a.gap,a.gap_s,a.rate,a.rate_Bps,a.clock,a.clock_Hz,a.count,a.way,"
	assert.Equal(t, "run_id,"+keys+`seed,status,verified,time_s,error
0,auto,,0,0,unlimited,inf,350 MHz,350000000,1_000,4x4,1,ok,false,1,
1,12 MiB,12582912,1.5 us,0.0000015,8 Gb/s,1000000000,1 GHz,1000000000,2,b,1,ok,false,1,
2,512,512,2 ms,0.002,1 kB/s,1000,1 GHz,1000000000,3,c,1,ok,false,1,
`, written(t, study.WriteCSV))
	assert.Regexp(t, "(?s)^"+keys+"metric,.*\n12 MiB,12582912,", written(t, study.Tables()[2].Write))
}
