//go:build browser

package e2e

import (
	"fmt"
	"slices"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// column returns the heading that starts with some words in the first table of an element, and the cells below it.
func (b tab) column(selector, words string) []string {
	b.t.Helper()
	return evaluate[[]string](b, fmt.Sprintf(`(table => [...table.tHead.rows[0].cells].filter(h => h.textContent.startsWith(%q)).slice(0, 1).flatMap(h =>
		[...table.rows].filter(row => !row.matches(".group")).map(row => row.cells[h.cellIndex].textContent)))($(%q).querySelector("table"))`, words, selector))
}

func pinsShareTheirUnits(b tab) {
	b, t := b.withLab(), b.t
	// Each message has a link of 1 GB/s to itself, or shares it with three others.
	sized := func(size string) string {
		return link("lesson", "bisection", "text", "machine = {kind = 'torus', dims = [8, 8], wrap = [false, false], link_bandwidth = '1 GB/s'}\n"+
			"workload.kind = 'flows'\nsweep.'workload.pattern' = ['shift', 'bisection']\nworkload.size = '"+size+"'")
	}
	b.open("pin", sized("120 kB"), "pin", sized("1.2 MB"), "pin", link("lesson", "latency"))
	b.untilPinsAreWhole(3)
	assert.Equal(t, []string{"time (µs)", "120.0", "480.0", "1,200.0", "4,800.0"}, b.column("#compared", "time"))
	assert.Equal(t, "time (µs),time (µs)", b.text(`all("#compared thead th").map(h => h.textContent).filter(text => text.startsWith("time"))`))
	b.holds(`all("#compared td[data-column^=time]").every(cell => /^[\d.,]+$/.test(cell.textContent))`)
}

// smallestLabel is the size in pixels of the smallest letters in the plots that are on show.
const smallestLabel = `Math.min(...all("figure img").filter(image => image.checkVisibility()).flatMap(image => {
	const svg = decodeURIComponent(image.src), scale = image.clientWidth / svg.match(/viewBox="0 0 ([\d.]+)/)[1];
	return [...svg.matchAll(/font-size:([\d.]+)px/g)].map(match => match[1] * scale);
}))`

const nothingIsCut = `all("main .scroll, #pins, #cards article, figure").every(e => e.scrollWidth <= e.clientWidth) &&
	all("main td, main th, main select, main button, main img, main canvas").every(e => !e.checkVisibility() || e.getBoundingClientRect().right <= innerWidth)`

func nothingIsCutOrTooSmall(b tab) {
	b = b.withLab()
	pins := []string{"lesson", "amdahl", "pin", link("lesson", "amdahl", "workload.scaling", "weak")}
	for _, name := range []string{"amdahl", "aggregators", "fanout", "pim", "saturation"} {
		pins = append(pins, "pin", link("lesson", name))
	}
	b.open(pins...)
	b.run()
	b.untilPinsAreWhole(6)
	for _, width := range []int{1280, 800, 390} {
		b.resize(width, 800)
		b.until(nothingIsCut)
		assert.GreaterOrEqual(b.t, evaluate[float64](b, smallestLabel), 9.0, "at %d px", width)
		// The machine is drawn at the size at which it is shown, so its letters keep theirs.
		b.until(`all("canvas").length > 0 && all("canvas").every(c => Math.abs(c.width / devicePixelRatio - c.clientWidth) <= 1)`)
		if b.shoot(fmt.Sprint("width-", width)); width == 1280 {
			b.holds(`!$("#pins .stacked")`, "a laptop has room for whole rows")
		}
	}
}

func theMachineIsAControl(b tab) {
	b, t := b.withLab(), b.t
	b.open("scenario", "pingpong")
	b.turn("machine.preset", "theta")
	b.run()
	assert.Equal(t, "hpcsim run pingpong machine.preset=theta", b.text(`$("#command").textContent`))
	b.checkDownloads()

	b.open("scenario", "halo-mapping")
	b.turn("machine", "theta")
	b.run()
	assert.Regexp(t, `512 nodes of 4,392(?s).*leaves out job.mapping = CBAT`, b.text(`$("#footnotes").innerText`))
	assert.Contains(t, b.checkDownloads(), `preset = "theta"`)
	b.holds(`$("#finding .reason").getBoundingClientRect().bottom <= $("#table").getBoundingClientRect().top`, "the reason is beside the finding")
	b.shoot("machine")
}

func theMapLeadsWithTheRealLimit(b tab) {
	b, t := b.withLab(), b.t
	b.open("scenario", "mira-placement", "workload.aggregators", "8", "workload.strategy", "uniform")
	b.run()
	assert.Regexp(t, `^The limit is .*bridge.*9\d% busy`, b.text(`$(".map .lead").innerText`))
	assert.Regexp(t, `is 9\d% busy, and the busiest link \d+%$`, b.text(`$(".map output").value`))
	b.holds(`all(".strips .limit").length == 1`)
	b.shoot("bridges")
	b.resize(390, 800)
	b.until(nothingIsCut)
	b.shoot("bridges-narrow")
	b.resize(1280, 720)

	b.open("scenario", "broken-links", "run", "11")
	b.run()
	assert.Contains(t, b.text(`$(".map .keys").innerText`), "down")
	b.shoot("faults")

	b.open("scenario", "frontier-interfaces")
	b.run()
	assert.Contains(t, b.text(`$(".map .keys").innerText`), "the limit")
	b.shoot("limit")

	b.open("lesson", "bisection", "run", "1")
	b.run()
	busiest := b.text(`$("canvas").toDataURL()`)
	b.press(".finder input", "7-15")
	assert.Regexp(t, `link 7→15 .*25% busy`, b.text(`$(".finder [role=status]").innerText`), "one of the four flows of its row")
	assert.NotEqual(t, busiest, b.text(`$("canvas").toDataURL()`))
	b.press(".finder input", kb.End+"0")
	assert.Equal(t, "No such link had a load.", b.text(`$(".finder [role=status]").innerText`))
}

func lessonsShowWhatTheyAskAbout(b tab) {
	b, t := b.withLab(), b.t
	b.open("lesson", "amdahl", "pin", link("lesson", "amdahl", "workload.scaling", "weak"))
	b.run()
	b.untilPinsAreWhole(1)
	assert.Subset(t, b.column("#table", "speed-up"), []string{"1.00", "9.14", "18.62"}, "1000 / (50 + 950 / n)")
	assert.Contains(t, b.column("#compared", "speed-up"), "243.25", "(50 + 256 × 950) / 1000")

	b.open("lesson", "bisection")
	assert.Contains(t, b.text(`$("#question").innerText`), "the left half and the right half swap")
	loads := b.lab.run(b.lab.open("lessons/bisection").Scenario, "workload.pattern=bisection").Result.Loads
	var middle float64
	for _, cell := range loads.Cells[:64] {
		middle += cell.X / 64
	}
	var full int
	for _, edge := range loads.Edges {
		if from, to := loads.Cells[edge.From], loads.Cells[edge.To]; edge.Busy > 0.99 {
			xs := []float64{from.X, to.X}
			require.True(t, from.Y == to.Y && slices.Min(xs) < middle && middle < slices.Max(xs), "a full link joins the left half to the right")
			full++
		}
	}
	assert.Equal(t, 8, full, "one in each row")
}
