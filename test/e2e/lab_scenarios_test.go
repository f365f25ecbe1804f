package e2e

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/base/progress"
	"hpcsim/internal/scenario"
	"hpcsim/internal/scenario/builtin"
	"hpcsim/internal/teach/lesson"
	"hpcsim/internal/teach/sandbox"
	"hpcsim/internal/testutil/testheavy"
	"hpcsim/scenarios"
)

// secondsOfWork counts what a plan does, at rates that a slow core keeps up. The events stand for the engine and MPI, and
// the bytes for what few events hide, such as large flow problems and the memory of DPUs. Nothing else may run meanwhile.
func secondsOfWork(t *testing.T, plan *scenario.Plan) float64 {
	const eventsInSecond, bytesInSecond = 1e6, 200e6
	var meter progress.Meter
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range plan.Len() {
		point, err := plan.Point(i)
		require.NoError(t, err)
		_, err = point.Workload.Run(progress.With(t.Context(), &meter), point.Platform)
		require.NoError(t, err)
	}
	runtime.ReadMemStats(&after)
	return float64(meter.State().Events)/eventsInSecond + float64(after.TotalAlloc-before.TotalAlloc)/bytesInSecond
}

func TestEveryScenarioFitsAThirdOfTheLabsLimits(t *testing.T) {
	testheavy.Mark(t)
	testheavy.WholeOnly(t)
	const margin = 3
	usual := sandbox.DefaultLimits
	third := sandbox.Limits{Ranks: usual.Ranks / margin, Points: usual.Points / margin, Memory: usual.Memory / margin, Time: usual.Time / margin}
	files := slices.Clone(scenarios.Examples.Files())
	for _, l := range builtInLessons(t) {
		files = append(files, scenarios.File{Name: "lesson-" + l.Name, Text: l.Scenario})
	}
	for _, file := range files {
		t.Run(file.Name, func(t *testing.T) {
			plan, refusal := third.Admit(sandbox.Request{Scenario: file.Text}, builtin.Kinds())
			require.Empty(t, refusal.Problems)
			work := secondsOfWork(t, plan)
			t.Logf("%.1f s of work", work)
			assert.LessOrEqual(t, work, third.Time.Seconds(), "make its job or its sweep smaller")
		})
	}
}

// checkDownloads holds the file for an option of each control to the runs that the lab would make.
func checkDownloads(t *testing.T, opened lesson.Lesson) {
	limits, kinds := sandbox.DefaultLimits, builtin.Kinds()
	limits.Memory, limits.Time = 1000*limits.Memory, 1000*limits.Time // what is too large for the lab has a download too
	for _, control := range opened.Controls {
		option := control.Options[(control.Default+1)%len(control.Options)]
		request := sandbox.Request{Scenario: opened.Scenario, Overrides: []string{control.Key + "=" + option.Value}}
		want, refusal := limits.Admit(request, kinds)
		require.Empty(t, refusal.Problems, "%s %v", opened.Name, request.Overrides)
		got, refusal := limits.Admit(sandbox.Request{Scenario: limits.Download(request, kinds)}, kinds)
		require.Empty(t, refusal.Problems, "%s %v", opened.Name, request.Overrides)
		assert.Equal(t, settingsOfRuns(t, want), settingsOfRuns(t, got), "%s %v", opened.Name, request.Overrides)
	}
}

// checkMachines makes sure of what the lab only guesses: that the scenario is valid on each machine that is offered.
// One that is too large there can still be downloaded.
func checkMachines(t *testing.T, opened lesson.Lesson) {
	for _, control := range opened.Controls {
		for i, option := range control.Options {
			if i != control.Default && (control.Key == sandbox.MachineKey || control.Key == "machine.preset") {
				_, refusal := sandbox.DefaultLimits.Admit(sandbox.Request{Scenario: opened.Scenario, Overrides: []string{control.Key + "=" + option.Value}}, builtin.Kinds())
				assert.NotEqual(t, sandbox.Invalid, refusal.State, "%s on %s: %v", opened.Name, option.Value, refusal.Problems)
			}
		}
	}
}

// settingsOfRuns has, for each run, its swept keys in order and then the value of every key that it reads.
func settingsOfRuns(t *testing.T, plan *scenario.Plan) (all []string) {
	for i := range plan.Len() {
		for _, p := range plan.Params(i) {
			all = append(all, p.Key)
		}
		point, err := plan.Point(i)
		require.NoError(t, err)
		for _, key := range point.Declarations() {
			value, _, _ := point.Value(key.Name)
			all = append(all, key.Name+"="+value)
		}
	}
	return all
}

func TestEveryScenarioHasControlsAndDownloads(t *testing.T) {
	testheavy.Mark(t)
	t.Parallel()
	l := startLab(t)
	names := scenarios.Examples.Names()
	if !testheavy.Whole() {
		names = []string{"edge-list", "pim-block-size", "replay"}
	}
	for _, name := range names {
		opened := l.open("scenarios/" + name)
		assert.NotEmpty(t, opened.Controls, name)
		assert.Empty(t, l.ask(sandbox.Request{Scenario: opened.Scenario, CheckOnly: true}).Problems, name)
		if checkDownloads(t, opened); testheavy.Whole() {
			checkMachines(t, opened)
		}
	}
}

func TestTheMachineControlHasEveryPresetThatSuits(t *testing.T) {
	testheavy.Mark(t)
	t.Parallel()
	l := startLab(t)
	offered := map[string]bool{}
	for _, name := range []string{"summit-pingpong", "pim-block-size"} {
		controls := l.open("scenarios/" + name).Controls
		for _, option := range controls[len(controls)-1].Options {
			assert.False(t, offered[option.Value], "%s is a network or a server, and not both", option.Value)
			offered[option.Value] = true
		}
	}
	for _, preset := range scenarios.Presets.Names() {
		assert.True(t, offered[preset], preset)
	}

	const ring = "machine = {kind = 'torus', dims = [4]}\nworkload = {kind = 'flows', pattern = 'shift', size = '1 MB'}\n"
	moved := l.run(ring+"sweep.'job.mapping' = ['block', 'AT', 'random']", "machine=cluster")
	require.Empty(t, moved.Problems)
	assert.Equal(t, []string{"mapping = block", "mapping = random"}, moved.Result.Runs)
	assert.Contains(t, moved.Result.Machine[0], "4 ranks on 4 nodes of 4,096")
	assert.Contains(t, moved.Result.Notes[0], "leaves out job.mapping = AT")
	assert.Contains(t, l.run(ring, "machine=nowhere").Problems[0].Message, "nowhere")
}
