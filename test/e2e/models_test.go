package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim"
	"hpcsim/internal/scenario"
	"hpcsim/internal/scenario/builtin"
	"hpcsim/internal/study"
	"hpcsim/internal/teach/sandbox"
	"hpcsim/scenarios"
	"hpcsim/sim"
)

func outputOf(t *testing.T, wantStatus int, command string) string {
	t.Helper()
	var output strings.Builder
	require.Equal(t, wantStatus, hpcsim.Execute(t.Context(), strings.Fields(command), &output, &output, hpcsim.Extensions{}), output.String())
	return output.String()
}

func TestEstimatesOfPacketHopsAreNearTheCount(t *testing.T) {
	t.Parallel()
	const machine = "machine.preset=mira machine.hardware_collectives=false model.network=packet job.nodes=32 job.ranks_per_node=2 workload.kind="
	cases := []string{
		"flows workload.size=16KiB", "flows workload.pattern=uniform workload.duration=20us", "pingpong workload.size=64KiB",
		"stream workload.size=4KiB workload.window=4", "halo workload.size=4KiB workload.iterations=2",
		"aggregation workload.bytes_per_rank=32KiB", "aggregation workload.bytes_per_rank=32KiB workload.method=independent",
		"profile-reduction", "profile-reduction workload.method=tree",
		"skeleton workload.iterations=3 workload.phase.a.kind=halo workload.phase.b.kind=collective",
		"collective workload.op=allreduce workload.size=16KiB workload.algorithm=ring", "collective workload.op=allreduce workload.algorithm=node-aware",
	}
	for _, op := range []string{"bcast", "reduce", "allreduce", "scan", "gather", "scatter"} {
		cases = append(cases, "collective workload.size=8B,16KiB workload.op="+op)
	}
	cases = append(cases, "collective workload.op=barrier", "collective workload.size=8B,1KiB workload.op=allgather,alltoall")
	for _, c := range cases {
		s, err := scenario.FromOverrides(strings.Fields(machine + c)...)
		require.NoError(t, err)
		assertEstimatesHold(t, s, c)
	}
	s, err := scenario.Open("replay", []string{"model.network=packet", "machine.packet_size=4KiB"})
	require.NoError(t, err)
	assertEstimatesHold(t, s, "replay")
}

func assertEstimatesHold(t *testing.T, s *scenario.Scenario, name string) {
	plan, err := s.Check(t.Context(), builtin.Kinds(), 0)
	require.NoError(t, err, name)
	for i, outcome := range study.Run(t.Context(), plan, study.Options{Workers: 1}).Outcomes {
		require.Empty(t, outcome.Error, name)
		ratio := plan.PacketHops(i) / outcome.Metrics["packet_hops"]
		assert.True(t, ratio > 0.4 && ratio < 2.5, "%s, run %d: the estimate is %.2f times the count", name, i, ratio)
	}
}

func TestARunTooLargeForPacketsIsRefusedWithItsEstimate(t *testing.T) {
	t.Parallel()
	const large = " incast-bystander other_job.1.workload.size=1GiB"
	for _, command := range []string{"run", "check", "run --dry-run"} {
		output := outputOf(t, 2, command+large)
		assert.Regexp(t, `an estimated \S+e\+(09|10) packet-hops, and model.max_packet_hops is 1e\+09`, output)
		assert.Contains(t, output, `use model.network = "auto"`)
	}
	outputOf(t, 0, "check"+large+" model.max_packet_hops=1e12")
	outputOf(t, 0, "check"+large+" model.network=auto")

	file, _ := scenarios.Find("incast-bystander")
	lab := sandbox.Limits{Ranks: 1000, Points: 10, Memory: 100 * sim.GB, Time: 30 * time.Second}
	_, refusal := lab.Admit(sandbox.Request{Scenario: file.Text, Overrides: []string{"workload.size=64MiB"}}, builtin.Kinds())
	require.Equal(t, sandbox.TooLarge, refusal.State)
	assert.Contains(t, refusal.Problems[0].Message, "packet-hops")
}

func TestTheOutputNamesTheModel(t *testing.T) {
	t.Parallel()
	const short = " saturation workload.duration=5us workload.load=0.1"
	for _, command := range []string{"run", "run --markdown", "explain"} {
		assert.Contains(t, outputOf(t, 0, command+short+" model.network=auto"), "network model: auto", command)
		assert.Contains(t, outputOf(t, 0, command+short+",0.2 model.network=packet"), "network model: packet", command)
		assert.NotContains(t, outputOf(t, 0, command+short), "network model: ", command)
	}
	for _, command := range []string{"run", "explain"} {
		assert.Regexp(t, `(?s)"network_model": "packet".*"network_model": "auto"`, outputOf(t, 0, command+short+" --json"))
	}
}

func TestASweepOfLoadsIsPlottedAndNotRanked(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	output := outputOf(t, 0, "run saturation workload.duration=10us workload.load=0.1,0.9 --out "+folder)
	assert.Contains(t, output, "saturates between 0.1 and 0.9")
	assert.NotContains(t, output, "to best")
	assert.FileExists(t, folder+"/plots/latency-load.svg")
	assert.FileExists(t, folder+"/plots/accepted-load.svg")
	assert.NoFileExists(t, folder+"/plots/ranking.svg")
}

func TestEveryWorkloadSaysOnceWhatTheModelLeftOut(t *testing.T) {
	t.Parallel()
	const beside = "machine.preset=cluster job.nodes=4 other_job.1.nodes=2 workload.kind="
	for _, kind := range []string{"flows", "pingpong", "stream", "halo", "collective", "aggregation", "profile-reduction", "skeleton workload.phase.a.kind=halo"} {
		s, err := scenario.FromOverrides(strings.Fields(beside + kind)...)
		require.NoError(t, err)
		plan, err := s.Check(t.Context(), builtin.Kinds(), 0)
		require.NoError(t, err)
		outcome := study.Run(t.Context(), plan, study.Options{Workers: 1}).Outcomes[0]
		require.Empty(t, outcome.Error, kind)
		assert.Equal(t, 1, strings.Count(strings.Join(outcome.Notes, "\n"), "the auto model leaves out"), kind)
	}
}

func TestUpgradesAtALoadAreJudgedByTheLatencyOfTheSameTraffic(t *testing.T) {
	t.Parallel()
	output := outputOf(t, 0, "explain lessons/saturation workload.load=0.5 workload.duration=100us machine.router_buffer=2kB --upgrades")
	// Each packet takes half as long, and at half the load it waits far less.
	assert.Regexp(t, `network interfaces twice as fast .* -[67]\d\.\d%`, output)
	assert.Contains(t, output, "router buffers twice as large")
}
