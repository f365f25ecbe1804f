package chart

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/record"
)

func render(t *testing.T, d Drawing) image.Image {
	picture, err := png.Decode(bytes.NewReader(Figure{Drawing: d}.PNG()))
	require.NoError(t, err)
	return picture
}

// patches returns the rectangles of a colour, from the top down, without those as small as a legend's.
func patches(picture image.Image, colour color.Color) (found []image.Rectangle) {
	const narrowest = 24
	for y := range picture.Bounds().Dy() {
		for x, start := 0, 0; x <= picture.Bounds().Dx(); x++ {
			if color.RGBAModel.Convert(picture.At(x, y)) == colour {
				continue
			} else if line := image.Rect(start, y, x, y+1); line.Dx() >= narrowest {
				if i := slices.IndexFunc(found, line.Inset(-1).Overlaps); i >= 0 {
					found[i] = found[i].Union(line)
				} else {
					found = append(found, line)
				}
			}
			start = x + 1
		}
	}
	return found
}

func onlyPatch(t *testing.T, picture image.Image, colour color.Color) image.Rectangle {
	found := patches(picture, colour)
	require.Len(t, found, 1)
	return found[0]
}

// edge is how many pixels smoothing and rounding may take from a length.
const edge = 3

var seconds = Axis{Label: "s", Unit: 1}

func TestBarsAreAsLongAsTheirValues(t *testing.T) {
	picture := render(t, Bars([]Bar{{Parts: []float64{8}}, {Parts: []float64{2, 3}}, {Parts: []float64{5}}}, []string{"first", "second"}, seconds))
	first, second := patches(picture, palette[0]), onlyPatch(t, picture, palette[1])
	require.Len(t, first, 3)
	unit := float64(first[0].Dx()) / 8
	assert.InDeltaSlice(t, []float64{2 * unit, 5 * unit, 3 * unit}, []int{first[1].Dx(), first[2].Dx(), second.Dx()}, edge)
	assert.Equal(t, first[0].Min.X, first[2].Min.X)
	assert.InDelta(t, first[2].Max.X, second.Max.X, edge, "parts lie end to end")
}

func TestATimelineShowsItsWindowAndWhatFillsMostOfEachColumn(t *testing.T) {
	track := record.Track{Slices: []record.Slice{{End: 2e6, Kind: record.Computing}}}
	for at := int64(2e6); at < 9e6; at += 100 {
		track.Slices = append(track.Slices, record.Slice{Start: at, End: at + 30, Kind: record.Computing}, record.Slice{Start: at + 30, End: at + 100, Kind: record.InStorage})
	}
	picture := render(t, Timeline([]record.Track{track}, []string{"rank 0"}, 1e6, 5e6, seconds))
	computing, storage := onlyPatch(t, picture, palette[0]), onlyPatch(t, picture, palette[2])
	assert.InDelta(t, computing.Max.X, storage.Min.X, edge)
	assert.InDelta(t, float64(storage.Dx())/3, computing.Dx(), edge)
}

func TestAHeatMapShadesByTheLogarithmAndLeavesGaps(t *testing.T) {
	side := Side{"key", []string{"a", "b"}}
	picture := render(t, Heat(side, side, [][]float64{{1, 1000}, {1e6, math.Inf(1)}}, func(float64) string { return "" }))
	least, middle, most := onlyPatch(t, picture, shade(0)), onlyPatch(t, picture, shade(0.5)), onlyPatch(t, picture, shade(1))
	assert.True(t, least.Max.X < middle.Min.X && least.Max.Y < most.Min.Y, "%v %v %v", least, middle, most)
	assert.Equal(t, rgb(0xFFFFFF), color.RGBAModel.Convert(picture.At(middle.Min.X+20, most.Min.Y+20)))
	outline := patches(picture, palette[5])
	require.Len(t, outline, 2)
	assert.True(t, least.In(outline[0].Union(outline[1])), "the lowest is outlined")
}

func TestAMapPutsItsCellsOnTheirGridAndShadesThemOnAFixedScale(t *testing.T) {
	picture := render(t, Map(record.Map{Cells: []record.Cell{{}, {X: 3, Busy: 0.25}, {Y: 1, Busy: 0.5}, {X: 1, Unused: true}}}))
	idle, half, busiest := onlyPatch(t, picture, shade(0)), onlyPatch(t, picture, shade(0.25)), onlyPatch(t, picture, shade(0.5))
	assert.Empty(t, patches(picture, shade(1)))
	pitch := busiest.Min.Y - idle.Min.Y
	assert.Greater(t, pitch, idle.Dy())
	assert.InDelta(t, 3*pitch, half.Min.X-idle.Min.X, edge)
}

func TestALoadIsDrawnAtItsTime(t *testing.T) {
	picture := render(t, Loads([]record.Resource{{Load: []byte{100, 100, 100, 50, 0}}}, 10, 50, seconds))
	full, half := onlyPatch(t, picture, shade(1)), onlyPatch(t, picture, shade(0.5))
	assert.InDelta(t, float64(full.Dx())/3, half.Dx(), edge)
	assert.InDelta(t, full.Max.X, half.Min.X, edge)
}
