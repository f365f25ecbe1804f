package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim"
	"hpcsim/scenarios"
)

// checked returns the exit status and the messages of `hpcsim check`.
func checked(t *testing.T, arguments string) (status int, messages string) {
	var stdout, stderr strings.Builder
	return hpcsim.Execute(t.Context(), strings.Fields("check "+arguments), &stdout, &stderr, hpcsim.Extensions{}), stderr.String()
}

func TestKeysWithoutEffectAreNoted(t *testing.T) {
	t.Parallel()
	const mira, upmem = "testdata/empty.toml machine.preset=mira job.nodes=4 workload.kind=", "testdata/empty.toml machine.preset=upmem workload.kind=pim "
	// The last key is noted after the first arguments, and not once the second are added.
	for _, c := range []struct{ arguments, remedy string }{
		{mira + "aggregation workload.weights=published,physical", "workload.strategy=uniform,memory-aware"},
		{mira + "aggregation workload.aggregators=1 workload.domains=contiguous", "workload.aggregators=2"},
		{mira + "aggregation workload.pattern=hacc workload.files=per-rank workload.layout=soa", "workload.files=shared"},
		{mira + "aggregation workload.method=independent machine.reduce_bandwidth=1GB/s", "workload.method=tapioca"},
		{mira + "collective workload.op=barrier workload.real_bytes=0", "workload.op=bcast"},
		{mira + "collective machine.direct_alltoall=true", "workload.op=alltoall"},
		{mira + "collective workload.algorithm=ring machine.node_aware_limit=8", "workload.algorithm=auto"},
		{mira + "pingpong machine.storage.target=null", "other_job.1.nodes=2 other_job.1.workload.kind=aggregation"},
		{mira + "pingpong fault.1.kind=io-node fault.1.count=1 fault.1.speed=0.5", "fault.1.kind=node"},
		{mira + "pingpong,stream,flows machine.compute_speed=1,2", "workload.kind=stream,halo"},
		{mira + "flows machine.send_overhead=1us,2us", "workload.kind=stream"},
		{mira + "flows job.mapping=block,random", "workload.kind=halo"},
		{mira + "skeleton workload.phase.1.kind=halo machine.storage.target=null", "workload.phase.2.kind=checkpoint"},
		{mira + "skeleton workload.scaling=weak workload.phase.1.kind=bcast workload.phase.1.scaled=true", "workload.scaling=strong"},
		{mira + "profile-reduction workload.presence=rank", ""},
		{mira + "replay workload.file=" + repository + "workloads/replay/testdata/heat4.ti workload.derived_size=8", ""},
		{upmem + "workload.benchmark=va,red workload.bins=2,4", "workload.benchmark=va,hst-s"},
		{upmem + "workload.benchmark=va,red machine.multiplier=hardware", "workload.benchmark=va,gemv"},
		{upmem + "workload.with_alloc=true workload.with_load=false", "workload.with_alloc=false"},
	} {
		key, _, _ := strings.Cut(c.arguments[strings.LastIndex(c.arguments, " ")+1:], "=")
		note := "note: `" + key + "` has no effect"
		status, messages := checked(t, c.arguments)
		assert.Zero(t, status, messages)
		assert.Equal(t, 1, strings.Count(messages, note), "%s: %s", c.arguments, messages)
		if c.remedy != "" {
			status, messages = checked(t, c.arguments+" "+c.remedy)
			assert.Zero(t, status, messages)
			assert.NotContains(t, messages, note, c.remedy)
		}
	}
}

func TestAKeyOfAnotherWorkloadSaysSo(t *testing.T) {
	t.Parallel()
	status, messages := checked(t, "pingpong workload.op=bcast other_job.1.nodes=2 other_job.1.workload.grid=2")
	assert.Equal(t, 2, status)
	assert.Contains(t, messages, "`workload.op` is a key of collective, and not of pingpong")
	assert.NotContains(t, messages, "unknown key")
	assert.Contains(t, messages, "`other_job.1.workload.grid` is a key of aggregation, halo, and not of background")
}

func TestBuiltInScenariosAndLessonsHaveNoKeyWithoutEffect(t *testing.T) {
	t.Parallel()
	names := scenarios.Examples.Names()
	lessons, _ := filepath.Glob(repository + "scenarios/lessons/*.lesson.toml")
	require.NotEmpty(t, lessons)
	for _, path := range lessons {
		names = append(names, strings.TrimSuffix(path, ".lesson.toml")+".toml")
	}
	for _, name := range names {
		status, messages := checked(t, name)
		assert.Zero(t, status, name)
		assert.Empty(t, messages, name)
	}
}

func TestARunOfBillionsOfMessagesSaysSoBeforeItStarts(t *testing.T) {
	t.Parallel()
	const theta, caution = "testdata/empty.toml machine.preset=theta job.ranks_per_node=64 job.nodes=2,1024 ", `4.29 billion messages, and a core simulates about a million a second; model.collectives = "by-node" approximates`
	for _, alltoall := range []string{"workload.kind=collective workload.op=alltoall workload.size=64KiB", "workload.kind=skeleton workload.phase.1.kind=alltoall workload.phase.1.size=64KiB"} {
		_, messages := checked(t, theta+alltoall)
		assert.Contains(t, messages, caution)
		_, messages = checked(t, theta+alltoall+" model.collectives=by-node")
		assert.NotContains(t, messages, "billion")
	}
}
