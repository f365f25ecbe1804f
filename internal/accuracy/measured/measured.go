// Package measured holds published figures from real machines, each with the run that stands for it.
//
// In the tables, keys without a dot belong to [workload], and a list of values means the mean of those runs.
// A prediction is FACTOR*METRIC or FACTOR/METRIC, or FACTOR:METRIC for the first run's over the second's. A row is "fitted" if a constant was set from it.
package measured

import (
	"embed"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
)

//go:embed *.csv
var tables embed.FS

// A Tier says how dear a row is to run. Each includes those before it.
type Tier int

// The tiers.
const (
	Quick Tier = iota
	Default
	Full
)

// A Row is one measurement.
type Row struct {
	Group, Experiment string
	// Overrides set up the same run, as KEY=VALUE.
	Overrides []string
	Metric    string
	Unit      string
	// High is above Low where the measurement is a band.
	Low, High float64
	Fitted    bool
	Tier      Tier
	Source    string
	// Contest is the same for rows that differ only in their forced algorithm, and otherwise empty.
	Contest string

	factor         float64
	inverse, ratio bool
}

// Predict converts the runs' values of the metric to what was measured.
func (r Row) Predict(metrics []float64) (mean float64) {
	if r.ratio {
		return r.factor * metrics[0] / metrics[1]
	}
	for _, metric := range metrics {
		if r.inverse {
			metric = 1 / metric
		}
		mean += r.factor * metric / float64(len(metrics))
	}
	return mean
}

// Sources credits the figures, by each row's Source.
var Sources = map[string]string{
	"S1":         "github.com/VIA-Research/uPIMulator at 870d916, tools/upmem_reg_model/data/input.xlsx",
	"S2":         "github.com/Morteza1814/prim-benchmarks at 34bdafb, GEMV/profile",
	"S3":         "github.com/852866031/prim-benchmarks-insight at 91bed18, */profile",
	"S5":         "github.com/amit-choudhari/memclave-prim-benchmarks at e5d2596, prim_results.csv",
	"S7":         "github.com/Loremkang/upmem-sdk-light at 7ca4de5, results",
	"S8":         "github.com/Loremkang/upmem_communication_performance_test at 6ed52e4",
	"alcf":       "github.com/argonne-lcf/user-guides at 0d85cf7, docs/theta/hardware-overview, read from two plots",
	"archer":     "github.com/hpc-uk/archer-benchmarks at f644ea4, synth/HPCC and synth/IMB; single production runs",
	"ompi":       "github.com/naughtont3/ompi-collectives-tuning at 1964709, branch tjn-summit; OSU's mean over ranks",
	"ofi-ucx":    "github.com/ARCHER2-HPC/performance_ofi-ucx at 0ff502e, OSU-MPI; OSU's mean over ranks",
	"alps":       "github.com/boeschf/nccl-benchmark-on-alps-2025 at 897cff4; the best of up to three settings",
	"polaris":    "github.com/argonne-lcf/alcf-nccl-tests at 385be33; the best of up to four settings",
	"perlmutter": "github.com/NERSC/nccl-ofi-plugin at 9f59235, sparticlesteve/podman-nccl-testing and chuhan-ouyang/nccl-tests; the best run",
	"h100":       "github.com/xxrjun/nccl-tests-cluster at 455de4f, which does not describe its network",
	"cray":       "Cray white paper WP-Aries01-1112, Cray XC Series Network",
	"tokio":      "github.com/NERSC/tokio-abcutils at d8594fb, summaries; the median and the best of about 300 daily runs",
	"lockwood":   "glennklockwood.com/benchmarks/ior-results.html, Cori's acceptance test",
	"tapioca":    "sdm.lbl.gov/pdc/tapioca.html, the abstract of Tessier et al., Cluster 2017; it gives no settings, so those of the scenario tapioca-vs-mpi-io are assumed",
	"chen":       "Chen et al., Looking under the hood of the IBM Blue Gene/Q network, SC12; its abstract",
	"kumar":      "Kumar et al., Optimization of MPI collective operations on the IBM Blue Gene/Q supercomputer; its abstract",
}

// Rows returns every measurement.
func Rows() (rows []Row) {
	for _, name := range []string{"upmem.csv", "aries.csv", "blue-gene.csv", "io.csv"} {
		for _, cells := range linesOf(name) {
			rows = append(rows, parseRow(cells))
		}
	}
	for _, cells := range linesOf("collectives.csv") {
		rows = append(rows, parseSeries(cells)...)
	}
	for _, cells := range linesOf("gpus.csv") {
		rows = append(rows, parseOnGPUs(cells)...)
	}
	return rows
}

func linesOf(table string) [][]string {
	return must(csv.NewReader(must(tables.Open(table))).ReadAll())[1:]
}

// must is for the embedded tables, which the tests read.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parseRow(cells []string) Row {
	r := Row{
		Group: cells[0], Experiment: cells[1], Unit: cells[4], Low: must(strconv.ParseFloat(cells[5], 64)), Fitted: cells[7] == "fitted",
		Tier: Tier(slices.Index([]string{"quick", "default", "full"}, cells[8])), Source: cells[9],
	}
	for key := range strings.FieldsSeq(cells[2]) {
		if name, _, _ := strings.Cut(key, "="); !strings.Contains(name, ".") {
			key = "workload." + key
		}
		r.Overrides = append(r.Overrides, key)
	}
	operator := strings.IndexAny(cells[3], "*/:")
	r.ratio = cells[3][operator] == ':'
	r.factor, r.inverse, r.Metric = must(strconv.ParseFloat(cells[3][:operator], 64)), cells[3][operator] == '/', cells[3][operator+1:]
	if r.High = r.Low; cells[6] != "" {
		r.High = must(strconv.ParseFloat(cells[6], 64))
	}
	return r
}
