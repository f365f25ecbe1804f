//go:build browser

package e2e

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim"
)

func evaluate[T any](t *testing.T, ctx context.Context, script string) T {
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](script))
	require.NoError(t, err, script)
	return value
}

func TestTheReportInABrowser(t *testing.T) {
	const hostile = `</title><script>window.ran=1</script><img src=x onerror=window.ran=1>`
	folder, output := t.TempDir(), new(bytes.Buffer)
	require.Zero(t, hpcsim.Execute(t.Context(), []string{"run", "allreduce", "job.nodes=2..16:x2", "workload.size=8,1MiB", "name=" + hostile,
		"machine.validation=a," + hostile, "--out", folder}, output, output, hpcsim.Extensions{}), "%s", output)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	ctx, closeBrowser := chromedp.NewContext(ctx)
	defer closeBrowser()
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate("file://"+filepath.Join(folder, "report.html"))))

	assert.Equal(t, hostile, evaluate[string](t, ctx, `document.querySelector("h1").textContent`))
	assert.True(t, evaluate[bool](t, ctx, `!window.ran && document.images.length == 0 && document.scripts.length == 1`), "users' text stays text")
	assert.Zero(t, evaluate[int](t, ctx, `performance.getEntriesByType("resource").length`), "it loads nothing")
	assert.Contains(t, evaluate[string](t, ctx, `document.querySelector("#finding").textContent`), "fastest")
	assert.Equal(t, []string{"ranking", "scaling-job-nodes", "heat-map"}, evaluate[[]string](t, ctx, `[...document.querySelectorAll("figure")].filter(f => f.querySelector("svg").clientHeight > 100).map(f => f.id)`))

	const sortByTime = `{ const column = headers.findIndex(h => h.textContent.startsWith("time")); headers[column].querySelector("button").click();
		[...document.querySelector("tbody").rows].map(row => +row.cells[column].dataset.order) }`
	times := evaluate[[]float64](t, ctx, sortByTime)
	assert.True(t, len(times) == 80 && slices.IsSorted(times) && times[0] < times[79])
	slices.Reverse(times)
	assert.Equal(t, times, evaluate[[]float64](t, ctx, sortByTime))
}
