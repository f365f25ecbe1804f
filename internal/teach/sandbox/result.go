package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"hpcsim/analysis"
	"hpcsim/internal/base/private"
	"hpcsim/internal/record"
	"hpcsim/internal/scenario"
)

// A Result is what a page shows of a study.
type Result struct {
	*analysis.Digest
	Reason string `json:"reason"`
	// NarrowFigures has the SVG of each figure at the width of a phone, by its name.
	NarrowFigures map[string]string `json:"narrow_figures"`
	Notes         []string          `json:"notes"`
	// Swept has the headings that the table may give to swept keys.
	Swept []string `json:"swept"`
	// Runs names each point of the sweep, and Unfinished lists those that a limit stopped or kept from starting.
	Runs       []string `json:"runs"`
	Unfinished []int    `json:"unfinished,omitempty"`
	CSV        string   `json:"csv"`
	Scenario   string   `json:"scenario"`
	Loads      *Loads   `json:"loads,omitempty"`
	// Maps are those that do not change with time, such as a tree's.
	Maps []record.Map `json:"maps,omitempty"`
}

// Loads is the machine of one run, with the load of its links in each interval.
type Loads struct {
	record.Map
	Length int64 `json:"length_ps"`
	Step   int64 `json:"step_ps"`
}

// resultOf tells of the runs that finished, which are the first. The CSV has a row for the others too.
func resultOf(plan *scenario.Plan, s *analysis.Study, finished int) *Result {
	var csv strings.Builder
	_ = s.WriteCSV(&csv) // a Builder takes everything
	told := &analysis.Study{Name: s.Name, Outcomes: s.Outcomes[:finished]}
	result := &Result{Digest: told.Digest(), Reason: told.Reason(), NarrowFigures: map[string]string{}, Notes: plan.Notes, CSV: csv.String(), Scenario: plan.Resolved()}
	for _, figure := range result.Figures {
		result.NarrowFigures[figure.Name] = private.Of(figure).NarrowSVG()
	}
	result.Swept = []string{}
	for _, p := range s.Outcomes[0].Params {
		result.Swept = append(result.Swept, p.Name(), p.Key)
	}
	for i, o := range s.Outcomes {
		var params []string
		for _, p := range o.Params {
			params = append(params, p.Name()+" = "+p.Value.String())
		}
		if result.Runs = append(result.Runs, strings.Join(params, ", ")); i >= finished {
			result.Unfinished = append(result.Unfinished, i)
		}
	}
	if result.Unfinished != nil {
		warning := fmt.Sprintf("Only %d of the %d runs finished, and this result leaves out the others.", finished, len(s.Outcomes))
		result.Findings = slices.Insert(result.Findings, 0, warning)
	}
	if r := s.Outcomes[0].Recording; r != nil {
		for _, m := range r.Maps {
			if m.Name != "machine" || m.IsIdle() {
				result.Maps = append(result.Maps, m)
			} else {
				result.Loads = &Loads{m, r.Length, r.Step}
			}
		}
	}
	return result
}
