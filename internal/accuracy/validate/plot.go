package validate

import (
	"image/color"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"hpcsim/internal/chart"
)

var (
	heldOutStyle = draw.GlyphStyle{Color: color.RGBA{0x00, 0x5A, 0xB5, 0xFF}, Radius: 2.5, Shape: draw.CircleGlyph{}}
	fittedStyle  = draw.GlyphStyle{Color: color.RGBA{0xD5, 0x5E, 0x00, 0xFF}, Radius: 3, Shape: draw.CrossGlyph{}}
	guideColour  = color.Gray{0x90}
)

// WritePlot draws predicted against measured as "svg" or "png", with a panel for each group and unit.
func (r *Report) WritePlot(w io.Writer, format string) error {
	const columns, side = 4, 8 * vg.Centimeter
	var panels []*plot.Plot
	for _, s := range r.Summaries() {
		rest := slices.DeleteFunc(r.in(s.Group), func(c Comparison) bool { return c.Problem != "" })
		for len(rest) > 0 {
			unit := rest[0].Unit
			p, err := panel(s.Name, slices.DeleteFunc(slices.Clone(rest), func(c Comparison) bool { return c.Unit != unit }), len(panels) == 0)
			if err != nil {
				return err
			}
			panels, rest = append(panels, p), slices.DeleteFunc(rest, func(c Comparison) bool { return c.Unit == unit })
		}
	}
	tiles := draw.Tiles{Cols: max(min(len(panels), columns), 1), Rows: max((len(panels)+columns-1)/columns, 1), PadX: 14, PadY: 14, PadTop: 8, PadBottom: 8, PadLeft: 8, PadRight: 14}
	image, err := draw.NewFormattedCanvas(vg.Length(tiles.Cols)*side, vg.Length(tiles.Rows)*side, format)
	if err != nil {
		return err
	}
	canvas := draw.New(image)
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Rectangle.Path())
	for i, p := range panels {
		p.Draw(tiles.At(canvas, i%columns, i/columns))
	}
	_, err = image.WriteTo(w)
	return err
}

// panel has the line of agreement, and dashed ones a factor of 2 from it. A band is a bar.
func panel(title string, comparisons []Comparison, withLegend bool) (*plot.Plot, error) {
	p, least, most := plot.New(), math.Inf(1), 0.0
	var points [2]plotter.XYs
	var lines []plotter.XYs
	for _, c := range comparisons {
		least, most = min(least, c.Low, c.Predicted), max(most, c.High, c.Predicted)
		kind := 0
		if c.Fitted {
			kind = 1
		}
		points[kind] = append(points[kind], plotter.XY{X: c.Nearest(), Y: c.Predicted})
		if c.High > c.Low {
			lines = append(lines, plotter.XYs{{X: c.Low, Y: c.Predicted}, {X: c.High, Y: c.Predicted}})
		}
	}
	least, most = least/1.8, most*1.8
	bars := len(lines)
	lines = append(lines, plotter.XYs{{X: least, Y: least}, {X: most, Y: most}}, plotter.XYs{{X: least, Y: 2 * least}, {X: most / 2, Y: most}}, plotter.XYs{{X: 2 * least, Y: least}, {X: most, Y: most / 2}})
	for i, ends := range lines {
		line, err := plotter.NewLine(ends)
		if err != nil {
			return nil, err
		}
		if i >= bars {
			line.Color, line.Width = guideColour, 0.5
		}
		if i > bars {
			line.Dashes = []vg.Length{3, 3}
		}
		if p.Add(line); withLegend && i == bars+1 {
			p.Legend.Add("a factor of 2", line)
		}
	}
	for kind, name := range slices.Backward([]string{"held out", "fitted"}) {
		scatter, err := plotter.NewScatter(points[kind])
		if err != nil {
			return nil, err
		}
		scatter.GlyphStyle = []draw.GlyphStyle{heldOutStyle, fittedStyle}[kind]
		if p.Add(scatter); withLegend {
			p.Legend.Add(name, scatter)
		}
	}
	unit := comparisons[0].Unit
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, "measured ("+unit+")", "predicted ("+unit+")"
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Min, axis.Max, axis.Scale, axis.Tick.Marker = least, most, plot.LogScale{}, plot.TickerFunc(chart.LogTicks)
	}
	return p, nil
}
