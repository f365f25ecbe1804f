//go:build browser

package e2e

import (
	"fmt"
	"path/filepath"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (b tab) openReport(arguments string) {
	folder := b.t.TempDir()
	execute(b.t, "run "+arguments+" --out "+folder)
	b.resize(1280, 800)
	require.NoError(b.t, b.browser.Navigate("file://"+filepath.Join(folder, "report.html")))
}

func aReportCutsNoColumnAndNoLabel(b tab) {
	b.openReport("mira-placement job.nodes=128 job.ranks_per_node=1 workload.aggregators=8 workload.strategy=contention-aware,shortest-path workload.buffer_size=4MiB,16MiB workload.layout=aos,soa")
	b.holds(`$("table").offsetWidth > $("main").clientWidth`, "the table is wider than the text")
	b.holds(`$(".scroll").scrollWidth <= $(".scroll").clientWidth`)
	b.holds(`(table => table.left >= 0 && table.right <= document.documentElement.clientWidth)($("table").getBoundingClientRect())`)
	// Any font must do, here one that is far wider than Arial.
	assert.Empty(b.t, evaluate[[]string](b, `all("svg text").filter(text => {
		text.style.fontFamily = "monospace";
		const own = text.getBoundingClientRect(), figure = text.closest("svg").getBoundingClientRect();
		return own.left < figure.left || own.right > figure.right;
	}).map(text => text.textContent)`))
}

func aLinkIsFoundOnTheReportsMap(b tab) {
	b.openReport("testdata/empty.toml " + smallTorus + "workload.kind=halo workload.grid=[5,5] fault.1.kind=link fault.1.which=[6-7]")
	find := func(typed string) string {
		return b.text(fmt.Sprintf(`(box => (box.value = %q, box.dispatchEvent(new Event("input")), $("#finder [role=status]").textContent))($("#finder input"))`, typed))
	}
	// The squares have their routers' numbers, so the rings must enclose those two and no other.
	const ringed = `all("#machine svg text").filter(text => {
		const own = text.getBoundingClientRect(), rings = $("#found").getBoundingClientRect();
		return own.left > rings.left && own.right < rings.right && own.top > rings.top && own.bottom < rings.bottom;
	}).map(text => text.textContent)`
	for _, typed := range []string{"link 18→23 (A)", "18 23", "18->23", "18-23"} {
		assert.Regexp(b.t, `^Ringed: link 18→23 \(A\), \d+% busy$`, find(typed))
		assert.Equal(b.t, []string{"18", "23"}, evaluate[[]string](b, ringed))
	}
	assert.Equal(b.t, "Ringed: link 7→6 (B), down, 0% busy", find("7 6"))
	assert.Equal(b.t, "No such link had a load.", find("0 12"))
	assert.Empty(b.t, evaluate[[]string](b, ringed))
}
