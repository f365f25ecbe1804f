package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"hpcsim/internal/record"
)

// accent points out the limit, and faultColour what is broken. Their marks differ in shape too.
var accent, faultColour = palette[5], rgb(0xD7191C)

// A mark is drawn on a white rim, so that it shows on any shade.
type mark struct {
	colour color.Color
	// Shape is filled, and without one the strokes are drawn: lines in a square from -1 to 1.
	shape   draw.GlyphDrawer
	strokes [][]vg.Point
}

var (
	aggregatorMark = mark{colour: palette[1], shape: draw.CircleGlyph{}}
	gatewayMark    = mark{colour: rgb(0xC2185B), shape: draw.PyramidGlyph{}}
	unusedMark     = mark{colour: rgb(0xb0b7c0), shape: draw.SquareGlyph{}}
	slowNodeMark   = mark{colour: faultColour, strokes: [][]vg.Point{{{X: -1}, {Y: 1}, {X: 1}, {Y: -1}, {X: -1}}}}
	limitMark      = mark{colour: accent, strokes: [][]vg.Point{{{X: -1, Y: -1}, {X: -1, Y: 1}, {X: 1, Y: 1}, {X: 1, Y: -1}, {X: -1, Y: -1}}}}
	linkMark       = mark{colour: accent, strokes: [][]vg.Point{{{X: -1}, {X: 1}}, {{X: 0.2, Y: 0.7}, {X: 1}, {X: 0.2, Y: -0.7}}}}
	faultMarks     = map[string]mark{
		record.Down: {colour: faultColour, strokes: [][]vg.Point{{{X: -1, Y: -1}, {X: 1, Y: 1}}, {{X: -1, Y: 1}, {X: 1, Y: -1}}}},
		record.Slow: {colour: faultColour, strokes: [][]vg.Point{{{X: -1, Y: -1}, {X: 1, Y: 1}}}},
	}
)

func (m mark) draw(c draw.Canvas, at vg.Point, radius vg.Length) {
	if radius = max(radius, 1.8); m.shape != nil {
		c.DrawGlyph(draw.GlyphStyle{Color: color.White, Shape: m.shape, Radius: radius + 0.8}, at)
		c.DrawGlyph(draw.GlyphStyle{Color: m.colour, Shape: m.shape, Radius: radius}, at)
		return
	}
	var path vg.Path
	for _, stroke := range m.strokes {
		path.Move(at.Add(stroke[0].Scale(radius)))
		for _, point := range stroke[1:] {
			path.Line(at.Add(point.Scale(radius)))
		}
	}
	thickness := min(radius/2, 1.6)
	for _, line := range []draw.LineStyle{{Color: color.White, Width: 2 * thickness}, {Color: m.colour, Width: thickness}} {
		c.SetLineStyle(line)
		c.Stroke(path)
	}
}

// A mapKey explains a mark. The first stands for the scale of shades.
type mapKey struct {
	name string
	mark mark
	x    vg.Length
	row  int
}

func mapKeys(m record.Map, room vg.Length) []mapKey {
	const scaleWidth = 200
	keys, s, x, row := []mapKey{{}}, style(fontSize, text.XLeft), vg.Length(scaleWidth), 0
	add := func(name string, mark mark, wanted bool) {
		if !wanted {
			return
		} else if name = fit(s, name, room-12); x+s.Width(name)+12 > room {
			x, row = 0, row+1
		}
		keys, x = append(keys, mapKey{name, mark, x + 4, row}), x+s.Width(name)+28
	}
	cells := m.Cells
	for _, strip := range m.Strips {
		cells = append(slices.Clip(cells), strip.Cells...)
	}
	has := func(test func(record.Cell) bool) bool { return slices.ContainsFunc(cells, test) }
	link, isPointedOut := pointedOut(m)
	add(link.Name, linkMark, isPointedOut)
	add("the limit", limitMark, has(func(c record.Cell) bool { return c.HasLimit }) || slices.ContainsFunc(m.Strips, func(s record.Strip) bool { return s.IsLimit }))
	add("aggregator", aggregatorMark, has(func(c record.Cell) bool { return c.Aggregator }))
	add("bridge or LNET router", gatewayMark, has(func(c record.Cell) bool { return c.Gateway }))
	add("slow node", slowNodeMark, has(func(c record.Cell) bool { return c.SlowNode }))
	for _, fault := range []string{record.Down, record.Slow} {
		onRouter := slices.ContainsFunc(m.Cells, func(c record.Cell) bool { return c.Fault == fault && !c.Cable })
		name := fault
		if onRouter {
			name += " (on a router's corner: one of its links)"
		}
		add(name, faultMarks[fault], has(func(c record.Cell) bool { return c.Fault == fault }) || slices.ContainsFunc(m.Edges, func(e record.Edge) bool { return e.Fault == fault }))
	}
	add("unused", unusedMark, has(func(c record.Cell) bool { return c.Unused }))
	return keys
}

func drawMapKeys(c draw.Canvas, keys []mapKey) {
	colourScale(c, "idle", "100% busy")
	for _, key := range keys[1:] {
		at := vg.Point{X: c.Min.X + key.x, Y: c.Max.Y - (vg.Length(key.row)+0.5)*lineHeight}
		key.mark.draw(c, at, 3.8)
		write(c, style(fontSize, text.XLeft), at.X+8, at.Y, key.name)
	}
}
