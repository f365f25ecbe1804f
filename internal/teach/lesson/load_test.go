package lesson

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"hpcsim/internal/study"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/traffic"
)

// Each of n nodes but the first sends 1 MB to the first, which takes (n - 1) ms.
const incastScenario = `machine = {kind = "fattree", levels = 1, radix = 8, injection_bandwidth = "1 GB/s"}
workload = {kind = "flows", pattern = "incast", size = "1 MB"}
sweep = {"job.nodes" = [2, 5]}
`

const incastText = `title = "Incast"
question = """
First
  paragraph.

Second."""
explanation = "Five nodes take 4 ms, or 4 times as long. Two are fastest."
[prediction]
prompt = "How long?"
choices = ["1 ms", "4 ms"]
answer = "4 ms"
[[control]]
key = "workload.size"
label = "Size"
options = ["1 kB", "1MB"]
[[control]]
key = "job.nodes"
label = "Nodes"
options = ["2,5", 8]
labels = ["few", "all"]
[[claim]]
says = "take 4 ms"
at = "job.nodes=5"
is = "4 ms"
[[claim]]
says = "4 times as long"
at = "job.nodes=5"
over = "job.nodes=2"
is = 4
[[claim]]
says = "Two are fastest"
at = "job.nodes=2"
lowest = true
`

func write(t *testing.T, folder, name, scenario, text string) string {
	require.NoError(t, os.WriteFile(filepath.Join(folder, name+".toml"), []byte(scenario), 0o666))
	require.NoError(t, os.WriteFile(filepath.Join(folder, name+".lesson.toml"), []byte(text), 0o666))
	return folder
}

func TestALessonIsReadHoweverItWasSaved(t *testing.T) {
	want, err := json.Marshal(Lesson{
		Name: "incast", Title: "Incast", Scenario: incastScenario,
		Question:    []string{"First paragraph.", "Second."},
		Explanation: []string{"Five nodes take 4 ms, or 4 times as long. Two are fastest."},
		Prediction:  Prediction{"How long?", []string{"1 ms", "4 ms"}, 1},
		Controls: []Control{
			{Key: "workload.size", Label: "Size", Options: []Option{{"1 kB", "1 kB"}, {"1MB", "1MB"}}, Default: 1},
			{Key: "job.nodes", Label: "Nodes", Options: []Option{{"few", "2,5"}, {"all", "8"}}},
		},
	})
	require.NoError(t, err)
	for name, save := range map[string]func(string) string{
		"plain":   func(text string) string { return text },
		"Notepad": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		},
	} {
		lessons, err := LoadFolder(write(t, t.TempDir(), "incast", save(incastScenario), save(incastText)))
		require.NoError(t, err, name)
		got, err := json.Marshal(lessons[0])
		require.NoError(t, err)
		assert.JSONEq(t, string(want), string(got), name)
	}
}

func TestAFoldersLessonsReplaceOrFollowTheBuiltInOnes(t *testing.T) {
	folder := write(t, t.TempDir(), "amdahl", incastScenario, incastText)
	write(t, folder, "added", incastScenario, incastText)
	write(t, folder, "._added", "\x00", "\x00")
	lessons, err := Load(folder)
	require.NoError(t, err)
	require.Len(t, lessons, len(teachingOrder)+1)
	assert.Equal(t, []string{"amdahl", "Incast", "added"}, []string{lessons[1].Name, lessons[1].Title, lessons[len(teachingOrder)].Name})
}

func TestCombinationsLeaveOutTheDefaults(t *testing.T) {
	lessons, err := LoadFolder(write(t, t.TempDir(), "incast", incastScenario, incastText))
	require.NoError(t, err)
	assert.Equal(t, [][]string{nil, {"workload.size=1 kB"}, {"job.nodes=8"}, {"workload.size=1 kB", "job.nodes=8"}}, lessons[0].Combinations())
}

// problemsAfter edits both files, and returns what loading and checking them finds.
func problemsAfter(t *testing.T, oldAndNew ...string) settings.Problems {
	edit, kinds := strings.NewReplacer(oldAndNew...), []workloads.Kind{traffic.Flows()}
	folder := write(t, t.TempDir(), "incast", edit.Replace(incastScenario), edit.Replace(incastText))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "flows.csv"), []byte("src,dst,bytes\n0,1,8\n"), 0o666))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "machine.toml"), []byte("machine.kind = 'fattree'\n"), 0o666))
	lessons, err := LoadFolder(folder)
	if err == nil {
		err = lessons[0].CheckControls(t.Context(), kinds)
	}
	if err == nil {
		err = lessons[0].CheckClaims(t.Context(), kinds, study.Options{Workers: 1})
	}
	return problemsOf(err)
}

func TestEachFaultIsReportedOnceAtItsLine(t *testing.T) {
	require.Empty(t, problemsAfter(t))
	for _, fault := range []struct {
		old, new string
		line     int
		message  string
	}{
		{`"Incast"`, `" "`, 1, "`title` is empty"},
		{`"Incast"`, `“Incast”`, 1, "not valid TOML"},
		{`answer = "4 ms"`, `answer = "B"`, 11, "none of the choices"},
		{`["1 ms", "4 ms"]`, `["4 ms"]`, 10, "2 to 8 items"},
		{`["1 ms", "4 ms"]`, `["4 ms", "4 ms"]`, 10, "twice"},
		{`key = "workload.size"`, `key = "size"`, 13, "the scenario does not set"},
		{`"1MB"`, `"2 MB"`, 15, "lacks the value that the scenario starts with"},
		{`"1 kB"`, `"[1 kB"`, 15, "not closed"},
		{`"1 kB"`, `"1 ms"`, 15, "with workload.size=1 ms: "},
		{`"2,5", 8`, `"2,5", 9`, 19, "with job.nodes=9: "},
		{`["few", "all"]`, `["few", "more", "all"]`, 20, "3 items for 2 options"},
		{`labels`, `lables`, 20, "unknown key"},
		{`pattern = "incast"`, `file = "flows.csv"`, 2, "`workload.file` names a file"},
		{`kind = "fattree"`, `preset = "machine.toml"`, 1, "`machine.preset` names a file"},

		// The words drift.
		{`nodes take 4 ms`, `nodes take 5 ms`, 22, "neither in the explanation"},
		{`or 4 times`, `or 1.4 times`, 26, "neither in the explanation"},
		{`take 4 ms`, `take 14 ms`, 24, "the quoted words do not say"},
		{`4 times`, `4.5 times`, 29, "the quoted words do not say"},
		// The result drifts.
		{`1 GB/s`, `1.02 GB/s`, 22, "time_s is 3.922 ms, not 4 ms ± 1%"},
		{`over = "job.nodes=2"`, `over = "job.nodes=3"`, 26, "the ratio of time_s is 2, not 4"},
		{`at = "job.nodes=2"`, `at = "job.nodes=5"`, 31, "with job.nodes=2 it is 1 ms"},
		{`lowest = true`, "lowest = true\nwith = 'seed=1,2'", 31, "about 2 runs"},
		{`at = "job.nodes=2"`, "at = 'seed=1'\nwith = ['job.nodes=2', 'seed=1,2']", 31, "with seed=2 it is 1 ms"},
		// The claim could never fail, or means nothing.
		{`lowest = true`, ``, 30, "`claim.3.is` is missing"},
		{`lowest = true`, "lowest = true\nis = '1 ms'", 34, "does not go with"},
		{`lowest = true`, "lowest = true\nwith = 'job.nodes=2'", 31, "no other run"},
		{`at = "job.nodes=2"`, `at = "job.nodes=3"`, 31, "not in the sweep"},
		{`at = "job.nodes=2"`, `at = "job.node=2"`, 31, "unknown key `job.node`"},
		{`lowest = true`, "lowest = true\nmetric = 'time'", 31, "no metric `time`"},
	} {
		if problems := problemsAfter(t, fault.old, fault.new); assert.Len(t, problems, 1, fault.new) {
			assert.Contains(t, problems[0].Message, fault.message)
			assert.Equal(t, fault.line, problems[0].Origin.Line, fault.new)
			assert.NotEmpty(t, problems[0].Remedy, fault.new)
		}
	}
}

func TestTheFaultsOfBothFilesAreFoundInOnePass(t *testing.T) {
	var places []string
	for _, problem := range problemsAfter(t, `"flows"`, `flows`, `"Incast"`, `""`, `label = "Size"`, `label = ""`) {
		places = append(places, filepath.Base(problem.Origin.File)+": "+strings.Fields(problem.Origin.Text)[0])
	}
	assert.Equal(t, []string{"incast.toml: workload", "incast.lesson.toml: title", "incast.lesson.toml: label"}, places)
}

func TestAMisnamedTextIsReported(t *testing.T) {
	for _, name := range []string{"b.lessons.toml", "b-lesson.toml", "b.Lesson.TOML", "b.lesson.toml.txt", "b.lesson"} {
		folder := write(t, write(t, t.TempDir(), "a", incastScenario, incastText), "b", incastScenario, incastText)
		write(t, folder, "a-lesson", incastScenario, incastText)
		require.NoError(t, os.Rename(filepath.Join(folder, "b.lesson.toml"), filepath.Join(folder, name)))
		lessons, err := LoadFolder(folder)
		assert.Len(t, lessons, 2)
		if problems := problemsOf(err); assert.Len(t, problems, 1, name) {
			assert.Equal(t, filepath.Join(folder, name), problems[0].Origin.File)
			assert.Equal(t, "rename it to b.lesson.toml", problems[0].Remedy)
		}
	}
}
