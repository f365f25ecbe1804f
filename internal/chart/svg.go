package chart

import (
	"bytes"
	"fmt"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A measuringCanvas notes how wide each text is in the font that the figure was laid out with.
type measuringCanvas struct {
	*vgsvg.Canvas
	widths []vg.Length
}

func (c *measuringCanvas) FillString(face font.Face, at vg.Point, words string) {
	c.widths = append(c.widths, face.Width(words))
	c.Canvas.FillString(face, at, words)
}

// SVG returns the figure as a file.
func (f Figure) SVG() []byte {
	c := &measuringCanvas{Canvas: vgsvg.New(f.size())}
	f.drawOn(c)
	return c.svg()
}

// svg holds each text to its width, so that a wider font than Arial is not cut off.
func (c *measuringCanvas) svg() []byte {
	var drawn bytes.Buffer
	_, _ = c.WriteTo(&drawn) // a buffer cannot fail
	const family, opening = `style="font-family:Liberation Sans`, "<text "
	pieces := bytes.Split(bytes.ReplaceAll(drawn.Bytes(), []byte(family), []byte(family+",Arial,sans-serif")), []byte(opening))
	out := bytes.Clone(pieces[0])
	for i, piece := range pieces[1:] {
		out = append(fmt.Appendf(out, `%stextLength="%.1f" lengthAdjust="spacingAndGlyphs" `, opening, c.widths[i]), piece...)
	}
	return out
}
