package assumptions

import (
	"fmt"

	"hpcsim/internal/chart"
	"hpcsim/sim/settings"
)

// mostRows is as many as a figure can show.
const mostRows = 32

// Section returns the findings as a part of the study's report.
func (f *Findings) Section() *chart.Section {
	s := &chart.Section{Title: "What this rests on", Details: f.details()}
	for _, line := range f.summary() {
		s.Findings = append(s.Findings, settings.Printable(line))
	}
	if len(f.Constants) > 0 && len(f.Comparisons) > 0 {
		s.Figures = append(s.Figures, f.settingsFigure())
	}
	if bearing := f.withStatus(bears); len(bearing) > 0 {
		s.Figures = append(s.Figures, f.constantsFigure(bearing))
	}
	return s
}

func firstRows(spans []chart.Span) (few []chart.Span, caption string) {
	if len(spans) <= mostRows {
		return spans, ""
	}
	return spans[:mostRows], fmt.Sprintf(" These are the first %d of %d.", mostRows, len(spans))
}

func (f *Findings) settingsFigure() chart.Figure {
	var spans []chart.Span
	for _, c := range f.Comparisons {
		for _, s := range c.Settings {
			spans = append(spans, chart.Span{Label: s.name(c), Note: seconds(s.Least) + " to " + seconds(s.Most), From: s.Least, At: s.Seconds, To: s.Most, Flagged: s.BestPlace != s.WorstPlace})
		}
	}
	spans, caption := firstRows(spans)
	const shortest = 1e-12
	axis, longest := chart.Axis{Label: "simulated " + f.quantity() + " (ps)", Unit: shortest}, shortest
	for _, s := range spans {
		longest = max(longest, s.To)
	}
	for _, unit := range []string{"ns", "µs", "ms", "s"} {
		if longest >= 1000*axis.Unit {
			axis = chart.Axis{Label: fmt.Sprintf("simulated %s (%s)", f.quantity(), unit), Unit: 1000 * axis.Unit}
		}
	}
	return chart.Figure{
		Name: "assumptions", Title: "The range of each " + f.quantity() + " over the assumed constants",
		Caption: "A bar runs from the least to the most that any one constant gives. The black mark is the result as assumed." + caption,
		Drawing: chart.Spans(spans, 0, longest, f.legend("keeps its place", "changes its place"), axis),
	}
}

func (f *Findings) legend(names ...string) []string {
	if !f.isRanked() {
		return nil
	}
	return names
}

func (f *Findings) constantsFigure(bearing []Constant) chart.Figure {
	var spans []chart.Span
	from, to := 0.0, threshold
	for _, c := range bearing {
		spans = append(spans, chart.Span{Label: shortName(c.Name), Note: c.changeText(), From: c.Least, To: c.Most, Flagged: c.upsets() > 0})
		from, to = min(from, c.Least), max(to, c.Most)
	}
	spans, caption := firstRows(spans)
	return chart.Figure{
		Name: "assumed-constants", Title: "What each assumed constant does",
		Caption: "A bar covers the changes of every setting's " + f.quantity() + " over the constant's range. Measure the first one first." + caption,
		Drawing: chart.Spans(spans, from, to, f.legend("keeps the ranking", "changes the ranking"), chart.Axis{Label: "change of the " + f.quantity() + " (%)", Unit: 0.01}),
	}
}
