package analysis_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/analysis"
	"hpcsim/internal/base/private"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// sweepOf makes a run of each row: values of the keys, and last what the default came to, or "-" if its key was set.
func sweepOf(t *testing.T, d workloads.Default, keys string, rows ...string) *analysis.Study {
	study := &analysis.Study{Name: "sweep"}
	for i, row := range rows {
		o, cells := analysis.Outcome{Run: workloads.Run{Result: workloads.NewResult(0, "")}}, strings.Fields(row)
		o.Metrics["time_s"] = float64(1 + i)
		for k, key := range strings.Fields(keys) {
			document, err := settings.ParseTOML("row", "value = '"+cells[k]+"'")
			require.NoError(t, err)
			value, _ := settings.NewTable(document).Peek("value")
			o.Params = append(o.Params, workloads.Param{Key: key, Value: value})
		}
		if d.Value = cells[len(cells)-1]; d.Value != "-" {
			o.RecordDefault(d)
		}
		study.Outcomes = append(study.Outcomes, o)
	}
	return study
}

func TestWhichDifferencesInADefaultAreRemarkedOn(t *testing.T) {
	plain, scales := workloads.Default{Key: "workload.x"}, workloads.Default{Key: "workload.x", Scales: true}
	follows := workloads.Default{Key: "workload.x", Follows: []string{"workload.a", "job.nodes"}}
	for name, c := range map[string]struct {
		study       *analysis.Study
		start, says string
	}{
		"alike":                       {sweepOf(t, plain, "workload.a", "1 p", "2 p"), "", ""},
		"set in the other run":        {sweepOf(t, plain, "workload.x", "auto p", "q -"), "", ""},
		"in a ranking":                {sweepOf(t, scales, "workload.a", "1 p", "2 q"), "Caution", "p with “a = 1”; q with “a = 2”."},
		"between sizes":               {sweepOf(t, plain, "job.nodes", "1 p", "2 q"), "Note", "p with “nodes = 1”; q with “nodes = 2”."},
		"meant to scale":              {sweepOf(t, scales, "job.nodes", "1 p", "2 q"), "", ""},
		"meant to follow, and ranked": {sweepOf(t, follows, "workload.a", "1 p", "2 q"), "Note", "p with “a = 1”"},
		"meant to follow, not ranked": {sweepOf(t, follows, "job.nodes", "1 p", "2 q"), "", ""},
		"beside what it follows":      {sweepOf(t, follows, "workload.a workload.b", "1 1 p", "1 2 q"), "Caution", "q with “b = 2”."},
		"whatever another key is":     {sweepOf(t, plain, "workload.a workload.b", "1 1 p", "1 2 p", "2 1 q", "2 2 q"), "Caution", "p with “a = 1”; q with “a = 2”."},
		"in one ranking of two": {sweepOf(t, plain, "job.nodes workload.a", "1 1 p", "1 2 p", "2 1 q", "2 2 p"),
			"Caution", ": q with “nodes = 2, a = 1”; p with “nodes = 2, a = 2”."},
		"on one seed":         {sweepOf(t, plain, "workload.a seed", "1 1 p", "1 2 p", "1 3 p", "2 1 q", "2 2 p", "2 3 p"), "Caution", "p or q with “a = 2”."},
		"by seed, everywhere": {sweepOf(t, plain, "workload.a seed", "1 1 p", "1 2 q", "2 1 p", "2 2 q"), "", ""},
		"in many runs":        {sweepOf(t, plain, "workload.a", "1 p", "2 p", "3 p", "4 p", "5 p", "6 q", "7 r", "8 s", "9 t"), "Caution", "“a = 3” and 2 more; q with “a = 6”; r with “a = 7”; s with “a = 8”; and 1 other value."},
	} {
		if lines := private.Of(c.study).UnequalDefaults(); c.start == "" {
			assert.Empty(t, lines, name)
		} else if assert.Len(t, lines, 1, name) {
			assert.Regexp(t, "^"+c.start+": .* Set workload.x to ", lines[0], name)
			assert.Contains(t, lines[0], c.says, name)
		}
	}
}

func TestEveryFormOfARankingHasItsCautionOnce(t *testing.T) {
	for keys, rows := range map[string][]string{"workload.a": {"1 p", "2 q"}, "workload.a seed": {"1 1 p", "1 2 p", "2 1 q", "2 2 q"}} {
		study := sweepOf(t, workloads.Default{Key: "workload.x"}, keys, rows...)
		files := append(study.Report(), workloads.File{Name: "table", Write: study.WriteTable}, workloads.File{Name: "markdown", Write: study.WriteMarkdown}, workloads.File{Name: "json", Write: study.WriteJSON})
		for _, file := range files[len(files)-4:] {
			var text strings.Builder
			require.NoError(t, file.Write(&text))
			assert.Equal(t, 1, strings.Count(text.String(), "Set workload.x to compare like with like"), file.Name)
		}
	}
}

func TestResultsOfAnEarlierReleaseAreComparedByTheirDetails(t *testing.T) {
	old := func(key string, rows ...string) []string {
		study := sweepOf(t, workloads.Default{}, key, rows...)
		for i, hosts := range []string{`"shared"`, `"dedicated"`} {
			study.Outcomes[i].Kind.Name, study.Outcomes[i].Details["tree_hosts"] = "profile-reduction", json.RawMessage(hosts)
		}
		return private.Of(study).UnequalDefaults()
	}
	assert.Contains(t, strings.Join(old("workload.fanout", "2 -", "8 -"), ""), "workload.tree_hosts: shared with “fanout = 2”")
	assert.Empty(t, old("workload.tree_hosts", "auto -", "dedicated -"))
}
