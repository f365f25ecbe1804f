package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Side is the values of one key along a heat map.
type Side struct {
	Name   string
	Labels []string
}

// Heat draws values by row and column, darker where they are higher, on a logarithmic scale. Infinity is a gap. The lowest is outlined.
func Heat(across, down Side, values [][]float64, format func(float64) string) Drawing {
	const tallest, usualRow = 420, 22
	rowHeight := min(usualRow, tallest/vg.Length(len(down.Labels)))
	return Drawing{height: rowHeight*vg.Length(len(down.Labels)) + 2*lineHeight + 4 + axisHeight, draw: func(c draw.Canvas) {
		least, leastPositive, most := math.Inf(1), math.Inf(1), 0.0
		for _, row := range values {
			for _, v := range row {
				if least = min(least, v); v > 0 && !math.IsInf(v, 0) {
					leastPositive, most = min(leastPositive, v), max(most, v)
				}
			}
		}
		colourScale(c, format(least), format(most)+" ("+logarithmic+")")
		right, centred := style(fontSize, text.XRight), style(fontSize, text.XCenter)
		var labelWidth, topWidth vg.Length
		for _, label := range append([]string{down.Name}, down.Labels...) {
			labelWidth = min(max(labelWidth, right.Width(label)), width/4, c.Size().X/3)
		}
		for _, label := range across.Labels {
			topWidth = min(max(topWidth, centred.Width(label)), width/6)
		}
		left, top := c.Min.X+labelWidth+8, c.Max.Y-2*lineHeight-4
		columnWidth := (c.Max.X - left) / vg.Length(len(across.Labels))
		write(c, right, left-6, top+lineHeight/2, fit(right, down.Name, labelWidth+1))
		write(c, centred, (left+c.Max.X)/2, c.Min.Y+lineHeight/2, fit(centred, across.Name, width/2))
		for column, label := range across.Labels {
			if every := int(topWidth*1.1/columnWidth) + 1; column%every == 0 {
				write(c, centred, left+(vg.Length(column)+0.5)*columnWidth, c.Min.Y+axisHeight-lineHeight/2-1, fit(centred, label, topWidth+1))
			}
		}
		var best vg.Rectangle
		for row, label := range down.Labels {
			y := top - vg.Length(row+1)*rowHeight
			if row%(int(fontSize*1.1/rowHeight)+1) == 0 {
				write(c, right, left-6, y+rowHeight/2, fit(right, label, labelWidth+1))
			}
			for column, v := range values[row] {
				if math.IsInf(v, 0) {
					continue
				}
				x, share, words := left+vg.Length(column)*columnWidth, 0.0, centred
				if v > 0 {
					share = math.Log(v/leastPositive) / max(math.Log(most/leastPositive), 0.01)
				}
				if box(c, shade(share), x, y, x+columnWidth-0.5, y+rowHeight-0.5); share > darkShade {
					words.Color = color.White
				}
				if rowHeight > fontSize && words.Width(format(v)) < columnWidth-3 {
					write(c, words, x+columnWidth/2, y+rowHeight/2, format(v))
				}
				if v == least && best == (vg.Rectangle{}) {
					best = vg.Rectangle{Min: vg.Point{X: x, Y: y}, Max: vg.Point{X: x + columnWidth - 0.5, Y: y + rowHeight - 0.5}}
				}
			}
		}
		c.SetLineStyle(draw.LineStyle{Color: palette[5], Width: 1.5})
		c.Stroke(best.Path())
	}}
}
