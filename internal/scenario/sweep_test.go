package scenario

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/sim/settings"
)

func open(text string, overrides ...string) (*Scenario, error) {
	document, err := settings.ParseTOML("s.toml", text)
	if err != nil {
		return nil, err
	}
	return New(document, overrides)
}

func pointsOf(s *Scenario) string {
	var points []string
	for i := range s.Len() {
		var values []string
		for _, p := range s.Params(i) {
			values = append(values, p.Value.String())
		}
		points = append(points, strings.Join(values, "/"))
	}
	return strings.Join(points, ", ")
}

var sweeps = map[string]string{
	`sweep.a = "1..4"`:              "1, 2, 3, 4",
	`sweep.a = "0..0.3:0.1"`:        "0, 0.1, 0.2, 0.3",
	"seed = 1e6\nrepetitions = 2e0": "1000000, 1000001",
	"sweep = {a = ['8 Gb/s', '8 GB/s'], exclude = [{a = '8 Gb/s'}]}":                               "8 GB/s",
	`sweep.a = [7, "1..2", 9, ".5..1:.5"]`:                                                         "7, 1, 2, 9, 0.5, 1",
	`sweep.a = "8..1:x2"`:                                                                          "8, 4, 2, 1",
	`sweep.a = [0, "512 B..2 MiB:x16"]`:                                                            "0, 512 B, 8 KiB, 128 KiB, 2 MiB",
	`sweep.a = "0..1us:250ns"`:                                                                     "0 us, 0.25 us, 0.5 us, 0.75 us, 1 us",
	`sweep.a = "1GB/s..1000GB/s:x10"`:                                                              "1 GB/s, 10 GB/s, 100 GB/s, 1000 GB/s",
	`sweep.a = ["../x", "1.5"]`:                                                                    "../x, 1.5",
	`sweep."a.b" = {from = 2, to = 20, factor = 3}`:                                                "2, 6, 18",
	`sweep.a.b = {to = 7, from = 1, step = 3}`:                                                     "1, 4, 7",
	"seed = 7\nrepetitions = 2\nsweep.a = [1, 2]":                                                  "1/7, 1/8, 2/7, 2/8",
	"[sweep]\na = [1, 2]\nb = [3, 4]\nc = [5, 6]\ntogether = [['a', 'c']]":                         "1/3/5, 1/4/5, 2/3/6, 2/4/6",
	"[sweep]\na = [1, 2, 3]\nb = ['1 KiB', 'x']\nexclude = [{a = [1, 3], b = 1024}, {a = 2}]":      "1/x, 3/x",
	"c = 1\n[sweep]\na = [1, 2]\n[[sweep.exclude]]\na = 1\nc = 2\n[[sweep.exclude]]\na = 2\nc = 1": "1",
}

func TestSweepsHaveTheirPointsAndSurviveBeingResolved(t *testing.T) {
	for text, want := range sweeps {
		s, err := open(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, pointsOf(s), text)
		again, err := open((&Plan{Scenario: s}).Resolved())
		require.NoError(t, err, text)
		assert.Equal(t, want, pointsOf(again), text)
	}
}

func TestBadSweeps(t *testing.T) {
	for text, want := range map[string]string{
		`sweep.a = "1..1e12"`:                                   "limit of 1000000 values",
		`sweep.a = "1700000000000001..1700000000000004"`:        "step is too small",
		`sweep.a = "0..8:x2"`:                                   "ends above 0",
		`sweep.a = "1KiB..1MiB"`:                                "needs a step",
		`sweep.a = "1KiB..1s:x2"`:                               "not quantities of one kind",
		`sweep.a = {from = 1}`:                                  "needs `from`, `to`",
		"sweep = {a = '1..1000', b = '1..1000', c = '1..1000'}": "limit of 1000000 points",
		"sweep = {a = [1, 2], b = [1], together = ['a', 'b']}":  "has 1 values",
		"sweep = {a = [1, 2], together = ['a', 'z']}":           "`z`, which is not swept",
		"sweep = {a = [1], exclude = [{a = 1}]}":                "leaves no point",
		"sweep = {a = [1], exclude = [{z = 1}]}":                "does not set",
		"repetitions = 2\nsweep.seed = [1, 2]":                  "swept already",
		"repetitions = 0":                                       "cannot be 0",
	} {
		_, err := open(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func FuzzSweep(f *testing.F) {
	for text := range sweeps {
		f.Add(text, "a=1..3")
	}
	f.Fuzz(func(t *testing.T, text, override string) {
		if s, err := open(text, override); err == nil {
			require.Positive(t, s.Len())
			require.Len(t, s.Params(s.Len()-1), len(s.axes))
		}
	})
}
