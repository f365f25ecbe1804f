package e2e

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim"
	"hpcsim/sim"
)

func attempt(t *testing.T, arguments string) (status int, output string) {
	var both bytes.Buffer
	status = hpcsim.Execute(t.Context(), strings.Fields("run "+arguments), &both, &both, hpcsim.Extensions{})
	return status, both.String()
}

const (
	ring      = "testdata/empty.toml machine.kind=torus machine.dims=5 machine.link_bandwidth=1GB/s machine.hop_latency=1us "
	neighbour = ring + "workload.kind=pingpong workload.pair=[0,1] workload.size=10000 fault.1.kind=link "
	twoOSTs   = ring + "job.nodes=1 workload.kind=aggregation workload.method=independent workload.bytes_per_rank=20000 " +
		"machine.storage.server_count=0 machine.storage.osts=2 machine.storage.stripe_count=2 machine.storage.stripe_size=1000 machine.storage.ost_bandwidth=1GB/s fault.1.kind=ost fault.1.which=0 "
)

func TestFaultsByHand(t *testing.T) {
	t.Parallel()
	for arguments, microseconds := range map[string]float64{
		neighbour + "fault.1.which=0-1 fault.1.speed=0.5": 21,
		neighbour + "fault.1.which=0-1":                   14,
		neighbour + "fault.1.which=0>1":                   (14 + 11) / 2.0,
		neighbour + "fault.1.which=2-3":                   11,
		// 4,000 bytes have crossed. The rest go at half the rate, or the long way round.
		neighbour + "fault.1.which=0>1 fault.1.at=5us fault.1.speed=0.5": (5 + 12 + 11) / 2.0,
		neighbour + "fault.1.which=0>1 fault.1.at=5us":                   (5 + 4 + 6 + 11) / 2.0,
		neighbour + "fault.1.which=0>1 fault.1.at=0.5us":                 (1 + 14 + 11) / 2.0,
		twoOSTs + "fault.1.speed=0.25":                                   40,
		twoOSTs:                                                          20,
		twoOSTs + "fault.1.at=4us":                                       4 + 12,
		ring + "workload.kind=halo workload.size=0 workload.compute=6us fault.1.kind=node fault.1.count=1 fault.1.speed=0.5": 12 + 1,
	} {
		assert.InEpsilon(t, microseconds*1e-6, runs(t, arguments)[""].seconds(), 1e-3, arguments)
	}
}

func TestTheLinksOfAnEdgeListGoByTheirNames(t *testing.T) {
	t.Parallel()
	const racks = "edge-list workload.pattern=bisection fault.1.kind=link fault.1.speed=0.5 fault.1.at=100.3us "
	// 0.5 MB of 4 MB have crossed at 5 GB/s.
	for _, which := range []string{"left-right", "Right>Left", "8-9", "left→right(listed)"} {
		r := runs(t, racks+"fault.1.which="+which)[""]
		assert.InEpsilon(t, 100.3e-6+3.5e6/2.5e9, r.seconds(), 1e-6, which)
		assert.Regexp(t, "link (left→right|right→left)", string(r.Details["limit"]))
	}
	hyphens := runs(t, racks+`machine.edges=[[0,"s-1"],["s-1","s-2"],["s-2",1]] fault.1.which=s-1-s-2`)[""]
	assert.Contains(t, string(hyphens.Details["faults"]), "link s-1-s-2")
}

func TestAFaultThatCanDoNothingIsPointedOut(t *testing.T) {
	t.Parallel()
	const flows = "testdata/empty.toml machine.kind=fattree machine.radix=4 workload.kind=flows "
	for arguments, want := range map[string]string{
		flows + "fault.1.kind=link fault.1.count=1 fault.1.speed=0.5":  "`fault.1.speed` has no effect",
		flows + "fault.1.kind=link fault.1.share=0.01":                 "of 8, it rounds to none",
		flows + "fault.1.kind=link fault.1.share=0.5 machine.levels=1": "has one router",
		flows + "fault.1.kind=node fault.1.count=1 fault.1.speed=0.5":  "no effect on flows",
		flows + "noise.period=1ms noise.duration=1us":                  "no effect on flows",
		"edge-list fault.1.kind=link fault.1.which=left-rihgt":         "router left has links to 0-3, right",
		"pim-phases fault.1.kind=node fault.1.count=1":                 "needs a machine with a network",
		"pim-phases noise.period=1ms":                                  "needs a machine with a network",
		"pim-phases job.rank_nodes=[0]":                                "has no meaning on a PIM server",
	} {
		_, output := attempt(t, arguments)
		assert.Contains(t, output, want, arguments)
	}
}

func TestOnlyRanksThatFeelNoiseHaveAShareOfIt(t *testing.T) {
	t.Parallel()
	const noise = "testdata/empty.toml machine.preset=alps job.nodes=2 noise.period=1ms noise.duration=0.1ms noise.synchronised=true workload.kind="
	assert.InDelta(t, 0.1, runs(t, noise+"pingpong")[""].Metrics["expected_noise_share"], 1e-12)
	for _, kind := range []string{"flows", "sendrecv workload.device=gpu"} {
		assert.NotContains(t, runs(t, noise+kind)[""].Metrics, "expected_noise_share", kind)
	}
}

func TestFlowsAtALoadFeelNeitherNoiseNorSlowNodes(t *testing.T) {
	t.Parallel()
	const flows = ring + "workload.kind=flows workload.load=0.3 workload.size=100 workload.duration=40us "
	for _, idle := range []string{"noise.duration=1us", "fault.1.kind=node fault.1.count=1 fault.1.speed=0.5"} {
		assert.Equal(t, runs(t, flows)[""].Metrics, runs(t, flows+idle)[""].Metrics, idle)
	}
}

func TestALostIONodeLeavesItsWorkToAnother(t *testing.T) {
	t.Parallel()
	const checkpoint = "mira-placement job.nodes=256 job.ranks_per_node=1 workload.particles_per_rank=400000 workload.aggregators=8 workload.strategy=random fault.1.kind=io-node fault.1.which=0 "
	all := runs(t, checkpoint+"fault.1.at=0s,0.4s,1h")
	assert.InEpsilon(t, 2, all["0s"].seconds()/all["1h"].seconds(), 0.25)
	assert.Less(t, all["1h"].seconds(), all["0.4s"].seconds())
	assert.Less(t, all["0.4s"].seconds(), all["0s"].seconds())
}

func TestWhatCannotBeReachedIsAClearFailure(t *testing.T) {
	t.Parallel()
	for arguments, want := range map[string]string{
		neighbour + "fault.1.which=[0-1,0-4]":                                                                  "node 0 cannot reach node 1",
		neighbour + "fault.1.which=[0-1,0-4] fault.1.at=5us":                                                   "at virtual time 5 µs node 0 cannot reach",
		twoOSTs + "fault.1.which=[0,1] fault.1.at=1us":                                                         "every OST is lost",
		"allreduce job.nodes=32 workload.size=8 workload.algorithm=hardware fault.1.kind=link fault.1.share=1": "cannot reach",
	} {
		status, output := attempt(t, arguments)
		assert.Equal(t, 1, status, arguments)
		assert.Contains(t, output, want)
	}
	status, output := attempt(t, neighbour+"fault.1.which=0-2")
	assert.Equal(t, 2, status)
	assert.Contains(t, output, "router 0 has links to 1, 4")
}

func TestAnyWorkloadUnderAnyFaultsIsVerifiedOrCutOff(t *testing.T) {
	t.Parallel()
	random := sim.NewStream(1, "faults", 0)
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] + " " }
	for seed := range cases(15, 60) {
		arguments := fmt.Sprintf("testdata/empty.toml job.nodes=16 job.ranks_per_node=2 job.allocation=random seed=%d ", seed) +
			pick("machine.preset=mira", "machine.preset=mira machine.routing=adaptive", "machine.preset=theta machine.routing="+pick("minimal", "valiant", "adaptive"),
				"machine.preset=summit machine.radix=6", "machine.preset=frontier machine.groups=5 machine.routers=4") +
			"workload.kind=" + pick("halo", "flows", "aggregation", "collective workload.op=alltoall workload.size=20kB", "profile-reduction workload.events=5 workload.method=tree") +
			"fault.1.kind=link fault.1.share=0.2 fault.1.speed=" + pick("0", "0", "0.1") + "fault.1.at=" + pick("0", "2us", "20us", "300us") +
			"fault.2.kind=link fault.2.share=0.1 fault.2.at=10us fault.2.speed=" + pick("0", "0.5", "1") +
			pick("", "noise.duration=3us noise.period=20us noise.kind=random") + pick("", "other_job.1.nodes=8", "other_job.1.nodes=8 other_job.1.workload.kind="+pick("flows", "aggregation", "collective"))
		if status, output := attempt(t, arguments); status != 0 {
			require.Contains(t, output, "cannot reach", arguments)
		}
	}
}

func TestJobsBesideEachOtherByHand(t *testing.T) {
	t.Parallel()
	// They share the file system until the smaller has ended.
	const jobs = "testdata/empty.toml machine.kind=torus machine.dims=4 machine.storage.filesystem_bandwidth=1GB/s job.nodes=1 other_job.1.nodes=1 " +
		"workload.kind=aggregation workload.method=independent workload.bytes_per_rank=3000 " +
		"other_job.1.workload.kind=aggregation other_job.1.workload.method=independent other_job.1.workload.bytes_per_rank=1000"
	m := runs(t, jobs)[""].Metrics
	assert.InEpsilonSlice(t, []float64{4e-6, 3e-6, 4.0 / 3, 2}, []float64{m["time_s"], m["alone_s"], m["slowdown"], m["other_job_1_slowdown"]}, 1e-6)

	const partitions = "testdata/empty.toml machine.preset=mira job.nodes=64 job.allocation=random workload.kind=halo other_job.1.nodes=128 other_job.2.nodes=32 other_job.2.workload.kind=flows"
	m = runs(t, partitions)[""].Metrics
	assert.InEpsilonSlice(t, []float64{1, 1}, []float64{m["slowdown"], m["other_job_2_slowdown"]}, 1e-9)
}
