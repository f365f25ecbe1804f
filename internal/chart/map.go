package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"hpcsim/internal/record"
)

// A Grid says where a map lies in its SVG: the top left corner, and the side of a cell.
type Grid struct {
	Left float64 `json:"left"`
	Top  float64 `json:"top"`
	Size float64 `json:"size"`
}

// A mapLayout is a map at some width. From the top it has its lead, its keys, its cells and its strips.
type mapLayout struct {
	record.Map
	draw.Canvas
	lead []string
	keys []mapKey
	// size is the side of a cell. The others are measured from the top.
	size, headroom, belowCells, height vg.Length
}

var leadStyle = style(fontSize+1, text.XLeft)

func layOut(m record.Map, room vg.Length) mapLayout {
	const largestCell, tallest, labelRoom = 26, 620, lineHeight + 2
	var across, down float64
	for _, cell := range m.Cells {
		across, down = max(across, cell.X+1), max(down, cell.Y+1)
	}
	l := mapLayout{Map: m, lead: wrap(leadStyle, m.Lead, room), keys: mapKeys(m, room)}
	l.size = min(largestCell, room/vg.Length(across), tallest/vg.Length(down))
	l.headroom = vg.Length(len(l.lead)+l.keys[len(l.keys)-1].row+1)*lineHeight + labelRoom
	l.belowCells = l.headroom + l.size*vg.Length(down)
	l.height = l.belowCells + stripsHeight(m.Strips, room)
	return l
}

// Map draws a machine or a tree. Its shades run from idle to fully busy, whatever its busiest cell is.
func Map(m record.Map) Drawing {
	wide, narrow := layOut(m, width-2*margin), layOut(m, narrowWidth)
	grid := Grid{float64(margin), float64(margin + titleHeight + wide.headroom), float64(wide.size)}
	return Drawing{height: wide.height, growth: narrow.height - wide.height, Grid: grid, draw: func(c draw.Canvas) {
		if isNarrow(c) {
			narrow.drawOn(c)
		} else {
			wide.drawOn(c)
		}
	}}
}

func (l mapLayout) drawOn(c draw.Canvas) {
	l.Canvas = c
	for i, line := range l.lead {
		write(c, leadStyle, c.Min.X, c.Max.Y-(vg.Length(i)+0.3)*lineHeight, line)
	}
	drawMapKeys(draw.Crop(c, 0, 0, 0, -vg.Length(len(l.lead))*lineHeight), l.keys)
	l.drawEdges()
	l.drawCells()
	if link, ok := pointedOut(l.Map); ok {
		l.pointOut(link)
	}
	l.drawMarks()
	for _, label := range l.Labels {
		s, at := style(min(max(l.size*1.1, 5), 9), text.XLeft), l.at(label.X-0.5, label.Y-0.5)
		write(c, s, at.X, at.Y+s.Font.Size*0.6, label.Text)
	}
	drawStrips(draw.Crop(c, 0, 0, 0, -l.belowCells), l.Strips)
}

func (l mapLayout) at(x, y float64) vg.Point {
	return vg.Point{X: l.Min.X + l.size*vg.Length(x+0.5), Y: l.Max.Y - l.headroom - l.size*vg.Length(y+0.5)}
}

func (l mapLayout) centre(cell int) vg.Point { return l.at(l.Cells[cell].X, l.Cells[cell].Y) }

func distance(a, b vg.Point) vg.Length {
	return vg.Length(math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)))
}

func (l mapLayout) drawEdges() {
	for _, edge := range l.Edges {
		from, to := l.centre(edge.From), l.centre(edge.To)
		line := draw.LineStyle{Color: faint, Width: 0.6}
		if edge.Busy > 0 {
			line = draw.LineStyle{Color: shade(edge.Busy), Width: max(l.size/4, 1)}
			if distance(from, to) > 2*l.size { // such lines cross, and would run together
				line.Width = min(line.Width, 1.6)
			}
		} else if edge.Fault == record.Down {
			line = draw.LineStyle{Color: faultColour, Width: 0.6, Dashes: []vg.Length{2, 2}}
		}
		l.StrokeLines(line, []vg.Point{from, to})
	}
}

func square(at vg.Point, half vg.Length) vg.Path {
	return vg.Rectangle{Min: at.Sub(vg.Point{X: half, Y: half}), Max: at.Add(vg.Point{X: half, Y: half})}.Path()
}

// drawCells makes one path of each shade, which keeps the SVG of a large machine small.
func (l mapLayout) drawCells() {
	const shades = 32
	var paths [shades + 2]vg.Path
	for i, cell := range l.Cells {
		level, half := int(math.Round(shades*min(max(cell.Busy, 0), 1))), l.size*0.45
		if cell.Unused {
			level = shades + 1
		}
		if cell.Cable {
			half = l.size * 0.3
		}
		paths[level] = append(paths[level], square(l.centre(i), half)...)
	}
	for level, path := range paths {
		if path == nil {
			continue
		} else if level > shades {
			l.SetColor(color.White)
			l.Fill(path)
			l.SetLineStyle(draw.LineStyle{Color: faint, Width: 0.4})
			l.Stroke(path)
		} else {
			l.SetColor(shade(float64(level) / shades))
			l.Fill(path)
		}
	}
}

func (l mapLayout) drawMarks() {
	for _, edge := range l.Edges {
		if edge.Fault != "" {
			faultMarks[edge.Fault].draw(l.Canvas, l.centre(edge.From).Add(l.centre(edge.To)).Scale(0.5), min(l.size*0.3, 4))
		}
	}
	for i, cell := range l.Cells {
		at := l.centre(i)
		switch {
		case cell.Gateway:
			if gatewayMark.draw(l.Canvas, at, l.size*0.5); cell.Aggregator {
				aggregatorMark.draw(l.Canvas, at, l.size*0.2)
			}
		case cell.Aggregator:
			aggregatorMark.draw(l.Canvas, at, l.size*0.34)
		default:
			l.writeName(cell, at)
		}
		if cell.HasLimit {
			limitMark.draw(l.Canvas, at, max(l.size*0.62, 3))
		}
		if cell.SlowNode {
			slowNodeMark.draw(l.Canvas, at, max(l.size*0.75, 4))
		}
		if corner := l.size * 0.35; cell.Cable && cell.Fault != "" {
			faultMarks[cell.Fault].draw(l.Canvas, at, min(l.size*0.3, 4))
		} else if cell.Fault != "" {
			faultMarks[cell.Fault].draw(l.Canvas, at.Add(vg.Point{X: corner, Y: corner}), min(l.size*0.22, 4))
		}
	}
}

func (l mapLayout) writeName(cell record.Cell, at vg.Point) {
	const smallest = 5.5
	s := style(min(l.size*0.45, 9), text.XCenter)
	if cell.Busy > darkShade {
		s.Color = color.White
	}
	if room := l.size * 0.85; s.Width(cell.Name) > room {
		s.Font.Size = max(s.Font.Size*room/s.Width(cell.Name)-0.01, smallest)
	}
	if l.size*0.45 >= smallest {
		write(l.Canvas, s, at.X, at.Y, fit(s, cell.Name, l.size*0.85))
	}
}

func pointedOut(m record.Map) (record.Link, bool) {
	if !m.PointsOutLink || len(m.Links) == 0 {
		return record.Link{}, false
	}
	return m.Links[0], true
}

// pointOut frames the two routers of a link, and draws an arrow from the one to the other.
func (l mapLayout) pointOut(link record.Link) {
	from, to, half := l.centre(link.From), l.centre(link.To), max(l.size*0.52, 2.5)
	l.SetLineStyle(draw.LineStyle{Color: accent, Width: 1.5})
	l.Stroke(append(square(from, half), square(to, half)...))
	if length := distance(from, to); length > 2*half+3 {
		step := to.Sub(from).Scale(1 / length)
		arrow(l.Canvas, from.Add(step.Scale(half)), to.Sub(step.Scale(half)))
	}
}

func arrow(c draw.Canvas, from, to vg.Point) {
	length := distance(from, to)
	back := from.Sub(to).Scale(min(6, length) / length)
	base, side := to.Add(back), vg.Point{X: -back.Y, Y: back.X}.Scale(0.5)
	c.StrokeLines(draw.LineStyle{Color: accent, Width: 1.5}, []vg.Point{from, base})
	c.FillPolygon(accent, []vg.Point{to, base.Add(side), base.Sub(side)})
}
