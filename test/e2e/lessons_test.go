package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim"
	"hpcsim/internal/scenario/builtin"
	"hpcsim/internal/study"
	"hpcsim/internal/teach/lesson"
	"hpcsim/scenarios"
)

func builtInLessons(t *testing.T) []lesson.Lesson {
	lessons, err := lesson.Load("")
	require.NoError(t, err)
	require.Len(t, scenarios.Lessons.Files(), 2*len(lessons), "every lesson needs its place in the teaching order")
	return lessons
}

func TestLessonsSayWhatTheSimulatorDoes(t *testing.T) {
	t.Parallel()
	for _, l := range builtInLessons(t) {
		assert.NoError(t, l.CheckClaims(t.Context(), builtin.Kinds(), study.Options{Workers: 1}), l.Name)
		assert.Contains(t, l.Claims(), l.Prediction.Choices[l.Prediction.Answer], "the answer of %s needs a claim", l.Name)
	}
}

func TestEveryCombinationOfALessonsControlsIsValid(t *testing.T) {
	t.Parallel()
	for _, l := range builtInLessons(t) {
		assert.NoError(t, l.CheckControls(t.Context(), builtin.Kinds()), l.Name)
	}
}

func TestEveryOptionOfALessonRuns(t *testing.T) {
	t.Parallel()
	for _, l := range builtInLessons(t) {
		for _, overrides := range l.Combinations() {
			if len(overrides) > 1 {
				continue
			}
			opened, err := l.Open(overrides)
			require.NoError(t, err)
			plan, err := opened.Check(t.Context(), builtin.Kinds(), 0)
			require.NoError(t, err)
			assert.True(t, plan.Len() >= 2 && plan.Len() <= 8, "%s %v compares %d runs", l.Name, overrides, plan.Len())
			for _, outcome := range study.Run(t.Context(), plan, study.Options{Workers: 1}).Outcomes {
				require.Empty(t, outcome.Error, "%s %v", l.Name, overrides)
				assert.NotEmpty(t, outcome.Check, "%s %v is not verified", l.Name, overrides)
			}
		}
	}
}

func TestTheInstructorsPageHasEveryAnswer(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(repository + "docs/guide/teaching.md")
	require.NoError(t, err)
	var want, got []string
	for _, l := range builtInLessons(t) {
		p := l.Prediction
		want = append(want, fmt.Sprintf("`%s` | %s | %c: %s", l.Name, l.Title, 'A'+p.Answer, p.Choices[p.Answer]))
	}
	_, table, _ := strings.Cut(string(page), "| Answer |")
	for _, row := range strings.Split(table, "\n")[2:] {
		cells := strings.Split(strings.Trim(row, "| \r"), " | ")
		if len(cells) < 3 {
			break
		}
		got = append(got, strings.Join([]string{cells[0], cells[1], cells[len(cells)-1]}, " | "))
	}
	assert.Equal(t, want, got)
}

func TestTheExampleOnTheInstructorsPageIsALesson(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(repository + "docs/guide/teaching.md")
	require.NoError(t, err)
	blocks, folder := strings.Split(string(page), "```toml")[1:], t.TempDir()
	require.Len(t, blocks, 2)
	for i, name := range []string{"incast.toml", "incast.lesson.toml"} {
		text, _, _ := strings.Cut(blocks[i], "```")
		require.NoError(t, os.WriteFile(folder+"/"+name, []byte(text), 0o666))
	}
	var output strings.Builder
	assert.Zero(t, hpcsim.Execute(t.Context(), []string{"lesson", "--lessons", folder, "--check"}, &output, &output, hpcsim.Extensions{}))
	assert.Equal(t, "incast: ok, with 6 combinations of the controls and 2 claims\n", output.String())
}
