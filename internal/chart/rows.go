package chart

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"hpcsim/internal/record"
)

// An Axis says how to write values: in a unit of some size.
type Axis struct {
	Label string
	Unit  float64
}

// rows is a chart of labelled rows over one linear axis.
type rows struct {
	draw.Canvas
	left, right vg.Length
	from, to    float64
}

const axisHeight = 2*lineHeight + 2

func rowsHeight(count int) vg.Length {
	return vg.Length(count+1)*lineHeight + 4 + axisHeight
}

// newRows draws the labels and the axis, and leaves some room on the right.
func newRows(c draw.Canvas, labels []string, from, to float64, axis Axis, room vg.Length) rows {
	s, widest := style(fontSize, text.XRight), vg.Length(0)
	for _, label := range labels {
		widest = min(max(widest, s.Width(label)), max(0.42*c.Size().X, 0.5*narrowWidth))
	}
	if !(to > from) {
		to = from + axis.Unit
	}
	r := rows{c, c.Min.X + widest + 8, c.Max.X - room, from, to}
	for i, label := range labels {
		write(c, s, r.left-6, r.y(i), fit(s, label, widest+1))
	}
	step, bottom := roundStep(to-from), c.Min.Y+axisHeight
	if isNarrow(c) {
		step = roundStep(2 * (to - from))
	}
	for n := float64(int(from / step)); n*step <= to*(1+1e-9); n++ {
		if x := r.x(n * step); n*step >= from {
			c.StrokeLine2(draw.LineStyle{Color: faint, Width: 0.6}, x, bottom-2, x, c.Max.Y)
			write(c, style(fontSize, text.XCenter), x, bottom-lineHeight/2-1, fmt.Sprintf("%.6g", n*step/axis.Unit))
		}
	}
	write(c, style(fontSize, text.XCenter), min((r.left+r.right)/2, c.Max.X-s.Width(axis.Label)/2), c.Min.Y+lineHeight/2-1, axis.Label)
	return r
}

func (r rows) x(value float64) vg.Length {
	return r.left + (r.right-r.left)*vg.Length((min(max(value, r.from), r.to)-r.from)/(r.to-r.from))
}

func (r rows) y(row int) vg.Length { return r.Max.Y - (vg.Length(row)+0.5)*lineHeight }

func (r rows) bar(row int, from, to float64, fill color.Color) {
	const half = lineHeight/2 - 2
	box(r.Canvas, fill, r.x(from), r.y(row)-half, r.x(to), r.y(row)+half)
}

// A Bar is parts laid end to end, with a margin of error about its end and a note after it.
type Bar struct {
	Label, Note string
	Parts       []float64
	Margin      float64
}

// Bars draws them from the top down. Parts names the parts.
func Bars(bars []Bar, parts []string, axis Axis) Drawing {
	return Drawing{height: rowsHeight(len(bars)), draw: func(c draw.Canvas) {
		var labels []string
		var keys []key
		longest, note, room := 0.0, style(fontSize, text.XLeft), vg.Length(10)
		for _, b := range bars {
			total := b.Margin
			for _, part := range b.Parts {
				total += part
			}
			labels, longest, room = append(labels, b.Label), max(longest, total), max(room, note.Width(b.Note)+6)
		}
		for i, name := range parts {
			keys = append(keys, key{name, palette[i%len(palette)]})
		}
		r := newRows(legend(c, keys), labels, 0, longest, axis, room)
		for row, b := range bars {
			end, y := 0.0, r.y(row)
			for i, part := range b.Parts {
				r.bar(row, end, end+part, palette[i%len(palette)])
				end += part
			}
			if line := (draw.LineStyle{Color: ink, Width: 1}); b.Margin > 0 {
				low, high := r.x(end-b.Margin), r.x(end+b.Margin)
				c.StrokeLine2(line, low, y, high, y)
				c.StrokeLine2(line, low, y-3, low, y+3)
				c.StrokeLine2(line, high, y-3, high, y+3)
			}
			write(c, note, r.x(end+b.Margin)+4, y, b.Note)
		}
	}}
}

// Reported is the kind of a slice that shows the reported time, beside a timeline of another length.
const Reported = "reported time"

var sliceKinds = []key{
	{record.Computing, palette[0]}, {record.InCollective, palette[1]}, {record.InMessages, palette[4]}, {record.InStorage, palette[2]},
	{record.InTransfer, palette[5]}, {record.InOverhead, palette[6]}, {record.Idle, rgb(0xc4cad3)}, {Reported, palette[3]},
}

// Timeline draws tracks between two times. Each narrow column shows the kind of slice that fills most of it.
func Timeline(tracks []record.Track, labels []string, from, to int64, axis Axis) Drawing {
	return Drawing{height: rowsHeight(len(tracks)), draw: func(c draw.Canvas) {
		const columns = 1100
		used, span := map[string]bool{}, float64(max(to-from, 1))
		filled := make([][columns]int, len(tracks)) // 1 + the kind
		for row, track := range tracks {
			var shares [columns][1 + MaxSeries]float64
			for _, s := range track.Slices {
				kind := 1 + slices.IndexFunc(sliceKinds, func(k key) bool { return k.name == s.Kind })
				start, end := float64(s.Start-from)/span*columns, float64(s.End-from)/span*columns
				for column := max(int(start), 0); column < columns && float64(column) < end; column++ {
					shares[column][kind] += min(end, float64(column+1)) - max(start, float64(column))
				}
			}
			for column, share := range shares {
				if kind := slices.Index(share[:], slices.Max(share[:])); kind > 0 {
					filled[row][column], used[sliceKinds[kind-1].name] = kind, true
				}
			}
		}
		r := newRows(legend(c, slices.DeleteFunc(slices.Clone(sliceKinds), func(k key) bool { return !used[k.name] })), labels, float64(from), float64(to), axis, 14)
		for row := range filled {
			for start, end := 0, 1; end <= columns; end++ {
				if kind := filled[row][start]; end == columns || filled[row][end] != kind {
					if kind > 0 {
						r.bar(row, float64(from)+span*float64(start)/columns, float64(from)+span*float64(end)/columns, sliceKinds[kind-1].colour)
					}
					start = end
				}
			}
			r.nameSlices(row, tracks[row].Slices)
		}
	}}
}

// nameSlices parts wide slices of one colour from each other, and names those that have the room.
func (r rows) nameSlices(row int, all []record.Slice) {
	const narrowest = 4
	s, y := style(8, text.XCenter), r.y(row)
	for i, slice := range all {
		left, right := r.x(float64(slice.Start)), r.x(float64(slice.End))
		if right-left < narrowest {
			continue
		} else if i > 0 && (all[i-1].Kind == slice.Kind || r.x(float64(all[i-1].Start)) > left-1) {
			r.StrokeLine2(draw.LineStyle{Color: color.White, Width: 0.6}, left, y-lineHeight/2, left, y+lineHeight/2)
		}
		if s.Color = color.White; slices.Contains([]string{record.InCollective, record.InMessages, record.Idle}, slice.Kind) {
			s.Color = ink
		}
		if slice.Name != slice.Kind && s.Width(slice.Name) < right-left-2 {
			write(r.Canvas, s, (left+right)/2, y, fit(s, slice.Name, right-left))
		}
	}
}

// Loads draws each resource as a strip over time, darker where it was busier.
func Loads(resources []record.Resource, step, length int64, axis Axis) Drawing {
	return Drawing{height: rowsHeight(len(resources)), draw: func(c draw.Canvas) {
		var labels []string
		for _, resource := range resources {
			labels = append(labels, resource.Name)
		}
		colourScale(c, "idle", "full")
		r := newRows(draw.Crop(c, 0, 0, 0, -lineHeight-4), labels, 0, float64(length), axis, 34)
		for row, resource := range resources {
			for i, percent := range resource.Load {
				// Each overlaps the next, or a hairline would show between them.
				r.bar(row, float64(int64(i)*step), float64(int64(i)*step)+1.2*float64(step), shade(float64(percent)/100))
			}
			write(c, style(fontSize, text.XLeft), r.right+4, r.y(row), percent(resource.Busy))
		}
	}}
}
