package chart

import (
	"encoding/xml"
	"image/color"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"pgregory.net/rapid"

	"hpcsim/internal/record"
	_ "hpcsim/internal/testutil/testseed"
)

func drawMagnitude(t *rapid.T) float64 {
	return math.Pow(10, rapid.Float64Range(-12, 12).Draw(t, "power"))
}

func TestShortNumbersReadBackToFourDigits(t *testing.T) {
	suffixes := strings.NewReplacer("k", "e3", "M", "e6", "G", "e9")
	rapid.Check(t, func(t *rapid.T) {
		value := drawMagnitude(t)
		read, err := strconv.ParseFloat(suffixes.Replace(Short(value)), 64)
		require.NoError(t, err)
		require.InEpsilon(t, value, read, 5.1e-4)
	})
}

func TestAnAxisHasAFewRoundSteps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		span := drawMagnitude(t)
		step := roundStep(span)
		require.Regexp(t, `^[125]\.0+e`, strconv.FormatFloat(step, 'e', 6, 64))
		require.True(t, span/step > 2.79 && span/step < 7.01, "%v steps", span/step)
	})
}

func TestLogTicksThinOutAsTheRangeGrows(t *testing.T) {
	for most, want := range map[float64]string{30: "2 5 10 20", 2e4: "10 100 1000 10k", 1e7: "100 10k 1M"} {
		var labels string
		for _, tick := range LogTicks(1.5, most) {
			labels += " " + tick.Label
		}
		assert.Equal(t, strings.Fields(want), strings.Fields(labels))
	}
}

func TestShadesDarkenSteadily(t *testing.T) {
	brightness := func(share float64) uint16 { return color.Gray16Model.Convert(shade(share)).(color.Gray16).Y }
	for percent := range 100 {
		assert.Less(t, brightness(float64(percent+1)/100), brightness(float64(percent)/100), percent)
	}
	assert.Equal(t, shade(1), shade(7))
}

func TestTextIsShortenedOnlyWhenItMustBeAndKeepsBothEnds(t *testing.T) {
	s := style(fontSize, text.XLeft)
	rapid.Check(t, func(t *rapid.T) {
		words, room := rapid.StringMatching(`[a-zéW]{1,80}`).Draw(t, "words"), vg.Length(rapid.IntRange(40, 300).Draw(t, "room"))
		fitted := fit(s, words, room)
		require.LessOrEqual(t, s.Width(fitted), room)
		start, end, shortened := strings.Cut(fitted, "…")
		require.Equal(t, s.Width(words) > room, shortened)
		require.True(t, strings.HasPrefix(words, start) && strings.HasSuffix(words, end), fitted)
	})
}

func TestEveryDrawingIsValidSVGWhateverItsWordsAndValues(t *testing.T) {
	const words = `<b>&"é`
	side := Side{words, []string{"\x00", "\xff"}}
	for _, value := range []float64{0, 1e-15, 3, 1e15} {
		for name, drawing := range map[string]Drawing{
			"bars":     Bars([]Bar{{Label: words, Parts: []float64{value}, Margin: value}}, nil, seconds),
			"heat":     Heat(side, side, [][]float64{{value, 0}, {1, math.Inf(1)}}, Short),
			"lines":    Lines(side, []float64{1, 2}, []string{"a", "b"}, Panel{Curves: [][]float64{{value, math.NaN()}, {value, value * value}}}),
			"timeline": Timeline([]record.Track{{}}, []string{words}, 0, int64(value), seconds),
			"loads":    Loads([]record.Resource{{Name: words, Load: []byte{7}}}, 1, int64(value), seconds),
			"map":      Map(record.Map{Cells: []record.Cell{{Busy: min(value, 1), Gateway: true}}, Labels: []record.Label{{Text: words}}}),
		} {
			figure := Figure{Title: name, Drawing: drawing}
			var parsed struct {
				Texts []string `xml:"g>text"`
			}
			svg := figure.SVG()
			require.NoError(t, xml.Unmarshal(svg, &parsed), "%s of %v", name, value)
			assert.Subset(t, parsed.Texts, []string{name, words}, "%s of %v", name, value)
			assert.NotRegexp(t, "NaN|Inf", string(svg), "%s of %v", name, value)
			assert.Equal(t, svg, figure.SVG(), "%s of %v", name, value)
		}
	}
}

func TestEveryTextIsHeldToTheWidthThatItWasLaidOutWith(t *testing.T) {
	const label = "aggregators = 16, contention-aware"
	figure := Figure{Title: "<text >", Drawing: Bars([]Bar{{Label: label, Parts: []float64{1}}}, nil, seconds)}
	for _, svg := range [][]byte{figure.SVG(), figure.NarrowSVG()} {
		var parsed struct {
			Texts []struct {
				Words  string  `xml:",chardata"`
				Length float64 `xml:"textLength,attr"`
			} `xml:"g>text"`
		}
		require.NoError(t, xml.Unmarshal(svg, &parsed))
		require.NotEmpty(t, parsed.Texts)
		for _, one := range parsed.Texts {
			if one.Words != figure.Title {
				assert.InDelta(t, float64(style(fontSize, text.XLeft).Width(one.Words)), one.Length, 0.06, one.Words)
			}
		}
	}
}

func TestOnlyLogarithmicScalesAreMarkedSo(t *testing.T) {
	drawn := func(xs, ys []float64) string {
		return string(Figure{Drawing: Lines(Side{"x", []string{"a", "b", "c"}}, xs, []string{""}, Panel{Label: "y", Curves: [][]float64{ys}})}.SVG())
	}
	even, growing := []float64{1, 2, 3}, []float64{1, 10, 100}
	assert.NotContains(t, drawn(even, even), "log scale")
	assert.Equal(t, []string{"x, log scale"}, regexp.MustCompile(`., log scale`).FindAllString(drawn(growing, even), -1))
	assert.Equal(t, []string{"y, log scale"}, regexp.MustCompile(`., log scale`).FindAllString(drawn(even, growing), -1))
	assert.Contains(t, string(Figure{Drawing: Heat(Side{"x", []string{"a"}}, Side{"y", []string{"a"}}, [][]float64{{1}}, Short)}.SVG()), "log scale")
}
