package analysis_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/analysis"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// studyOf makes a run of each row. The header has swept keys, a bar, and then metrics and details; commas part the cells.
func studyOf(t *testing.T, kind workloads.Kind, header string, rows ...string) *analysis.Study {
	keys, _, _ := strings.Cut(header, "|")
	study, names := &analysis.Study{Name: "sweep"}, strings.Fields(strings.Replace(header, "|", " ", 1))
	for _, row := range rows {
		o := analysis.Outcome{Run: workloads.Run{Result: workloads.NewResult(0, "")}, Kind: kind}
		for i, cell := range strings.Split(row, ", ") {
			if number, err := strconv.ParseFloat(cell, 64); i < len(strings.Fields(keys)) {
				document, err := settings.ParseTOML("row", "value = '"+cell+"'")
				require.NoError(t, err)
				value, _ := settings.NewTable(document).Peek("value")
				o.Params = append(o.Params, workloads.Param{Key: names[i], Value: value})
			} else if err == nil {
				o.Metrics[names[i]] = number
			} else {
				workloads.SetDetail(o.Result, names[i], cell)
			}
		}
		study.Outcomes = append(study.Outcomes, o)
	}
	return study
}

func TestTheReasonSaysWhatHoldsTheSlowestUp(t *testing.T) {
	const header = "workload.way | time_s busiest_resource_share limit limit_class busiest_resource messages"
	for want, rows := range map[string][]string{
		"“b” is limited by PCIe of GPU 3, which has work for 3 s, where the busiest resource of “a” has work for 900 ms.": {
			"a, 1, 0.9, link 1, link, link 1, 8", "b, 4, 0.75, PCIe of GPU 3, PCIe, PCIe of GPU 3, 8",
		},
		"“b” is limited by latency and waiting, as no resource is more than 3% busy; it sends 8,064 messages, against 384.": {
			"a, 1, 0.1, latency and waiting, latency and waiting, link 1, 384", "b, 4, 0.03, latency and waiting, latency and waiting, link 1, 8064",
		},
		"Each setting has the same kind of limit; that of “a” is interface of node 4.": {
			"a, 1, 0.9, interface of node 4, interface, link 1, 8", "b, 1, 0.9, interface of node 39, interface, link 1, 8",
		},
		"Each setting is limited by compute.": {"a, 1, 0, compute, compute, link 1, 8", "b, 1, 0, compute, compute, link 2, 8"},
		"":                                    {"a, 1", "b, 2"},
	} {
		assert.Equal(t, want, studyOf(t, workloads.Kind{}, header, rows...).Reason())
	}
}

func TestTheReasonNamesNoiseOnlyWhereItCouldExplainTheWaiting(t *testing.T) {
	const header = "noise.synchronised | time_s expected_noise_share limit limit_class"
	reason := func(share, limit string) string {
		return studyOf(t, workloads.Kind{}, header, "yes, 1, 0.01, "+limit+", "+limit, "no, 9, "+share+", "+limit+", "+limit).Reason()
	}
	assert.Contains(t, reason("0.72", workloads.LatencyBound), "at least one of its ranks for 72% of the time, against 1%.")
	assert.Contains(t, reason("0.72", "compute"), "both limited by compute")
	assert.Contains(t, reason("0.1", workloads.LatencyBound), "both limited by latency")
}

func TestTheReasonIsTwoSentencesOfAWorkloadThatExplainsItself(t *testing.T) {
	kind := workloads.Kind{Explain: func([]workloads.Run) []string { return []string{"One.", "Two.", "Three."} }}
	assert.Equal(t, "One. Two.", studyOf(t, kind, "workload.way | time_s", "a, 1", "b, 2").Reason())
	assert.Empty(t, (&analysis.Study{Outcomes: []analysis.Outcome{{Error: "a deadlock"}}}).Reason())
}
