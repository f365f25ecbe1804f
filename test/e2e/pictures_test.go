package e2e

import (
	"bytes"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/record"
)

type pictured struct {
	*record.Recording
	machine record.Map
	report  string
	roles   map[string][]string
}

func picturesOf(t *testing.T, arguments string) pictured {
	folder := t.TempDir()
	execute(t, "run testdata/empty.toml "+arguments+" --out "+folder)
	report, err := os.ReadFile(filepath.Join(folder, "report.html"))
	require.NoError(t, err)
	p := pictured{Recording: recordingIn(t, folder), report: html.UnescapeString(string(report)), roles: map[string][]string{}}
	p.machine = p.Maps[0]
	for _, track := range p.Tracks {
		p.roles[track.Label()] = track.Roles
	}
	return p
}

func (p pictured) cellsThat(test func(record.Cell) bool) (names []string) {
	for _, cell := range p.machine.Cells {
		if test(cell) {
			names = append(names, cell.Name)
		}
	}
	return names
}

const smallTorus = "machine.kind=torus machine.dims=[5,5] machine.link_bandwidth=1GB/s "

func TestAMapLeadsWithTheLimitOfItsRun(t *testing.T) {
	t.Parallel()
	for arguments, class := range map[string]string{
		"machine.preset=mira job.nodes=128 workload.kind=aggregation workload.aggregators=2 workload.strategy=shortest-path workload.bytes_per_rank=4MiB": "I/O link",
		smallTorus + "machine.injection_bandwidth=0.5GB/s workload.kind=flows workload.pattern=incast":                                                    "ejection",
		smallTorus + "workload.kind=flows workload.pattern=incast":                                                                                        "network link",
	} {
		p, run := picturesOf(t, arguments), runs(t, "testdata/empty.toml "+arguments)[""]
		limit := p.Busiest[0]
		assert.Equal(t, class, limit.Class)
		assert.Equal(t, fmt.Sprintf("The limit is %s, which is %.0f%% busy.", bytes.Trim(run.Details["limit"], `"`), 100*run.Metrics["busiest_resource_share"]), p.machine.Lead)
		assert.Contains(t, p.report, p.machine.Lead)
		if assert.Equal(t, class == "network link", p.machine.PointsOutLink); p.machine.PointsOutLink {
			link := p.machine.Links[0]
			assert.Equal(t, limit.Name, link.Name)
			assert.Contains(t, link.Name, p.machine.Cells[link.From].Name+"→"+p.machine.Cells[link.To].Name)
			continue
		}
		strip, owners := p.machine.Strips[0], p.cellsThat(func(c record.Cell) bool { return c.HasLimit })
		assert.True(t, strip.IsLimit)
		assert.Equal(t, limit.Name, strip.Cells[strip.Busiest].Name)
		require.Len(t, owners, 1)
		assert.Regexp(t, " "+owners[0]+"$", limit.Name)
	}
}

func TestATimelineSaysWhatItDraws(t *testing.T) {
	t.Parallel()
	const slow = smallTorus + "machine.interface_latency=1ms workload.size=0 "
	pingPong := picturesOf(t, slow+"workload.kind=pingpong workload.pair=[3,17]")
	assert.Equal(t, map[string][]string{"rank 3": {record.EndsLast}, "rank 17": {record.OnCriticalPath}}, pingPong.roles)
	assert.Contains(t, pingPong.report, "Timeline of the round trip")
	assert.Contains(t, pingPong.report, "It lasts 2 ms. The reported time, 1 ms, is half of it.")

	calls := picturesOf(t, slow+"job.nodes=2 workload.kind=collective workload.op=allreduce workload.size=8 machine.link_bandwidth=unlimited workload.iterations=10")
	assert.Contains(t, calls.report, "Timeline of all 10 calls")
	assert.Contains(t, calls.report, "It lasts 10 ms. The reported time, 1 ms, is their mean.")
	assert.Len(t, calls.Tracks[0].Slices, 10)

	onGPUs := picturesOf(t, slow+"job.nodes=2 machine.gpu.count=1 workload.kind=collective workload.op=allreduce workload.device=gpu workload.iterations=3")
	assert.Contains(t, onGPUs.report, "Timeline of all 3 calls")

	assert.NotContains(t, picturesOf(t, slow+"workload.kind=halo").report, "reported time")
}

func TestFaultsAreMarkedUnlessTheyComeAfterTheRun(t *testing.T) {
	t.Parallel()
	p := picturesOf(t, smallTorus+"workload.kind=halo workload.compute=1ms fault.1.kind=link fault.1.which=[6-7,0-4] fault.2.kind=node fault.2.which=[11] fault.2.speed=0.5 "+
		"fault.3.kind=link fault.3.which=[12-13] fault.3.speed=0.5 fault.4.kind=link fault.4.which=[20-21] fault.4.at=1s")
	marked := map[string]string{}
	for _, edge := range p.machine.Edges {
		if edge.Fault != "" {
			marked[p.machine.Cells[edge.From].Name+"-"+p.machine.Cells[edge.To].Name] = edge.Fault
		}
	}
	assert.Equal(t, map[string]string{"6-7": record.Down, "12-13": record.Slow}, marked)
	assert.Equal(t, []string{"0", "4"}, p.cellsThat(func(c record.Cell) bool { return c.Fault == record.Down }), "a link that wraps round has no line")
	assert.Equal(t, []string{"11"}, p.cellsThat(func(c record.Cell) bool { return c.SlowNode }))
	assert.Subset(t, p.roles["rank 11"], []string{record.OnSlowNode, record.ComputesLongest})

	lost := picturesOf(t, "machine.preset=theta job.nodes=4 workload.kind=aggregation machine.storage.stripe_count=4 fault.1.kind=ost fault.1.which=[2]").machine
	osts := lost.Strips[slices.IndexFunc(lost.Strips, func(s record.Strip) bool { return s.Class == "OST" })]
	assert.Contains(t, osts.Cells, record.Cell{X: 2, Name: "OST 2", Fault: record.Down})
}

func TestFlowsHaveATimeline(t *testing.T) {
	t.Parallel()
	batch := picturesOf(t, "machine.kind=torus machine.dims=3 machine.wrap=false machine.link_bandwidth=1GB/s machine.hop_latency=1us workload.kind=flows workload.pattern=incast workload.size=10000")
	require.Len(t, batch.Tracks, 2)
	assert.Equal(t, []string{record.TakesLongest, record.EndsLast}, batch.roles["node 2→0"])
	assert.InDelta(t, 21e6, batch.Tracks[1].Slices[0].End, 10)
	assert.Regexp(t, `These are \d\d of [\d,]+ flows`, picturesOf(t, smallTorus+"workload.kind=flows workload.load=0.1 workload.duration=1ms").report)
}

func TestAnyMachineHasAMapWithItsLoadOverTime(t *testing.T) {
	t.Parallel()
	const across = " machine.link_bandwidth=1GB/s workload.kind=flows workload.pattern=bisection"
	large := picturesOf(t, "machine.kind=torus machine.dims=[70,70] job.nodes=4"+across)
	assert.Len(t, large.machine.Cells, 35*35)
	assert.Contains(t, large.machine.Caption, "4900 routers")
	assert.NotEmpty(t, large.cellsThat(func(c record.Cell) bool { return c.Load != nil }))

	// 16 leaves have a cable to each of 8 spines, which as lines would be a blob.
	tree := picturesOf(t, "machine.kind=fattree machine.levels=2 machine.radix=16 fault.1.kind=link fault.1.count=3"+across)
	assert.Empty(t, tree.machine.Edges)
	assert.Len(t, tree.cellsThat(func(c record.Cell) bool { return c.Cable }), 16*8)
	assert.Len(t, tree.cellsThat(func(c record.Cell) bool { return c.Cable && c.Fault == record.Down }), 3)
}

func TestALinkThatSlowsDownIsAsBusyAsItWas(t *testing.T) {
	t.Parallel()
	// A node sends 2 MB at 0.5 GB/s. For 2 ms that takes half of the link, and then all that is left of it.
	const flow = "machine.kind=torus machine.dims=2 machine.wrap=false machine.link_bandwidth=1GB/s machine.injection_bandwidth=0.5GB/s " +
		"workload.kind=flows workload.pattern=incast workload.size=2MB fault.1.kind=link fault.1.which=0-1 fault.1.speed=0.5 "
	for at, busy := range map[string]float64{"2ms": 0.75, "1s": 0.5} {
		assert.InDelta(t, busy, picturesOf(t, flow+"fault.1.at="+at).machine.Links[0].Busy, 0.001, at)
	}
}

func TestATreeIsAsBusyOnItsMapAsInTheTable(t *testing.T) {
	t.Parallel()
	const tree = "machine.kind=fattree machine.levels=1 machine.radix=32 machine.receive_overhead=10us job.nodes=16 workload.kind=profile-reduction workload.method=tree workload.fanout=4"
	assert.InDelta(t, runs(t, "testdata/empty.toml "+tree)[""].Metrics["front_end_share"], picturesOf(t, tree).Maps[1].Cells[0].Busy, 1e-6)
}

func TestFlowsOfAnotherJobAreNotOnTheTimeline(t *testing.T) {
	t.Parallel()
	p := picturesOf(t, smallTorus+"job.nodes=2 workload.kind=flows workload.pattern=incast workload.size=1kB other_job.1.workload.kind=flows other_job.1.nodes=4 other_job.1.workload.pattern=incast other_job.1.workload.size=1MB")
	assert.Equal(t, map[string][]string{"node 1→0": {record.TakesLongest, record.EndsLast}}, p.roles)
	assert.Equal(t, p.Length, p.Tracks[0].Slices[0].End)
}
