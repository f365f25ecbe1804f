package validate

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"hpcsim/analysis"
	"hpcsim/internal/accuracy/measured"
	"hpcsim/internal/input/table"
)

func figure(value float64) string {
	if value >= 1000 {
		return analysis.Count(int(math.Round(value)), "")
	}
	return fmt.Sprintf("%.*f", max(0, 2-int(math.Floor(math.Log10(value)))), value)
}

func (c Comparison) measuredText() string {
	if c.High > c.Low {
		return figure(c.Low) + " to " + figure(c.High)
	}
	return figure(c.Low)
}

// WriteTable writes every row, and then each group's error beside its target.
func (r *Report) WriteTable(w io.Writer) error {
	out, summaries := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0), r.Summaries()
	var sources []string
	for _, s := range summaries {
		fmt.Fprintf(out, "%s\n  experiment\tpredicted\tmeasured\tunit\terror\tsource\n", s.Title)
		for _, c := range r.in(s.Group) {
			if !slices.Contains(sources, c.Source) {
				sources = append(sources, c.Source)
			}
			predicted, off, mark := "", "", c.Problem
			if c.Problem == "" {
				predicted, off = figure(c.Predicted), fmt.Sprintf("%+.1f%%", 100*c.Error())
			}
			if c.Fitted {
				mark = strings.TrimSpace("fitted " + mark)
			}
			fmt.Fprintf(out, "  %s\t%s\t%s\t%s\t%s\t%s\n", c.Experiment, predicted, c.measuredText(), c.Unit, off, strings.TrimSpace(fmt.Sprintf("%-9s%s", c.Source, mark)))
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, "Sources")
	for _, source := range sources {
		fmt.Fprintf(out, "  %s\t%s\n", source, measured.Sources[source])
	}
	fmt.Fprintln(out, "\nErrors on the rows that no constant was fitted to. Within a band, the error is 0.\n  group\trows\tmean\tmedian\tworst\twithin 1.5×\twithin 2×\ttarget")
	for _, s := range summaries {
		target := s.Target
		if s.Verdict() != "" && r.unfinished[s.Name] {
			target = s.Verdict() + " on these rows: " + target
		} else if s.Verdict() != "" {
			target = s.Verdict() + ": " + target
		}
		if s.HeldOut == 0 {
			fmt.Fprintf(out, "  %s\t0\t\t\t\t\t\t%s\n", s.Name, target)
		} else {
			fmt.Fprintf(out, "  %s\t%d\t%.1f%%\t%.1f%%\t%.2f×\t%.0f%%\t%.0f%%\t%s\n", s.Name, s.HeldOut, 100*s.Mean, 100*s.Median, s.WorstFactor, 100*s.WithinOneAndHalf, 100*s.WithinTwo, target)
		}
	}
	for _, s := range summaries {
		if s.Contests > 0 {
			fmt.Fprintf(out, "%s: the algorithm predicted to be fastest was within 15%% of the measured fastest in %d of %d cases.\n", s.Name, s.GoodChoices, s.Contests)
		}
	}
	for _, s := range summaries {
		s.writeBenchmarks(out)
	}
	if r.Unrun > 0 {
		fmt.Fprintf(out, "--full adds %d rows that take longer, and may change these figures.\n", r.Unrun)
	}
	return out.Flush()
}

type jsonRow struct {
	Group      string   `json:"group"`
	Experiment string   `json:"experiment"`
	Unit       string   `json:"unit"`
	Predicted  *float64 `json:"predicted,omitempty"`
	Measured   float64  `json:"measured"`
	UpTo       float64  `json:"measured_up_to"`
	Error      *float64 `json:"error,omitempty"`
	Fitted     bool     `json:"fitted"`
	Problem    string   `json:"problem,omitempty"`
	Source     string   `json:"source"`
	Overrides  []string `json:"overrides"`
}

type jsonGroup struct {
	Name             string  `json:"name"`
	Title            string  `json:"title"`
	HeldOut          int     `json:"held_out_rows"`
	Fitted           int     `json:"fitted_rows"`
	Mean             float64 `json:"mean_error"`
	Median           float64 `json:"median_error"`
	WorstFactor      float64 `json:"worst_factor"`
	WithinTwo        float64 `json:"within_factor_2_share"`
	WithinOneAndHalf float64 `json:"within_factor_1_5_share"`
	Contests         int     `json:"algorithm_contests,omitempty"`
	GoodChoices      int     `json:"good_algorithm_choices,omitempty"`
	Target           string  `json:"target,omitempty"`
	Verdict          string  `json:"verdict,omitempty"`

	Benchmarks []BenchmarkError `json:"benchmarks,omitempty"`
}

// WriteJSON writes one object.
func (r *Report) WriteJSON(w io.Writer) error {
	document := struct {
		Format int         `json:"format"`
		Groups []jsonGroup `json:"groups"`
		Rows   []jsonRow   `json:"rows"`
	}{Format: 1}
	for _, s := range r.Summaries() {
		document.Groups = append(document.Groups, jsonGroup{s.Name, s.Title, s.HeldOut, s.Fitted, s.Mean, s.Median, s.WorstFactor, s.WithinTwo, s.WithinOneAndHalf, s.Contests, s.GoodChoices, s.Target, strings.ToLower(s.Verdict()), s.Benchmarks})
	}
	for _, c := range r.Comparisons {
		row := jsonRow{c.Group, c.Experiment, c.Unit, nil, c.Low, c.High, nil, c.Fitted, c.Problem, measured.Sources[c.Source], c.Overrides}
		if c.Problem == "" {
			row.Predicted, row.Error = new(c.Predicted), new(c.Error())
		}
		document.Rows = append(document.Rows, row)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// WriteCSV writes a row for each comparison.
func (r *Report) WriteCSV(w io.Writer) error {
	rows := [][]string{{"group", "experiment", "unit", "predicted", "measured", "measured_up_to", "error", "fitted", "problem", "source"}}
	for _, c := range r.Comparisons {
		predicted, off := "", ""
		if c.Problem == "" {
			predicted, off = table.Number(c.Predicted), table.Number(c.Error())
		}
		rows = append(rows, []string{c.Group, c.Experiment, c.Unit, predicted, table.Number(c.Low), table.Number(c.High), off, strconv.FormatBool(c.Fitted), table.Text(c.Problem), measured.Sources[c.Source]})
	}
	return csv.NewWriter(w).WriteAll(rows)
}
