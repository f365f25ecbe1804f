package chart

import (
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Span is a range of values with one of them marked, and a note in the margin.
type Span struct {
	Label, Note  string
	From, At, To float64
	// Flagged gives it the second colour.
	Flagged bool
}

// Spans draws them from the top down, on an axis between two values. Colours names the two colours, or is nil.
func Spans(spans []Span, from, to float64, colours []string, axis Axis) Drawing {
	return Drawing{height: rowsHeight(len(spans)), draw: func(c draw.Canvas) {
		var labels []string
		var keys []key
		note, room := style(fontSize, text.XLeft), vg.Length(0)
		for _, s := range spans {
			labels, room = append(labels, s.Label), max(room, note.Width(s.Note)+12)
		}
		for i, name := range colours {
			keys = append(keys, key{name, palette[i]})
		}
		r := newRows(legend(c, keys), labels, from, to, axis, room)
		for row, s := range spans {
			fill, x, y := palette[0], r.x(s.At), r.y(row)
			if s.Flagged {
				fill = palette[1]
			}
			r.bar(row, s.From, s.To, fill)
			c.StrokeLine2(draw.LineStyle{Color: ink, Width: 1.5}, x, y-lineHeight/2+1, x, y+lineHeight/2-1)
			write(c, note, r.right+10, y, s.Note)
		}
	}}
}
