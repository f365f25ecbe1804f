//go:build browser

package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/teach/lesson"
	"hpcsim/internal/teach/sandbox"
)

var screenshots = flag.String("screenshots", "", "save pictures of the lab in this folder")

// A tab is a student's browser.
type tab struct {
	lab
	t   *testing.T
	ctx context.Context
}

func openLab(t *testing.T, flags ...string) tab {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, closeBrowser := chromedp.NewContext(ctx)
	t.Cleanup(closeBrowser)
	b := tab{startLab(t, flags...), t, ctx}
	b.do(chromedp.EmulateViewport(1280, 640))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func (b tab) visit(link string) {
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(link))
	b.until(`document.activeElement.tagName == "H1"`)
}

func (b tab) text(expression string) string {
	b.t.Helper()
	return evaluate[string](b.t, b.ctx, `{ const $ = s => document.querySelector(s), all = s => [...document.querySelectorAll(s)]; String(`+expression+`) }`)
}

func (b tab) until(condition string) {
	b.t.Helper()
	for began := time.Now(); b.text(`Boolean(`+condition+`)`) != "true"; time.Sleep(20 * time.Millisecond) {
		require.Less(b.t, time.Since(began), time.Minute, "%s\n%s", condition, b.text(`document.body.innerText`))
	}
}

// press tabs to an element, which shows that the keyboard can reach it, and types there.
func (b tab) press(selector, keys string) {
	b.t.Helper()
	for tabs := 0; b.text(fmt.Sprintf(`document.activeElement.matches(%q)`, selector)) != "true"; tabs++ {
		require.Less(b.t, tabs, 100, "the keyboard cannot reach %s", selector)
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	b.do(chromedp.KeyEvent(keys))
}

func (b tab) run() {
	b.t.Helper()
	b.press("#run", kb.Enter)
	b.until(`$("#status").textContent.startsWith("Done") && $("#inside figure") && $("#inside").ariaBusy != "true" && all("img").every(i => i.naturalWidth > 0)`)
}

func (b tab) shoot(name string) {
	assert.Equal(b.t, "true", b.text(`document.documentElement.scrollWidth <= innerWidth`), "%s fits the window", name)
	if *screenshots == "" {
		return
	}
	for suffix, action := range map[string]chromedp.Action[[]byte]{".png": chromedp.CaptureScreenshot(), "-whole.png": chromedp.FullScreenshot(100)} {
		picture, err := chromedp.Run(b.ctx, action)
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, name+suffix), picture, 0o666))
	}
}

func TestEveryLessonByKeyboardInABrowser(t *testing.T) {
	b := openLab(t)
	lessons, err := lesson.Load("")
	require.NoError(t, err)
	b.visit(b.url)
	b.shoot("home")
	b.press("#lessons a", kb.Enter)
	for i, l := range lessons {
		title, _ := json.Marshal(l.Title)
		b.until(`document.activeElement.textContent == ` + string(title))
		b.shoot(l.Name + "-question")
		assert.NotContains(t, b.text(`document.body.innerText`), l.Explanation[0])
		b.press("#choices input", " ")
		b.run()
		assert.Equal(t, l.Prediction.Answer == 0, strings.Contains(b.text(`$("#verdict").innerText`), "was right"))
		assert.Contains(t, b.text(`$("#verdict").innerText`), l.Prediction.Choices[l.Prediction.Answer])
		assert.Contains(t, b.text(`document.body.innerText`), l.Explanation[0])
		assert.Equal(t, "hpcsim run lessons/"+l.Name, b.text(`$("#command").textContent`))
		if b.shoot(l.Name); i < len(lessons)-1 {
			b.press("#next", kb.Enter)
		}
	}
}

func TestControlsPinsAndLinksInABrowser(t *testing.T) {
	b := openLab(t)
	b.do(chromedp.EmulateViewport(1920, 1080))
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
	command := b.text(`$("#command").textContent`)
	assert.Equal(t, "hpcsim run contention workload.pattern=permutation", command)
	folder := t.TempDir()
	b.allowDownloads(folder)
	b.press("#save-csv", kb.Enter)
	b.press("#save-scenario", kb.Enter)
	want := execute(t, strings.TrimPrefix(command, "hpcsim")+" --csv")
	assert.Equal(t, want, b.downloaded(filepath.Join(folder, "contention.csv")))
	b.downloaded(filepath.Join(folder, "contention.toml"))
	assert.Equal(t, want, execute(t, "run --csv "+filepath.Join(folder, "contention.toml")))
	b.press("#pin", kb.Enter)
	b.until(`all("#pins canvas").length == 2`)
	b.shoot("pins")

	pins := b.text(`$("#pins").innerText`)
	b.visit(b.text(`location.href`))
	b.until(`all("#pins canvas").length == 2`)
	assert.Equal(t, pins, b.text(`$("#pins").innerText`))
	assert.Equal(t, "permutation", b.text(`$("#controls select").value`))
	b.press("#pins .heading button", kb.Enter)
	assert.Equal(t, 1, strings.Count(b.text(`location.hash`), "pin="))
	assert.Equal(t, "true", b.text(`performance.getEntriesByType("resource").every(r => r.name.startsWith(location.origin))`), "it works offline")
}

func (b tab) allowDownloads(folder string) {
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	require.NoError(b.t, err)
}

func (b tab) downloaded(path string) string {
	require.Eventually(b.t, func() bool { info, err := os.Stat(path); return err == nil && info.Size() > 0 }, time.Minute, 20*time.Millisecond)
	data, err := os.ReadFile(path)
	require.NoError(b.t, err)
	return string(data)
}

func TestEditingAndCancellingInABrowser(t *testing.T) {
	const hostile = `</textarea><img src=x id=intruder><script id=intruder></script>`
	b := openLab(t, "--workers", "1", "--queue", "1", "--timeout", "1h")
	edited := func(text string) string {
		return b.url + "#" + url.Values{"scenario": {"pingpong"}, "text": {text}}.Encode()
	}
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

	b.visit(b.url + "#" + url.Values{"pin": {strings.TrimPrefix(edited(twoNodes+"fault = 'endless'"), b.url+"#")}}.Encode())
	b.until(`$("#pins").innerText.includes("edited: fault = 'endless'")`)
	b.press("#pins button", kb.Enter)
	assert.Equal(t, sandbox.Done, b.lab.run(twoNodes).State, "unpinning frees the one worker")

	b.visit(b.url + "#lesson=gone&text=mine")
	assert.Equal(t, "#lesson=gone&text=mine", b.text(`location.hash`))

	b.visit(edited(strings.Replace(twoNodes, "[2]", "[300, 300]", 1)))
	b.press("#run", kb.Enter)
	b.until(`$("#problems").innerText.includes("Too large: the run has 90,000 ranks")`)
}
