package chart

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"hpcsim/internal/record"
)

var (
	aggregatorMark = draw.GlyphStyle{Color: palette[1], Shape: draw.CircleGlyph{}, Radius: 3.5}
	gatewayMark    = draw.GlyphStyle{Color: rgb(0xC2185B), Shape: draw.PyramidGlyph{}, Radius: 4}
)

// Map draws a machine or a tree. The darkest shade is that of its busiest cell.
func Map(m record.Map) Drawing {
	const largestCell, tallest, headroom = 26, 620, 2*lineHeight + 2
	var across, down, busiest float64
	for _, cell := range m.Cells {
		across, down, busiest = max(across, cell.X+1), max(down, cell.Y+1), max(busiest, cell.Busy)
	}
	size := min(largestCell, (width-2*margin)/vg.Length(across), tallest/vg.Length(down))
	full := max(math.Ceil(100*busiest), 1) / 100
	growth := (min(size, narrowWidth/vg.Length(across)) - size) * vg.Length(down)
	return Drawing{height: size*vg.Length(down) + headroom, growth: growth, draw: func(c draw.Canvas) {
		size := min(size, c.Size().X/vg.Length(across))
		mapKeys(c, m, colourScale(c, "idle", fmt.Sprintf("%.0f%% busy", 100*full))+24)
		centre := func(x, y float64) vg.Point {
			return vg.Point{X: c.Min.X + size*vg.Length(x+0.5), Y: c.Max.Y - headroom - size*vg.Length(y+0.5)}
		}
		for _, edge := range m.Edges {
			from, to := m.Cells[edge.From], m.Cells[edge.To]
			line := draw.LineStyle{Color: faint, Width: 0.6}
			if edge.Busy > 0 {
				line = draw.LineStyle{Color: shade(edge.Busy / full), Width: max(size/4, 1)}
			}
			c.StrokeLines(line, []vg.Point{centre(from.X, from.Y), centre(to.X, to.Y)})
		}
		drawCells(c, m.Cells, centre, size*0.45, full)
		for _, cell := range m.Cells {
			mark := func(wanted bool, s draw.GlyphStyle, radius vg.Length) {
				if s.Radius = max(radius, 1.8); wanted {
					c.DrawGlyph(draw.GlyphStyle{Color: color.White, Shape: s.Shape, Radius: s.Radius + 0.8}, centre(cell.X, cell.Y))
					c.DrawGlyph(s, centre(cell.X, cell.Y))
				}
			}
			if mark(cell.Gateway, gatewayMark, size*0.5); cell.Gateway {
				mark(cell.Aggregator, aggregatorMark, size*0.2)
			} else {
				mark(cell.Aggregator, aggregatorMark, size*0.34)
			}
		}
		for _, label := range m.Labels {
			s, at := style(min(max(size*1.1, 5), 9), text.XLeft), centre(label.X-0.5, label.Y-0.5)
			write(c, s, at.X, at.Y+s.Font.Size*0.6, label.Text)
		}
	}}
}

// drawCells makes one path of each shade, which keeps the SVG of a large machine small.
func drawCells(c draw.Canvas, cells []record.Cell, centre func(x, y float64) vg.Point, half vg.Length, full float64) {
	const shades = 32
	var paths [shades + 2]vg.Path
	for _, cell := range cells {
		level, at := int(math.Round(shades*cell.Busy/full)), centre(cell.X, cell.Y)
		if cell.Unused {
			level = shades + 1
		}
		paths[level] = append(paths[level], vg.Rectangle{Min: at.Sub(vg.Point{X: half, Y: half}), Max: at.Add(vg.Point{X: half, Y: half})}.Path()...)
	}
	for level, path := range paths {
		if path == nil {
			continue
		} else if level > shades {
			c.SetLineStyle(draw.LineStyle{Color: faint, Width: 0.3})
			c.Stroke(path)
		} else {
			c.SetColor(shade(float64(level) / shades))
			c.Fill(path)
		}
	}
}

func mapKeys(c draw.Canvas, m record.Map, x vg.Length) {
	s, y := style(fontSize, text.XLeft), c.Max.Y-lineHeight/2
	key := func(name string, mark draw.GlyphStyle, has func(record.Cell) bool) {
		if slices.ContainsFunc(m.Cells, has) {
			c.DrawGlyph(mark, vg.Point{X: x, Y: y})
			write(c, s, x+8, y, name)
			x += s.Width(name) + 28
		}
	}
	key("aggregator", aggregatorMark, func(cell record.Cell) bool { return cell.Aggregator })
	key("bridge or LNET router", gatewayMark, func(cell record.Cell) bool { return cell.Gateway })
	key("unused", draw.GlyphStyle{Color: rgb(0xb0b7c0), Shape: draw.SquareGlyph{}, Radius: 4}, func(cell record.Cell) bool { return cell.Unused })
}
