package analysis

import (
	"slices"
	"strings"

	"hpcsim/internal/chart"
	"hpcsim/internal/input/table"
)

// A Digest is what the report says, for a page of your own. All but the SVG is plain text.
//
// Deprecated: exported only for the lab. Use [Study.Report] or [Study.WriteJSON].
type Digest struct {
	Name     string   `json:"name"`
	Machine  []string `json:"machine"`
	Findings []string `json:"findings"`
	// Caution qualifies the findings, if they need that.
	Caution string   `json:"caution"`
	Figures []Figure `json:"figures"`
	Header  []Cell   `json:"header"`
	Rows    [][]Cell `json:"rows"`
	// A footnote of several lines needs a font of fixed width.
	Footnotes []string `json:"footnotes"`
	// Featured is the outcome to look at first: the winner of the last comparison.
	Featured int      `json:"featured"`
	Failed   []string `json:"failed"`
}

// A Figure is a plot.
//
// Deprecated: exported only for the lab. Use [Study.Report] or [Study.WriteJSON].
type Figure struct {
	door[privateFigure]
	Name    string `json:"name"`
	Title   string `json:"title"`
	Caption string `json:"caption"`
	SVG     string `json:"svg"`

	png, narrow func() []byte
}

// NarrowSVG returns the plot without its title, drawn for the width of a phone.
func (of privateFigure) NarrowSVG() string { return string(of.Owner.narrow()) }

// A Cell is part of the table. Order is the number to sort it by, if it has one.
//
// Deprecated: exported only for the lab. Use [Study.Report] or [Study.WriteJSON].
type Cell struct {
	Text    string `json:"text"`
	Order   string `json:"order,omitempty"`
	Numeric bool   `json:"numeric,omitempty"`
}

// Digest ranks the runs and draws the plots.
//
// Deprecated: exported only for the lab. Use [Study.Report] or [Study.WriteJSON].
func (s *Study) Digest() *Digest {
	all := s.settings()
	comparisons := compare(all)
	d := &Digest{Name: s.Name, Machine: s.machine(), Findings: append(s.warnings(), s.findings(all, comparisons)...), Failed: s.failures()}
	if i := slices.Index(d.Findings, unknownSpread); i >= 0 {
		d.Caution, d.Findings = unknownSpread, slices.Delete(d.Findings, i, i+1)
	}
	d.draw(sweepFigures(all, comparisons))
	if r := s.recording(); r != nil {
		d.draw(runFigures(r, s.Outcomes[0].Seconds()))
	}
	if len(all) > 0 {
		d.Footnotes = inBlocks(s.footnotes(all, comparisons))
		winner := comparisons[len(comparisons)-1].settings[0]
		d.Featured = slices.IndexFunc(s.Outcomes, func(o Outcome) bool { return o.Result == append(winner.seeds, winner.Run)[0].Result })
		d.fillTable(withSpeedUp(buildColumns(comparisons), comparisons))
	}
	return d
}

func (d *Digest) draw(figures []chart.Figure) {
	for _, f := range figures {
		d.Figures = append(d.Figures, Figure{Name: f.Name, Title: f.Title, Caption: f.Caption, SVG: string(f.SVG()), png: f.PNG, narrow: f.NarrowSVG})
	}
}

func (d *Digest) fillTable(columns []column) {
	const mostRows = 2000
	count := len(columns[0].cells)
	if d.Rows = make([][]Cell, min(count, mostRows)); count > mostRows {
		d.Footnotes = append([]string{"results.csv has " + Count(count-mostRows, "more row") + "."}, d.Footnotes...)
	}
	for _, c := range columns {
		d.Header = append(d.Header, Cell{Text: strings.ReplaceAll(c.header, "\n", " "), Numeric: c.numeric})
		for row, text := range c.cells[:len(d.Rows)] {
			cell := Cell{Text: strings.TrimSpace(text), Numeric: c.numeric}
			if c.values != nil && text != "" {
				cell.Order = table.Number(c.values[row])
			} else if number, ok := numberOf(strings.TrimSuffix(cell.Text, "=")); ok {
				cell.Order = table.Number(number)
			}
			d.Rows[row] = append(d.Rows[row], cell)
		}
	}
}
