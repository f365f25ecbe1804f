//go:build browser

package e2e

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim"
)

var commandWord = regexp.MustCompile(`"[^"]*"|\S+`)

// csvOfCommand runs the command that the page shows, as if in the folder of a download.
func (b tab) csvOfCommand(selector, file string) string {
	var args []string
	for _, word := range commandWord.FindAllString(b.text(fmt.Sprintf(`$(%q).textContent`, selector)), -1)[1:] {
		if word == filepath.Base(file) {
			word = file
		}
		args = append(args, strings.Trim(word, `"`))
	}
	var stdout, stderr bytes.Buffer
	require.Zero(b.t, hpcsim.Execute(b.t.Context(), append(args, "--csv"), &stdout, &stderr, extensions), "%s", &stderr)
	return stdout.String()
}

// checkDownloads holds the scenario and the command to the CSV, and returns the scenario.
func (b tab) checkDownloads() string {
	b.t.Helper()
	csv, file := b.read(b.download("#save-csv")), b.download("#save-scenario")
	assert.Equal(b.t, csv, execute(b.t, "run --csv "+file))
	assert.Equal(b.t, csv, b.csvOfCommand("#command", file))
	return b.read(file)
}

func everyDownloadGivesTheScreensNumbers(b tab) {
	b, t := b.withLab(), b.t
	b.open("scenario", "halo-mapping")
	b.turn("workload.size", "128 KiB")
	b.edit("iterations = 5", "iterations = 2 # mine")
	b.run()
	both := b.checkDownloads()
	assert.Regexp(t, `(?m)^size = "128 KiB"`, both)
	assert.Contains(t, both, "# mine")

	b.turn("workload.size", "64 KiB")
	assert.Equal(t, both, b.read(b.download("#save-scenario")), "the download goes with the result on show")
	b.run()
	assert.Equal(t, b.text(`$("#text").value`), b.checkDownloads())

	b.open("lesson", "bisection")
	b.run()
	b.checkDownloads()
	b.turn("machine.dims", b.text(`$("#controls option").value`))
	b.run()
	b.checkDownloads()
}

func whatIsTooLargeCanBeDownloaded(b tab) {
	b, t := b.withLab("--max-ranks", "100"), b.t
	b.open("lesson", "bisection")
	b.run()
	b.turn("machine.dims", b.text(`$("#controls option:last-child").value`))
	b.press("#run", kb.Enter)
	b.until(`$("#problems").innerText.includes("Too large: the run has 256 ranks")`)
	assert.Contains(t, b.text(`$("#problems").innerText`), "--max-ranks")
	b.holds(`all("a[download]").filter(a => a.checkVisibility()).length == 1`)
	b.shoot("too-large")
	file, want := b.download("#save-refused"), execute(t, "run --csv lessons/bisection machine.dims=16x16")
	assert.Equal(t, want, execute(t, "run --csv "+file))
	assert.Equal(t, want, b.csvOfCommand("#command-refused", file))

	b.edit("1 MB", "2 MB")
	b.until(`!$("#elsewhere").hidden && $("#command-refused").textContent.endsWith(".toml")`)
	assert.Equal(t, execute(t, "run --csv lessons/bisection machine.dims=16x16 workload.size=2MB"), execute(t, "run --csv "+b.download("#save-refused")))
}

func aStoppedSweepKeepsItsFinishedRuns(b tab) {
	b, t := b.withLab("--timeout", "5s"), b.t
	b.open("scenario", "pingpong", "text", twoNodes+"[sweep]\n'workload.fault' = ['none', 'endless', 'deadlock']\n")
	b.press("#run", kb.Enter)
	b.until(`$("#status").textContent.startsWith("Stopped after 1 of 3 runs") && ` + resultIsWhole)
	check := func() {
		assert.Contains(t, b.text(`$("#problems").innerText`), "--timeout")
		assert.Contains(t, b.text(`$("#finding").innerText`), "Only 1 of the 3 runs finished")
		assert.Equal(t, "false,true,true", b.text(`all("#look option").map(o => o.disabled)`))
		assert.Regexp(t, `0,none,ok,false,0.001,(?s).*1,endless,failed.*--timeout`, b.read(b.download("#save-csv")))
	}
	check()
	b.shoot("timeout")
	b.reload()
	b.until(resultIsWhole)
	check()
}

const workOnPage = `JSON.stringify([all("#choices input").map(i => [i.checked, i.disabled]), $("#verdict").innerText, $("#finding").innerText, $("#table").innerText,
	all("#controls select").map(s => s.value), $("#text").value, $("#stale").hidden, $("#look").value, $("#inside output").value, Math.round(scrollY)])`

func workOutlastsReloadAndBack(b tab) {
	b, t := b.withLab(), b.t
	b.open("lesson", "bisection")
	b.press("#choices input", " ")
	b.reload()
	b.holds(`$("#choices input").checked && $("#result").hidden`, "a prediction is kept before its run")
	b.run()
	verdict := b.text(`$("#verdict").innerText`)
	assert.Contains(t, verdict, "Not as you predicted")
	b.run()
	assert.Equal(t, verdict, b.text(`$("#verdict").innerText`), "a second run leaves it")

	b.press("#look", kb.ArrowUp)
	b.until(`location.hash.includes("run=0") && ` + resultIsWhole)
	b.turn("machine.routing", "adaptive")
	b.press("input[type=range]", kb.ArrowRight+kb.ArrowRight)
	b.text(`scrollTo(0, 900)`)
	b.until(`scrollY == 900`)
	work := b.text(workOnPage)
	isBack := fmt.Sprintf(`%s && $("#inside output") && %s == %q`, resultIsWhole, workOnPage, work)
	b.reload()
	b.until(isBack)

	b.text(`$("#next").click()`)
	b.until(`$("#kind").textContent.startsWith("Lesson 4") && $("#result").hidden && !$("#verdict").innerText && !$("#choices :checked") && scrollY == 0`)
	b.text(`history.back()`)
	b.until(isBack)

	b.press("nav a", kb.Enter)
	b.until(`!$("#home").hidden`)
	b.press("#lessons li:nth-child(3) a", kb.Enter)
	b.until(resultIsWhole)
	assert.Equal(t, verdict, b.text(`$("#verdict").innerText`), "the list leads back to the work")
	b.edit("1 MB", "3 MB")
	b.reload()
	assert.Contains(t, b.text(`$("#text").value`), "3 MB", "even the last keystrokes are kept")

	b.press("#again", kb.Enter)
	b.holds(`all("#choices input").every(i => !i.checked && !i.disabled) && !$("#verdict").innerText && $("#result").hidden`)
}

func onlyTheQuestionsSettingsAreJudged(b tab) {
	b, t := b.withLab(), b.t
	b.open("lesson", "fanout")
	assert.Contains(t, b.text(`$("#prediction").innerText`), "on its way for: 0 µs")
	b.holds(`$("#verdict").matches("[role=status][aria-live=polite]") && !$("#verdict").closest("[hidden]")`, "a screen reader hears only of a region that is there before")
	b.press("#choices input", " "+kb.ArrowDown+kb.ArrowDown)
	b.turn("machine.interface_latency", "100 µs")
	assert.Contains(t, b.text(`$("#prediction").innerText`), "a run will not judge your prediction")
	b.run()
	assert.Contains(t, b.text(`$("#finding").innerText`), "“fanout = 16” is fastest")
	assert.Regexp(t, `^Your prediction is not judged yet.*100 µs\.$`, b.text(`$("#verdict").innerText`))
	assert.NotContains(t, b.text(`document.body.innerText`), "So a fan-out of 4 is the fastest")
	b.shoot("not-judged")
	b.turn("machine.interface_latency", "0 µs")
	b.press("#as-asked", kb.Enter)
	b.until(`$("#verdict").innerText.includes("Not as you predicted")`)

	b.press("#again", kb.Enter)
	b.press("#choices input", " "+kb.ArrowDown+kb.ArrowDown)
	b.turn("machine.interface_latency", "100 µs")
	b.run()
	b.press("#as-asked", kb.Enter)
	b.until(`$("#verdict").innerText.includes("Not as you predicted")`)
	assert.Contains(t, b.text(`$("#finding").innerText`), "“fanout = 4” is fastest")
	b.text(`history.back()`)
	b.until(`$("#finding").innerText.includes("“fanout = 16” is fastest") && !$("#result").hidden`)
	assert.Regexp(t, `^This run has other settings than the question.*100 µs.*you predicted “A fan-out of 16”, and the answer was “A fan-out of 4”`, b.text(`$("#verdict").innerText`))
}

func aLinkLosesNoPin(b tab) {
	b, t := b.withLab(), b.t
	pins := func(seeds ...int) (pairs []string) {
		for _, seed := range seeds {
			pairs = append(pairs, "pin", link("scenario", "pingpong", "text", fmt.Sprintf("seed = %d\n%s", seed, twoNodes)))
		}
		return pairs
	}
	const seeds = `["#cards", "#waiting"].map(s => $(s).innerText.match(/(?<=seed = )\d/g)?.join(""))`
	b.open(pins(1, 2, 3, 4)...)
	b.text(fmt.Sprintf(`location.hash = %q`, link(pins(4, 5, 6, 7, 8)...)))
	b.until(seeds + ` == "456781,23"`)
	assert.Contains(t, b.text(`$("#pins-count[role=alert]").innerText`), "There are 8 pins")
	b.reload()
	b.until(seeds + ` == "456781,23"`)
	b.untilPinsAreWhole(6)
	b.shoot("waiting-pins")
	b.press("#waiting li:last-child button", kb.Enter)
	b.until(seeds + ` == "345678,12"`)
	b.press("#cards .heading button", kb.Enter)
	b.until(seeds + ` == "456781,2"`)
	assert.Equal(t, 7, strings.Count(b.text(`location.hash`), "pin="))
}
