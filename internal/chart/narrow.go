package chart

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// narrowWidth is about that of a phone, so that letters keep their size there.
const narrowWidth vg.Length = 290

func isNarrow(c draw.Canvas) bool { return c.Size().X <= narrowWidth+1 }

// NarrowSVG returns the figure at about half its width. It has no title, since only a page could wrap that.
func (f Figure) NarrowSVG() []byte {
	const edge = 2
	// The extra line is for a legend that wraps.
	sized := &measuringCanvas{Canvas: vgsvg.New(narrowWidth+2*edge, f.height+f.growth+lineHeight+2*edge)}
	c := draw.New(sized)
	box(c, color.White, c.Min.X, c.Min.Y, c.Max.X, c.Max.Y)
	f.draw(draw.Crop(c, edge, -edge, edge, -edge))
	return sized.svg()
}
