// Package chart draws figures as SVG or PNG, the same bytes every time. Its colours can be told apart without telling red from green.
package chart

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"hpcsim/sim/settings"
)

// A Drawing is a figure without its title.
type Drawing struct {
	height vg.Length
	draw   func(draw.Canvas)
	// Grid is that of a map.
	Grid Grid
	// growth is what it adds to its height when it is narrow.
	growth vg.Length
}

// A Figure is a drawing with its words. Its name is that of its files.
type Figure struct {
	Name, Title, Caption string
	Drawing
}

const (
	width       vg.Length = 560
	margin      vg.Length = 10
	titleHeight vg.Length = 24
	lineHeight  vg.Length = 15
	fontSize    vg.Length = 10
)

// palette is Okabe and Ito's.
var palette = []color.Color{rgb(0x0072B2), rgb(0xE69F00), rgb(0x009E73), rgb(0xCC79A7), rgb(0x56B4E9), rgb(0xD55E00), rgb(0x555555), rgb(0xC9BC1F)}

var ink, faint = rgb(0x1c2430), rgb(0xd9dee5)

func rgb(hex uint32) color.Color {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xFF}
}

// darkShade is the share above which text on a shade must be white.
const darkShade = 0.55

// shade runs from light at 0 to dark at 1.
func shade(share float64) color.Color {
	stops := [][3]float64{{232, 238, 245}, {150, 198, 226}, {52, 128, 189}, {8, 40, 95}}
	at := min(max(share, 0), 1) * float64(len(stops)-1)
	low := min(int(at), len(stops)-2)
	mix := func(i int) uint8 { return uint8(stops[low][i] + (at-float64(low))*(stops[low+1][i]-stops[low][i])) }
	return color.RGBA{mix(0), mix(1), mix(2), 0xFF}
}

func style(size vg.Length, align text.XAlignment) text.Style {
	return text.Style{Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, XAlign: align, YAlign: text.YCenter, Handler: plot.DefaultTextHandler}
}

// fit shortens a text in its middle until it is no wider than some room.
func fit(s text.Style, words string, room vg.Length) string {
	const longest = 200
	runes := []rune(settings.Printable(strings.ToValidUTF8(words, "?")))
	if len(runes) <= longest && s.Width(string(runes)) <= room {
		return string(runes)
	}
	for half := min(len(runes), longest)/2 - 1; half > 0; half-- {
		if short := string(runes[:half]) + "…" + string(runes[len(runes)-half:]); s.Width(short) <= room {
			return short
		}
	}
	return ""
}

// wrap breaks a text into lines no wider than some room.
func wrap(s text.Style, words string, room vg.Length) (lines []string) {
	for word := range strings.FieldsSeq(words) {
		if last := len(lines) - 1; last >= 0 && s.Width(lines[last]+" "+word) <= room {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	for i := range lines {
		lines[i] = fit(s, lines[i], room)
	}
	return lines
}

func percent(share float64) string {
	if share > 0 && share < 0.005 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

func write(c draw.Canvas, s text.Style, x, y vg.Length, words string) {
	if words != "" {
		c.FillText(s, vg.Point{X: x, Y: y + s.Font.Size/8}, words)
	}
}

func box(c draw.Canvas, fill color.Color, left, bottom, right, top vg.Length) {
	c.SetColor(fill)
	c.Fill(vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: right, Y: top}}.Path())
}

func (f Figure) size() (w, h vg.Length) { return width, f.height + titleHeight + 2*margin }

func (f Figure) drawOn(sized vg.CanvasSizer) {
	c := draw.New(sized)
	box(c, color.White, c.Min.X, c.Min.Y, c.Max.X, c.Max.Y)
	title := style(12, text.XLeft)
	write(c, title, margin, c.Max.Y-margin-6, fit(title, f.Title, width-2*margin))
	f.draw(draw.Crop(c, margin, -margin, margin, -margin-titleHeight))
}

// PNG returns the figure as a file.
func (f Figure) PNG() []byte {
	const dotsPerInch = 144
	var out bytes.Buffer
	c := vgimg.NewWith(vgimg.UseWH(f.size()), vgimg.UseDPI(dotsPerInch))
	f.drawOn(c)
	_, _ = vgimg.PngCanvas{Canvas: c}.WriteTo(&out)
	return out.Bytes()
}

// Short writes a number for an axis.
func Short(value float64) string {
	for _, big := range []struct {
		size   float64
		suffix string
	}{{1e9, "G"}, {1e6, "M"}, {1e3, "k"}} {
		if math.Abs(value) >= max(big.size, 1e4) {
			return fmt.Sprintf("%.4g%s", value/big.size, big.suffix)
		}
	}
	return fmt.Sprintf("%.4g", value)
}

// roundStep returns 1, 2 or 5 times a power of ten that cuts a span into about six.
func roundStep(span float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(span / 7))))
	for _, step := range []float64{1, 2, 5} {
		if span/(step*power) <= 7 {
			return step * power
		}
	}
	return 10 * power
}

// LogTicks labels the powers of ten, and twice and five times those if the range is short.
func LogTicks(least, most float64) (ticks []plot.Tick) {
	decades := math.Log10(most / least)
	for power := int(math.Floor(math.Log10(least))); math.Pow10(power) <= most; power++ {
		for _, step := range []float64{1, 2, 5} {
			tick := plot.Tick{Value: step * math.Pow10(power)}
			if decades < 2.5 || step == 1 && (decades < 5 || power%2 == 0) {
				tick.Label = Short(tick.Value)
			}
			if tick.Value >= least && tick.Value <= most {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

// A key explains one colour.
type key struct {
	name   string
	colour color.Color
}

// legend draws keys along the top, and returns the canvas below them.
func legend(c draw.Canvas, keys []key) draw.Canvas {
	s, x, y := style(fontSize, text.XLeft), c.Min.X, c.Max.Y-lineHeight/2
	for _, k := range keys {
		if x > c.Min.X && x+12+s.Width(k.name) > c.Max.X {
			c, x, y = draw.Crop(c, 0, 0, 0, -lineHeight), c.Min.X, y-lineHeight
		}
		box(c, k.colour, x, y-4, x+8, y+4)
		write(c, s, x+12, y, k.name)
		x += s.Width(k.name) + 26
	}
	return draw.Crop(c, 0, 0, 0, -lineHeight-4)
}

// colourScale explains shade along the top.
func colourScale(c draw.Canvas, low, high string) (right vg.Length) {
	const steps, each = 24, 4
	s, y := style(fontSize, text.XLeft), c.Max.Y-lineHeight/2
	write(c, s, c.Min.X, y, low)
	x := c.Min.X + s.Width(low) + 5
	for i := vg.Length(0); i < steps; i++ {
		box(c, shade(float64(i)/(steps-1)), x+i*each, y-4, x+(i+1)*each+0.3, y+4)
	}
	write(c, s, x+steps*each+5, y, high)
	return x + steps*each + 5 + s.Width(high)
}
