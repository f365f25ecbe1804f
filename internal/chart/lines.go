package chart

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Panel is curves over one x axis: for each series a y at each x, or NaN.
type Panel struct {
	Label  string
	Curves [][]float64
	// Ideal, if not nil, is drawn dashed.
	Ideal []float64
}

var glyphs = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.CrossGlyph{}, draw.RingGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{}, draw.PlusGlyph{}}

// logarithmic marks such a scale.
const logarithmic = "log scale"

// MaxSeries is how many curves can be told apart.
const MaxSeries = 8

func glyphOf(series int) draw.GlyphStyle {
	return draw.GlyphStyle{Color: palette[series], Radius: 2.6, Shape: glyphs[series]}
}

// Lines draws panels side by side. The xs rise, and x has their labels.
func Lines(x Side, xs []float64, series []string, panels ...Panel) Drawing {
	const plotHeight, stackedHeight = 220, 170
	if len(series) == 1 {
		series = nil
	}
	legendHeight := func(columns int) vg.Length { return vg.Length((len(series)+columns-1)/columns) * lineHeight }
	growth := stackedHeight*vg.Length(len(panels)) + legendHeight(1) - plotHeight - legendHeight(2)
	return Drawing{height: plotHeight + legendHeight(2), growth: growth, draw: func(c draw.Canvas) {
		legendColumns, across, mostLabels := 2, len(panels), 12/len(panels)
		if isNarrow(c) {
			legendColumns, across, mostLabels = 1, 1, 5
		}
		for i, name := range series {
			s, at := style(fontSize, text.XLeft), vg.Point{X: c.Min.X + 4 + vg.Length(i%legendColumns)*width/2, Y: c.Max.Y - (vg.Length(i/legendColumns)+0.4)*lineHeight}
			c.DrawGlyph(glyphOf(i), at)
			write(c, s, at.X+8, at.Y, fit(s, name, width/2-40))
		}
		tiles := draw.Tiles{Cols: across, Rows: len(panels) / across, PadX: 16, PadY: 8, PadTop: legendHeight(legendColumns) + 4, PadRight: 6}
		for i, panel := range panels {
			panel.plot(x, xs, mostLabels).Draw(tiles.At(c, i%across, i/across))
		}
	}}
}

func (panel Panel) plot(x Side, xs []float64, mostLabels int) *plot.Plot {
	const mostMarked, wideRange = 40, 8
	p, least, most := plot.New(), math.Inf(1), 0.0
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = faint, faint
	p.Add(grid)
	for i, curve := range append([][]float64{panel.Ideal}, panel.Curves...) {
		var points plotter.XYs
		for j, y := range curve {
			if !math.IsNaN(y) && !math.IsInf(y, 0) {
				points, least, most = append(points, plotter.XY{X: xs[j], Y: y}), min(least, y), max(most, y)
			}
		}
		if points == nil {
			continue
		} else if i == 0 {
			p.Add(&plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: palette[6], Width: 0.8, Dashes: []vg.Length{3, 3}}})
			continue
		}
		if p.Add(&plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: palette[i-1], Width: 1.4}}); len(points) <= mostMarked {
			p.Add(&plotter.Scatter{XYs: points, GlyphStyle: glyphOf(i - 1)})
		}
	}
	p.X.Label.Text, p.Y.Label.Text = fit(style(fontSize, text.XLeft), x.Name, 110), panel.Label
	if p.Y.Min, p.Y.Max = 0, max(most*1.05, 1e-300); least > 0 && most > wideRange*least {
		p.Y.Min, p.Y.Max, p.Y.Scale, p.Y.Tick.Marker = least/1.3, most*1.3, plot.LogScale{}, plot.TickerFunc(LogTicks)
		p.Y.Label.Text += ", " + logarithmic
	} else {
		var ticks plot.ConstantTicks
		for n, step := 0.0, roundStep(p.Y.Max); n*step <= p.Y.Max; n++ {
			ticks = append(ticks, plot.Tick{Value: n * step, Label: Short(n * step)})
		}
		p.Y.Tick.Marker = ticks
	}
	p.X.Min, p.X.Max = xs[0], xs[len(xs)-1]
	position := func(x float64) float64 { return x }
	if xs[0] > 0 && xs[len(xs)/2] < 0.7*(p.X.Min+p.X.Max)/2 {
		p.X.Scale, position = plot.LogScale{}, math.Log
		p.X.Label.Text += ", " + logarithmic
	}
	var ticks plot.ConstantTicks
	for i, value := range xs {
		if ticks == nil || position(value)-position(ticks[len(ticks)-1].Value) >= 0.95*(position(p.X.Max)-position(p.X.Min))/float64(mostLabels) {
			ticks = append(ticks, plot.Tick{Value: value, Label: fit(style(fontSize, text.XLeft), x.Labels[i], 50)})
		}
	}
	p.X.Tick.Marker = ticks
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = style(fontSize, 0).Font, style(9, 0).Font
	}
	return p
}
