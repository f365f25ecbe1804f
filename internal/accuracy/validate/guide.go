package validate

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"hpcsim/internal/accuracy/measured"
	"hpcsim/internal/accuracy/validate/guidekernels"
)

const guideGroup = "dpu-guide-kernels"

func override(row measured.Row, key string) string {
	for _, text := range row.Overrides {
		if value, found := strings.CutPrefix(text, "workload."+key+"="); found {
			return value
		}
	}
	return ""
}

// Rows returns every measurement, and those of the built-in kernels once more for kernels that are written as the guide teaches.
func Rows() []measured.Row {
	// Such a kernel is simulated operation by operation, so a row's tier goes by the milliseconds that its DPUs run in all.
	mostWork := []float64{measured.Quick: 120, measured.Default: 170, measured.Full: 6000}
	rows := measured.Rows()
	for _, row := range rows {
		dpus, _ := strconv.ParseFloat(override(row, "dpus"), 64)
		tier := slices.IndexFunc(mostWork, func(most float64) bool { return row.Low*dpus <= most })
		if row.Group != "dpu-kernels" || tier < 0 || !slices.Contains(guidekernels.Names(), override(row, "benchmark")) {
			continue
		} else if override(row, "tasklets") != "16" || dpus > 1 && dpus < 60 {
			tier = int(measured.Full)
		} else if row.Fitted || override(row, "benchmark") == "gemv" && dpus > 1 {
			tier = max(tier, int(measured.Default))
		}
		row.Group, row.Tier, row.Overrides = guideGroup, max(row.Tier, measured.Tier(tier)), slices.Clone(row.Overrides)
		row.Overrides[slices.Index(row.Overrides, "workload.kind=pim")] = "workload.kind=" + guidekernels.KindName
		rows = append(rows, row)
	}
	return rows
}

// A BenchmarkError sums up all the rows of one benchmark. It includes the fitted ones, to which only the launch and the DMA engine were fitted.
type BenchmarkError struct {
	Name string `json:"name"`
	Rows int    `json:"rows"`
	// Mean and Worst are without signs, and Bias is the mean with them.
	Mean  float64 `json:"mean_error"`
	Bias  float64 `json:"mean_signed_error"`
	Worst float64 `json:"worst_error"`
}

func errorsByBenchmark(comparisons []Comparison) (all []BenchmarkError) {
	for _, name := range guidekernels.Names() {
		b := BenchmarkError{Name: name}
		for _, c := range comparisons {
			if c.Group == guideGroup && c.Problem == "" && override(c.Row, "benchmark") == name {
				b.Rows, b.Mean, b.Bias, b.Worst = b.Rows+1, b.Mean+math.Abs(c.Error()), b.Bias+c.Error(), max(b.Worst, math.Abs(c.Error()))
			}
		}
		if b.Rows > 0 {
			b.Mean, b.Bias = b.Mean/float64(b.Rows), b.Bias/float64(b.Rows)
			all = append(all, b)
		}
	}
	return all
}

func everyBenchmarkIsWithin(mean float64) func(Summary) bool {
	return func(s Summary) bool {
		return !slices.ContainsFunc(s.Benchmarks, func(b BenchmarkError) bool { return b.Mean >= mean })
	}
}

func (s Summary) writeBenchmarks(out io.Writer) {
	if s.Benchmarks != nil {
		fmt.Fprintf(out, "\n%s, on all rows of each benchmark\n  benchmark\trows\tmean\twith its sign\tworst\n", s.Name)
	}
	for _, b := range s.Benchmarks {
		fmt.Fprintf(out, "  %s\t%d\t%.1f%%\t%+.1f%%\t%.1f%%\n", b.Name, b.Rows, 100*b.Mean, 100*b.Bias, 100*b.Worst)
	}
}
