// Package measured holds published figures from real machines, with their credit in each file.
package measured

import (
	_ "embed"
	"encoding/csv"
	"strconv"
	"strings"
)

//go:embed upmem-kernels.csv
var upmemKernels string

// A Kernel is the time of a PrIM benchmark's launches on a real server.
type Kernel struct {
	Set, Benchmark string
	// Overrides set up the same run, as KEY=VALUE.
	Overrides []string
	Seconds   float64
}

// Kernels returns the measurements of the sets S1, S2, S3 and S5.
func Kernels() (kernels []Kernel) {
	reader := csv.NewReader(strings.NewReader(upmemKernels))
	reader.Comment = '#'
	rows, err := reader.ReadAll()
	if err != nil {
		panic(err) // the file is embedded, and tests read it
	}
	for _, row := range rows[1:] {
		k := Kernel{Set: row[0], Benchmark: row[1], Overrides: []string{"workload.benchmark=" + row[1]}}
		for key := range strings.FieldsSeq(row[2]) {
			k.Overrides = append(k.Overrides, "workload."+key)
		}
		milliseconds, _ := strconv.ParseFloat(row[3], 64)
		k.Seconds = milliseconds / 1000
		kernels = append(kernels, k)
	}
	return kernels
}
