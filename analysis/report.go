package analysis

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"hpcsim/internal/chart"
	"hpcsim/internal/record"
	"hpcsim/workloads"
)

//go:embed report.html
var reportText string

var reportPage = template.Must(template.New("report").Funcs(template.FuncMap{
	"isBlock":   isBlock,
	"isOfFlows": func(caption string) bool { return strings.Contains(caption, rowsAreFlows) },
	// The library escapes every text that it draws.
	"inline": func(svg string) template.HTML { return template.HTML(svg[strings.Index(svg, "<svg"):]) },
}).Parse(reportText))

type page struct {
	*Digest
	Scenario, Runs, Reason string
	IsSweep, IsRecorded    bool
	Finder                 *linkFinder
	Section                *chart.Section
	SectionFigures         []Figure
}

// A linkFinder is what the page needs to show a link on the map of the machine.
type linkFinder struct {
	chart.Grid
	Cells map[int][2]float64 `json:"cells"`
	Links []record.Link      `json:"links"`
	More  int                `json:"more"`
}

func finderFor(r *record.Recording) *linkFinder {
	if r == nil || len(r.Maps) == 0 || r.Maps[0].Links == nil {
		return nil
	}
	m := r.Maps[0]
	finder := &linkFinder{chart.Map(m).Grid, map[int][2]float64{}, m.Links, m.MoreLinks}
	for _, link := range m.Links {
		for _, cell := range []int{link.From, link.To} {
			finder.Cells[cell] = [2]float64{m.Cells[cell].X, m.Cells[cell].Y}
		}
	}
	return finder
}

// Report returns report.html, which needs no other file and no network, and each of its plots as SVG and PNG.
func (s *Study) Report() (files []workloads.File) {
	all := s.settings()
	why := reasons(all, compare(all))
	p := page{
		Digest: s.Digest(), Scenario: s.Scenario, Runs: Count(len(s.Outcomes), "run"), Reason: strings.Join(why, " "),
		IsSweep: len(s.Outcomes) > 1, IsRecorded: s.recording() != nil, Finder: finderFor(s.recording()), Section: s.section,
	}
	p.Footnotes = without(p.Footnotes, why)
	if s.section != nil {
		var drawn Digest
		drawn.draw(s.section.Figures)
		p.SectionFigures = drawn.Figures
	}
	for _, figure := range slices.Concat(p.Figures, p.SectionFigures) {
		files = append(files,
			workloads.File{Name: "plots/" + figure.Name + ".svg", Write: func(w io.Writer) error { _, err := io.WriteString(w, figure.SVG); return err }},
			workloads.File{Name: "plots/" + figure.Name + ".png", Write: func(w io.Writer) error { _, err := w.Write(figure.png()); return err }})
	}
	return append(files, workloads.File{Name: "report.html", Write: func(w io.Writer) error { return reportPage.Execute(w, p) }})
}

// AddSection puts one after the figures of the report.
func (of privateStudy) AddSection(section *chart.Section) { of.Owner.section = section }

func (of privateStudy) HasSection() bool { return of.Owner.section != nil }
