package analysis

import (
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"

	"hpcsim/internal/input/table"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A jsonSetting is the runs of a setting over its seeds.
type jsonSetting struct {
	Params  map[string]settings.Value `json:"params"`
	Runs    int                       `json:"runs"`
	Metrics map[string]spread         `json:"metrics"`
}

func (s *Study) summary() (summary []jsonSetting) {
	if !s.hasSeeds() {
		return nil
	}
	for _, one := range s.settings() {
		entry := jsonSetting{map[string]settings.Value{}, len(one.seeds), one.spreads}
		for _, p := range one.Params {
			entry.Params[p.Key] = p.Value
		}
		summary = append(summary, entry)
	}
	return summary
}

// Tables returns results.csv and results.md, and for a study of several seeds summary.csv, with a row for each setting and metric.
func (s *Study) Tables() []workloads.File {
	files := []workloads.File{{Name: "results.csv", Write: s.WriteCSV}, {Name: "results.md", Write: s.WriteMarkdown}}
	if s.hasSeeds() {
		files = append(files, workloads.File{Name: "summary.csv", Write: s.writeSummary})
	}
	return files
}

func (s *Study) writeSummary(w io.Writer) error {
	columns := s.paramColumns()
	header := columns.header(slices.DeleteFunc(slices.Clone(s.Outcomes[0].Params), isSeed))
	rows := [][]string{append(header, "metric", "runs", "mean", "stddev", "ci95", "min", "max")}
	for _, one := range s.settings() {
		params := columns.row(one.Params)
		for _, metric := range slices.Sorted(maps.Keys(one.spreads)) {
			row, v := append(slices.Clone(params), table.Text(metric), strconv.Itoa(len(one.seeds))), one.spreads[metric]
			for _, number := range []float64{v.Mean, v.Deviation, v.Margin, v.Min, v.Max} {
				row = append(row, table.Number(number))
			}
			if len(one.seeds) == 1 {
				row[len(row)-4], row[len(row)-3] = "", ""
			}
			rows = append(rows, row)
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}
