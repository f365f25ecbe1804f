package analysis

import (
	"bytes"
	_ "embed"
	"html/template"
	"io"
	"strings"

	"hpcsim/internal/chart"
	"hpcsim/internal/table"
	"hpcsim/workloads"
)

//go:embed report.html
var reportText string

var reportPage = template.Must(template.New("report").Parse(reportText))

type page struct {
	Name, Scenario                       string
	Machine, Findings, Footnotes, Failed []string
	Figures                              []pageFigure
	Header                               []pageCell
	Rows                                 [][]pageCell
	Runs, Unlisted                       string
	IsSweep                              bool
}

type pageFigure struct {
	chart.Figure
	Image template.HTML
}

type pageCell struct {
	Text, Order string
	Numeric     bool
}

// Report returns report.html, which needs no other file and no network, and each of its plots as SVG and PNG.
func (s *Study) Report() (files []workloads.File) {
	all := s.settings()
	comparisons := compare(all)
	p := page{Name: s.Name, Scenario: s.Scenario, Machine: s.machine(), Findings: s.findings(all, comparisons), Failed: s.failures(), Runs: Count(len(s.Outcomes), "run"), IsSweep: len(s.Outcomes) > 1}
	figures := sweepFigures(all, comparisons)
	if r := s.recording(); r != nil {
		figures = append(figures, runFigures(r)...)
	}
	for _, figure := range figures {
		svg := figure.SVG()
		// The library escapes every text that it draws.
		p.Figures = append(p.Figures, pageFigure{figure, template.HTML(svg[bytes.Index(svg, []byte("<svg")):])})
		files = append(files,
			workloads.File{Name: "plots/" + figure.Name + ".svg", Write: func(w io.Writer) error { _, err := w.Write(svg); return err }},
			workloads.File{Name: "plots/" + figure.Name + ".png", Write: func(w io.Writer) error { _, err := w.Write(figure.PNG()); return err }})
	}
	if len(all) > 0 {
		p.Footnotes = s.footnotes(all, comparisons)
		p.fillTable(buildColumns(comparisons))
	}
	return append(files, workloads.File{Name: "report.html", Write: func(w io.Writer) error { return reportPage.Execute(w, p) }})
}

func (p *page) fillTable(columns []column) {
	const mostRows = 2000
	count := len(columns[0].cells)
	if p.Rows = make([][]pageCell, min(count, mostRows)); count > mostRows {
		p.Unlisted = Count(count-mostRows, "more row")
	}
	for _, c := range columns {
		p.Header = append(p.Header, pageCell{Text: strings.ReplaceAll(c.header, "\n", " "), Numeric: c.numeric})
		for row, text := range c.cells[:len(p.Rows)] {
			cell := pageCell{Text: strings.TrimSpace(text), Numeric: c.numeric}
			if c.values != nil && text != "" {
				cell.Order = table.Number(c.values[row])
			} else if number, ok := numberOf(strings.TrimSuffix(cell.Text, "=")); ok {
				cell.Order = table.Number(number)
			}
			p.Rows[row] = append(p.Rows[row], cell)
		}
	}
}
