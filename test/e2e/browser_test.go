//go:build browser

package e2e

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim"
)

func theReport(b tab) {
	t := b.t
	const hostile = `</title><script>window.ran=1</script><img src=x onerror=window.ran=1>`
	folder, output := t.TempDir(), new(bytes.Buffer)
	require.Zero(t, hpcsim.Execute(t.Context(), []string{"run", "allreduce", "job.nodes=2..16:x2", "workload.size=8,1MiB", "name=" + hostile,
		"machine.validation=a," + hostile, "--out", folder}, output, output, hpcsim.Extensions{}), "%s", output)
	require.NoError(t, b.browser.Navigate("file://"+filepath.Join(folder, "report.html")))

	assert.Equal(t, hostile, evaluate[string](b, `document.querySelector("h1").textContent`))
	assert.True(t, evaluate[bool](b, `!window.ran && document.images.length == 0 && document.scripts.length == 1`), "users' text stays text")
	assert.Zero(t, evaluate[int](b, `performance.getEntriesByType("resource").length`), "it loads nothing")
	assert.Contains(t, evaluate[string](b, `document.querySelector("#finding").textContent`), "fastest")
	assert.Equal(t, []string{"ranking", "scaling-job-nodes", "heat-map"}, evaluate[[]string](b, `[...document.querySelectorAll("figure")].filter(f => f.querySelector("svg").clientHeight > 100).map(f => f.id)`))

	const sortByTime = `(header => (header.querySelector("button").click(),
		[...$("tbody").rows].map(row => +row.cells[header.cellIndex].dataset.order)))(all("th").find(h => h.textContent.startsWith("time")))`
	times := evaluate[[]float64](b, sortByTime)
	assert.True(t, len(times) == 80 && slices.IsSorted(times) && times[0] < times[79])
	slices.Reverse(times)
	assert.Equal(t, times, evaluate[[]float64](b, sortByTime))
}
