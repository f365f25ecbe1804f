package analysis

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// WriteTable writes the study for a person: the runs, ranked where they did the
// same work, and below them why, what was verified, and what failed.
func (s *Study) WriteTable(w io.Writer) error {
	lines := slices.Concat([]string{settings.Printable(s.Name)}, s.machine(), s.warnings())
	if all := s.settings(); len(all) > 0 {
		comparisons := compare(all)
		if lines = append(lines, "", render(comparisons), ""); s.hasSeeds() && isRanked(comparisons) || len(all) > 1 && allAtLoad(all) {
			lines = append(lines, s.findings(all, comparisons)...)
		} else {
			lines = append(lines, defaultLines(all, comparisons, true)...)
		}
		footnotes := s.footnotes(all, comparisons)
		if len(all) > 1 { // the table of one run names its limit
			lines = append(lines, without(reasons(all, comparisons), footnotes)...)
		}
		lines = append(lines, footnotes...)
	}
	lines = append(lines, s.failures()...)
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
	return err
}

// warnings stand above the results, since they say that those are not what they seem.
func (s *Study) warnings() []string {
	return s.distinct(func(o Outcome) []string {
		if warning, ok := workloads.Detail[string](o.Result, "warning"); ok {
			return []string{"Warning: " + warning + "."}
		}
		return nil
	})
}

// distinct collects texts from the runs that succeeded, each once.
func (s *Study) distinct(texts func(Outcome) []string) (all []string) {
	seen := map[string]bool{"": true}
	for _, o := range s.Outcomes {
		if o.Result == nil {
			continue
		}
		for _, t := range texts(o) {
			if !seen[t] {
				seen[t], all = true, append(all, settings.Printable(t))
			}
		}
	}
	return all
}

type column struct {
	header  string
	cells   []string
	values  []float64 // of a metric
	numeric bool
}

func render(comparisons []comparison) string {
	columns := buildColumns(comparisons)
	writer := table.NewWriter()
	style := table.StyleLight
	style.Format.Header, style.Options = text.FormatDefault, table.Options{SeparateHeader: true}
	writer.SetStyle(style)
	writer.SuppressTrailingSpaces()

	var header table.Row
	var configs []table.ColumnConfig
	for i, c := range columns {
		if header = append(header, c.header); c.numeric {
			configs = append(configs, table.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
	}
	writer.AppendHeader(header)
	writer.SetColumnConfigs(configs)
	index, ranked := 0, isRanked(comparisons)
	for _, c := range comparisons {
		for range c.settings {
			row := make(table.Row, len(columns))
			for i := range columns {
				row[i] = settings.Printable(columns[i].cells[index])
			}
			writer.AppendRow(row)
			index++
		}
		if ranked {
			writer.AppendSeparator()
		}
	}
	return writer.Render()
}

func isRanked(comparisons []comparison) bool {
	return slices.ContainsFunc(comparisons, func(c comparison) bool { return len(c.settings) > 1 })
}

// besideOthers are the columns of any workload that runs beside other jobs.
var besideOthers = []workloads.Column{{Header: "alone", Name: "alone_s"}, {Header: "slowdown", Name: "slowdown"}, {Header: "others' slowdown", Name: "other_jobs_slowdown"}}

func buildColumns(comparisons []comparison) (columns []column) {
	var runs []workloads.Run
	var all []*setting
	var extras []workloads.Column
	place, ratio := column{header: "#", numeric: true}, column{header: "ratio\nto best", numeric: true}
	for _, c := range comparisons {
		all, runs, place.cells = append(all, c.settings...), append(runs, runsOf(c.settings)...), append(place.cells, c.places...)
		for _, run := range c.settings {
			ratio.cells = append(ratio.cells, ratioText(run.Seconds(), c.settings[0].Seconds()))
		}
		for _, extra := range c.settings[0].kind.Columns {
			if !slices.Contains(extras, extra) {
				extras = append(extras, extra)
			}
		}
	}
	if isRanked(comparisons) {
		columns = append(columns, place)
	}
	for i := range runs[0].Params {
		columns = append(columns, paramColumn(runs, i))
	}
	columns = append(columns, resultColumn(runs, workloads.Column{Header: "time", Name: "time_s"}))
	columns = append(columns, spreadColumns(all)...)
	if isRanked(comparisons) {
		columns = append(columns, ratio)
	}
	for _, extra := range slices.Concat(modelColumns(runs), besideOthers, extras) {
		if c := resultColumn(runs, extra); slices.ContainsFunc(c.cells, func(cell string) bool { return cell != "" && cell != extra.Usual }) {
			columns = append(columns, c)
		}
	}
	return columns
}

func spreadColumns(all []*setting) []column {
	margins, seeds := column{header: "±\n(95%)", numeric: true}, column{header: "seeds", numeric: true}
	for _, s := range all {
		if s.seeds == nil {
			return nil
		}
		share := s.spreads["time_s"].Margin / max(s.Seconds(), math.SmallestNonzeroFloat64)
		margins.values, margins.cells, seeds.cells = append(margins.values, share), append(margins.cells, fmt.Sprintf("%.1f%%", 100*share)), append(seeds.cells, fmt.Sprint(len(s.seeds)))
		if len(s.seeds) == 1 {
			margins.cells[len(margins.cells)-1] = ""
		}
	}
	return []column{margins, seeds}
}

func ratioText(seconds, best float64) string {
	if seconds == best {
		return "1.00"
	} else if best == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", seconds/best)
}

func paramColumn(runs []workloads.Run, index int) column {
	param := runs[0].Params[index]
	c := column{header: param.Name(), numeric: true}
	if slices.ContainsFunc(runs[0].Params, func(p workloads.Param) bool { return p.Name() == param.Name() && p.Key != param.Key }) {
		c.header = param.Key
	}
	for _, run := range runs {
		cell := run.Params[index].Value.String()
		c.cells, c.numeric = append(c.cells, cell), c.numeric && strings.IndexAny(cell, "0123456789") == 0
	}
	return c
}

func resultColumn(runs []workloads.Run, spec workloads.Column) column {
	var values []float64
	for _, run := range runs {
		if value, ok := run.Metrics[spec.Name]; ok {
			values = append(values, value)
		}
	}
	c := column{header: spec.Header, numeric: values != nil}
	unit, format := numberFormat(spec.Name, values)
	if c.numeric && unit != "" {
		c.header += "\n(" + unit + ")"
	} else if c.numeric {
		c.header = strings.Replace(c.header, " ", "\n", 1)
	}
	for _, run := range runs {
		cell, _ := workloads.Detail[string](run.Result, spec.Name)
		if value, ok := run.Metrics[spec.Name]; ok {
			cell = format(value)
		}
		if c.cells = append(c.cells, cell); c.numeric {
			c.values = append(c.values, run.Metrics[spec.Name])
		}
	}
	return c
}
