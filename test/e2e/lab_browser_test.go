//go:build browser

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/teach/lesson"
	"hpcsim/internal/teach/sandbox"
)

func everyLessonByKeyboard(b tab) {
	b, t := b.withLab(), b.t
	lessons, err := lesson.Load("")
	require.NoError(t, err)
	b.visit(b.url)
	b.shoot("home")
	b.press("#lessons a", kb.Enter)
	for i, l := range lessons {
		title, _ := json.Marshal(l.Title)
		// The link that leads there has the title too.
		b.until(`document.activeElement.tagName == "H1" && document.activeElement.textContent == ` + string(title))
		b.shoot(l.Name + "-question")
		assert.NotContains(t, b.text(`document.body.innerText`), l.Explanation[0])
		b.press("#choices input", " ")
		b.run()
		assert.Equal(t, l.Prediction.Answer == 0, strings.Contains(b.text(`$("#verdict").innerText`), "was right"))
		assert.Contains(t, b.text(`$("#verdict").innerText`), l.Prediction.Choices[l.Prediction.Answer])
		assert.Contains(t, b.text(`document.body.innerText`), l.Explanation[0])
		assert.Contains(t, b.text(`$("#finding").textContent`), b.lab.run(l.Scenario).Result.Reason)
		assert.Equal(t, "hpcsim run lessons/"+l.Name, b.text(`$("#command").textContent`))
		if b.shoot(l.Name); i < len(lessons)-1 {
			b.press("#next", kb.Enter)
		}
	}
}

func controlsPinsAndLinks(b tab) {
	b, t := b.withLab(), b.t
	b.resize(1920, 1080)
	b.visit(b.url + "#scenario=contention")
	b.run()
	b.press("#look", kb.ArrowUp+kb.ArrowUp)
	b.until(`$("#inside").ariaBusy == "false" && location.hash.endsWith("run=1")`)
	whole := b.text(`$("canvas").toDataURL()`)
	b.press("input[type=range]", kb.End)
	assert.Regexp(t, `^From \d.* to \d.*: the busiest link is \d+% busy$`, b.text(`$("output").value`))
	b.press("input[type=range]", kb.Home)
	assert.Equal(t, whole, b.text(`$("canvas").toDataURL()`))
	b.press("#pin", kb.Enter)

	b.press("#controls select", kb.ArrowDown+kb.ArrowDown+kb.ArrowDown)
	assert.Equal(t, "false", b.text(`$("#stale").hidden`))
	b.run()
	b.press("input[type=range]", kb.ArrowRight)
	early := b.text(`$("canvas").toDataURL()`)
	b.shoot("projector")
	b.press("input[type=range]", kb.End)
	assert.NotEqual(t, early, b.text(`$("canvas").toDataURL()`), "the last flows of a permutation load fewer links")
	assert.Equal(t, "hpcsim run contention workload.pattern=permutation", b.text(`$("#command").textContent`))
	b.checkDownloads()
	b.press("#pin", kb.Enter)
	b.untilPinsAreWhole(2)
	b.shoot("pins")

	pins := b.text(`$("#pins").innerText`)
	b.visit(b.text(`location.href`))
	b.untilPinsAreWhole(2)
	assert.Equal(t, pins, b.text(`$("#pins").innerText`))
	assert.Equal(t, "permutation", b.text(`$("#controls select").value`))
	b.press("#pins .heading button", kb.Enter)
	assert.Equal(t, 1, strings.Count(b.text(`location.hash`), "pin="))
	assert.Equal(t, "true", b.text(`performance.getEntriesByType("resource").every(r => r.name.startsWith(location.origin))`), "it works offline")
}

func editingAndCancelling(b tab) {
	const hostile = `</textarea><img src=x id=intruder><script id=intruder></script>`
	b, t := b.withLab("--workers", "1", "--queue", "1", "--timeout", "1h"), b.t
	edited := func(text string) string { return b.url + "#" + link("scenario", "pingpong", "text", text) }
	b.visit(edited(fmt.Sprintf("name = %q\n%s[sweep]\n'machine.validation' = ['a', %[1]q]\n", hostile, twoNodes)))
	b.run()
	assert.Contains(t, b.text(`$("table").innerText`), hostile)
	assert.Equal(t, "hpcsim run pingpong.toml", b.text(`$("#command").textContent`))
	b.press("#text", "")
	b.text(`$("#text").setSelectionRange(1e6, 1e6)`)
	b.press("#text", fmt.Sprintf("[job]\nnodez = 1\nmapping = %q", hostile))
	b.until(`all("#lines .faulty").length == 2 && $("#problems").innerText.includes("</SCRIPT>")`)
	assert.Equal(t, "9,10", b.text(`all("#lines div").flatMap((line, i) => line.className ? [i] : [])`))
	assert.Equal(t, "null", b.text(`$("#intruder")`), "users' text stays text")
	b.shoot("errors")
	b.press("#problems button", kb.Enter)
	assert.Equal(t, "nodez = 1", b.text(`$("#text").value.slice($("#text").selectionStart, $("#text").selectionEnd)`))

	b.visit(edited(twoNodes + "fault = 'endless'"))
	b.press("#run", kb.Enter)
	b.until(`$("#status").textContent.includes("virtual time")`)
	b.shoot("running")
	b.press("#cancel", kb.Enter)
	assert.Equal(t, "Cancelled.", b.text(`$("#status").textContent`))
	b.press("#restore", kb.Enter)
	assert.Equal(t, "true", b.text(`$("#edited").hidden`))
	assert.Contains(t, b.text(`document.execCommand("undo") && $("#text").value`), "endless")
	b.press("#restore", kb.Enter)
	b.run()

	b.open("pin", link("scenario", "pingpong", "text", twoNodes+"fault = 'endless'"))
	b.until(`$("#pins").innerText.includes("edited: fault = 'endless'")`)
	b.press("#pins button", kb.Enter)
	assert.Equal(t, sandbox.Done, b.lab.run(twoNodes).State, "unpinning frees the one worker")

	b.visit(b.url + "#lesson=gone&text=mine")
	assert.Equal(t, "#lesson=gone&text=mine", b.text(`location.hash`))

	b.visit(edited(strings.Replace(twoNodes, "[2]", "[300, 300]", 1)))
	b.press("#run", kb.Enter)
	b.until(`$("#problems").innerText.includes("Too large: the run has 90,000 ranks")`)
}
