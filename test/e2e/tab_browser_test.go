//go:build browser

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/browser"
)

var screenshots = flag.String("screenshots", "", "save pictures of the lab in this folder")

// TestPagesInABrowser starts each browser once. To run one case in one of them: -run InABrowser/firefox/report.
func TestPagesInABrowser(t *testing.T) {
	browser.Each(t, func(t *testing.T, b browser.Browser) {
		for _, c := range []struct {
			name string
			test func(tab)
		}{
			{"report", theReport},
			{"report-widths", aReportCutsNoColumnAndNoLabel},
			{"report-finder", aLinkIsFoundOnTheReportsMap},
			{"lessons", everyLessonByKeyboard},
			{"controls", controlsPinsAndLinks},
			{"editing", editingAndCancelling},
			{"downloads", everyDownloadGivesTheScreensNumbers},
			{"too-large", whatIsTooLargeCanBeDownloaded},
			{"timeout", aStoppedSweepKeepsItsFinishedRuns},
			{"reload", workOutlastsReloadAndBack},
			{"verdict", onlyTheQuestionsSettingsAreJudged},
			{"linked-pins", aLinkLosesNoPin},
			{"units", pinsShareTheirUnits},
			{"widths", nothingIsCutOrTooSmall},
			{"machine", theMachineIsAControl},
			{"map", theMapLeadsWithTheRealLimit},
			{"pictures", lessonsShowWhatTheyAskAbout},
		} {
			t.Run(c.name, func(t *testing.T) {
				opened := tab{t: t, browser: b}
				opened.resize(1280, 720)
				c.test(opened)
			})
		}
	})
}

// A tab is a student's browser.
type tab struct {
	lab
	t       *testing.T
	browser browser.Browser
}

func (b tab) withLab(flags ...string) tab {
	b.lab = startLab(b.t, flags...)
	return b
}

func evaluate[T any](b tab, expression string) (value T) {
	b.t.Helper()
	answer, err := b.browser.Evaluate(withShorthands(expression))
	require.NoError(b.t, err, expression)
	require.NoError(b.t, json.Unmarshal(answer, &value), expression)
	return value
}

func withShorthands(expression string) string {
	return `(($, all) => (` + expression + `))(s => document.querySelector(s), s => [...document.querySelectorAll(s)])`
}

func (b tab) text(expression string) string {
	b.t.Helper()
	return evaluate[string](b, `String(`+expression+`)`)
}

func (b tab) holds(condition string, why ...any) {
	b.t.Helper()
	assert.True(b.t, evaluate[bool](b, `Boolean(`+condition+`)`), append([]any{"%s %v", condition}, why)...)
}

func (b tab) until(condition string) {
	b.t.Helper()
	for began := time.Now(); !evaluate[bool](b, `Boolean(`+condition+`)`); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			require.FailNow(b.t, condition, b.text(`document.body.innerText`))
		}
	}
}

func (b tab) resize(width, height int) {
	require.NoError(b.t, b.browser.Resize(width, height))
	b.until(fmt.Sprint(`innerWidth == `, width))
}

// link takes keys and values in turn.
func link(pairs ...string) string {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		query.Add(pairs[i], pairs[i+1])
	}
	return query.Encode()
}

// visit loads the page anew.
func (b tab) visit(address string) {
	b.t.Helper()
	require.NoError(b.t, b.browser.Navigate("about:blank"))
	require.NoError(b.t, b.browser.Navigate(address))
	b.until(`document.activeElement.tagName == "H1"`)
}

func (b tab) open(pairs ...string) {
	b.t.Helper()
	b.visit(b.url + "#" + link(pairs...))
}

func (b tab) reload() {
	b.t.Helper()
	require.NoError(b.t, b.browser.Reload())
	b.until(`document.activeElement.tagName == "H1"`)
}

// press tabs to an element, which shows that the keyboard can reach it, and types there.
func (b tab) press(selector, keys string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`$(%q)`, selector))
	// Past the end of the page, Firefox would tab into its own window.
	b.text(fmt.Sprintf(`!document.activeElement.matches(%q) && $(%[1]q).compareDocumentPosition(document.activeElement) & Node.DOCUMENT_POSITION_FOLLOWING && $(".brand").focus()`, selector))
	for tabs := 0; !evaluate[bool](b, fmt.Sprintf(`document.activeElement.matches(%q)`, selector)); tabs++ {
		require.Less(b.t, tabs, 100, "the keyboard cannot reach %s", selector)
		require.NoError(b.t, b.browser.Type(kb.Tab))
	}
	require.NoError(b.t, b.browser.Type(keys))
}

// turn sets a control with the arrow keys.
func (b tab) turn(key, value string) {
	b.t.Helper()
	control := fmt.Sprintf(`select[name=%q]`, key)
	steps := evaluate[int](b, fmt.Sprintf(`[...$(%q).options].findIndex(o => o.value == %q) - $(%[1]q).selectedIndex`, control, value))
	b.press(control, strings.Repeat(kb.ArrowDown, max(steps, 0))+strings.Repeat(kb.ArrowUp, max(-steps, 0)))
	require.Equal(b.t, value, b.text(fmt.Sprintf(`$(%q).value`, control)))
}

// edit types over a passage of the scenario.
func (b tab) edit(passage, replacement string) {
	b.t.Helper()
	if !evaluate[bool](b, `$("#editing").open`) {
		b.press("#editing summary", kb.Enter)
	}
	b.press("#text", "")
	require.Contains(b.t, b.text(`$("#text").value`), passage)
	b.text(fmt.Sprintf(`(at => $("#text").setSelectionRange(at, at + %q.length))($("#text").value.indexOf(%[1]q))`, passage))
	b.press("#text", replacement)
}

const resultIsWhole = `!$("#result").hidden && $("#inside figure") && $("#inside").ariaBusy != "true" && all("img").every(i => i.naturalWidth > 0)`

func (b tab) run() {
	b.t.Helper()
	b.press("#run", kb.Enter)
	b.until(`$("#status").textContent.startsWith("Done") && ` + resultIsWhole)
}

func (b tab) untilPinsAreWhole(count int) {
	b.t.Helper()
	b.until(fmt.Sprintf(`all("#cards article[aria-busy=false]").length == %d && all("img").every(i => i.naturalWidth > 0)`, count))
}

// download presses a link, and returns the path of the file, which it moves out of the way of the next.
func (b tab) download(selector string) string {
	b.t.Helper()
	b.press(selector, kb.Enter)
	name := b.text(fmt.Sprintf(`$(%q).download`, selector))
	saved, moved := filepath.Join(b.browser.Downloads(), name), filepath.Join(b.t.TempDir(), name)
	require.Eventually(b.t, func() bool { info, err := os.Stat(saved); return err == nil && info.Size() > 0 }, time.Minute, 20*time.Millisecond)
	require.NoError(b.t, os.Rename(saved, moved))
	return moved
}

func (b tab) read(path string) string {
	data, err := os.ReadFile(path)
	require.NoError(b.t, err)
	return string(data)
}

func (b tab) shoot(name string) {
	b.t.Helper()
	b.holds(`document.documentElement.scrollWidth <= innerWidth`, name, "fits the window")
	if *screenshots == "" {
		return
	}
	name = strings.Split(b.t.Name(), "/")[1] + "-" + name
	for suffix, whole := range map[string]bool{".png": false, "-whole.png": true} {
		picture, err := b.browser.Screenshot(whole)
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, name+suffix), picture, 0o666))
	}
}
