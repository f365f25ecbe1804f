// Package analysis turns the results of runs into what people and programs
// read: a table that ranks and explains them, JSON, tidy CSV, Markdown, and a report with plots.
package analysis

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strconv"

	"hpcsim/internal/chart"
	"hpcsim/internal/input/table"
	"hpcsim/internal/record"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A Study is the outcomes of a scenario's points, in the order of its sweep.
type Study struct {
	door[privateStudy]
	Name string
	// Scenario is its text, with the overrides applied.
	Scenario string
	Outcomes []Outcome
	section  *chart.Section
}

// An Outcome is a run that has ended. If it failed, it has an Error and no Result.
type Outcome struct {
	workloads.Run
	Error   string
	Kind    workloads.Kind
	Machine string
	// Validation says in a line how well the machine has been checked against a real one.
	Validation   string
	Expectations []Expectation
	// Recording is nil unless the run was observed.
	//
	// Deprecated: only hpcsim's own commands can record a run. Read the output of `hpcsim explain --json`.
	Recording *record.Recording
}

func (o Outcome) status() string {
	if o.Result == nil {
		return "failed"
	}
	return "ok"
}

func (o Outcome) verified() bool { return o.Result != nil && o.Check != "" }

// Failures returns the number of runs that failed.
func (s *Study) Failures() (count int) {
	for _, o := range s.Outcomes {
		if o.Result == nil {
			count++
		}
	}
	return count
}

const jsonFormat = 1

type jsonStudy struct {
	Format  int           `json:"format"`
	Name    string        `json:"name"`
	Runs    []jsonRun     `json:"runs"`
	Summary []jsonSetting `json:"summary,omitempty"`

	UnequalDefaults []unequalDefault `json:"unequal_defaults,omitempty"`
}

type jsonRun struct {
	Params     map[string]settings.Value  `json:"params"`
	Status     string                     `json:"status"`
	Error      string                     `json:"error,omitempty"`
	Verified   bool                       `json:"verified"`
	Check      string                     `json:"check,omitempty"`
	Metrics    map[string]float64         `json:"metrics"`
	Details    map[string]json.RawMessage `json:"details"`
	Notes      []string                   `json:"notes,omitempty"`
	Validation string                     `json:"validation,omitempty"`
	Expect     []jsonExpectation          `json:"expect,omitempty"`
}

type jsonExpectation struct {
	Expectation
	Met bool `json:"met"`
}

// WriteJSON writes one object, the same bytes for the same results.
func (s *Study) WriteJSON(w io.Writer) error {
	document := jsonStudy{Format: jsonFormat, Name: s.Name, Summary: s.summary()}
	all := s.settings()
	document.UnequalDefaults = unequalDefaults(all, compare(all))
	for _, o := range s.Outcomes {
		run := jsonRun{
			Status: o.status(), Error: o.Error, Verified: o.verified(),
			Params: map[string]settings.Value{}, Metrics: map[string]float64{}, Details: map[string]json.RawMessage{},
		}
		for _, p := range o.Params {
			run.Params[p.Key] = p.Value
		}
		if o.Result != nil {
			run.Check, run.Notes, run.Validation = o.Check, o.Notes, o.Validation
			for _, e := range o.Expectations {
				run.Expect = append(run.Expect, jsonExpectation{e, e.MetBy(o.Result)})
			}
			maps.Copy(run.Metrics, o.Metrics)
			maps.Copy(run.Details, o.Details)
		}
		document.Runs = append(document.Runs, run)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// WriteCSV writes a row for each run, with a column for each swept key, each metric and each detail that is text.
// A swept key with quantities, such as 12 MiB, has a second column in base units.
func (s *Study) WriteCSV(w io.Writer) error {
	metrics, details := s.columnNames()
	params := s.paramColumns()
	header := append([]string{"run_id"}, params.header(s.Outcomes[0].Params)...)
	rows := [][]string{slices.Concat(header, []string{"status", "verified"}, metrics, details, []string{"error"})}
	for id, o := range s.Outcomes {
		row, result := append([]string{strconv.Itoa(id)}, params.row(o.Params)...), o.Result
		if row = append(row, o.status(), strconv.FormatBool(o.verified())); result == nil {
			result = new(workloads.Result)
		}
		for _, name := range metrics {
			cell := ""
			if value, ok := result.Metrics[name]; ok {
				cell = table.Number(value)
			}
			row = append(row, cell)
		}
		for _, name := range details {
			text, _ := workloads.Detail[string](result, name)
			row = append(row, table.Text(text))
		}
		rows = append(rows, append(row, table.Text(o.Error)))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// columnNames returns the metrics, the time first, and the details that are text.
func (s *Study) columnNames() (metrics, details []string) {
	metricSet, detailSet := map[string]bool{}, map[string]bool{}
	for _, o := range s.Outcomes {
		if o.Result == nil {
			continue
		}
		for name := range o.Metrics {
			metricSet[name] = true
		}
		for name, value := range o.Details {
			if len(value) > 0 && value[0] == '"' {
				detailSet[name] = true
			}
		}
	}
	delete(metricSet, "time_s")
	return append([]string{"time_s"}, slices.Sorted(maps.Keys(metricSet))...), slices.Sorted(maps.Keys(detailSet))
}
