package chart

import (
	"fmt"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"hpcsim/internal/record"
)

const aboveStrips vg.Length = 12

// stripHeight has a second line where the names do not fit beside the cells.
func stripHeight(room vg.Length) vg.Length {
	if room <= narrowWidth+1 {
		return 2 * lineHeight
	}
	return lineHeight
}

func stripsHeight(strips []record.Strip, room vg.Length) vg.Length {
	if len(strips) == 0 {
		return 0
	}
	return aboveStrips + vg.Length(len(strips))*stripHeight(room)
}

// drawStrips draws a row for each class of resource, and names its busiest after it.
func drawStrips(c draw.Canvas, strips []record.Strip) {
	const labelWidth, widestCell, half = 125, 13, lineHeight/2 - 2
	label, note, cellsWidth := style(fontSize, text.XRight), style(fontSize, text.XLeft), min(192, c.Size().X-labelWidth)
	for row, strip := range strips {
		left, y := c.Min.X+labelWidth, c.Max.Y-aboveStrips-vg.Length(row)*stripHeight(c.Size().X)-lineHeight/2
		write(c, label, left-6, y, fit(label, fmt.Sprintf("%s × %d", strip.Class, strip.Count), labelWidth-6))
		pitch := min(widestCell, cellsWidth/vg.Length(len(strip.Cells)))
		for i, cell := range strip.Cells {
			x := left + vg.Length(i)*pitch
			if box(c, shade(cell.Busy), x, y-half, x+pitch-1, y+half); cell.Fault != "" {
				faultMarks[cell.Fault].draw(c, vg.Point{X: x + (pitch-1)/2, Y: y}, pitch/3)
			}
		}
		if x := left + vg.Length(strip.Busiest)*pitch; strip.IsLimit {
			c.SetLineStyle(draw.LineStyle{Color: accent, Width: 1.5})
			c.Stroke(vg.Rectangle{Min: vg.Point{X: x - 0.7, Y: y - half - 0.7}, Max: vg.Point{X: x + pitch - 0.3, Y: y + half + 0.7}}.Path())
		}
		busiest, x := strip.Cells[strip.Busiest], left+cellsWidth+6
		if isNarrow(c) {
			x, y = left, y-lineHeight
		}
		write(c, note, x, y, fit(note, busiest.Name+": "+percent(busiest.Busy), c.Max.X-x))
	}
}
