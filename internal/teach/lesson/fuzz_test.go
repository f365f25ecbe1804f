package lesson

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// A lesson without problems has an answer and defaults that can be shown.
func FuzzLesson(f *testing.F) {
	for _, name := range teachingOrder {
		files := Files(name)
		f.Add(files[0].Text, files[1].Text)
	}
	f.Fuzz(func(t *testing.T, scenario, text string) {
		l, problems := read("l", File{"l.toml", scenario}, File{"l.lesson.toml", text})
		if problems != nil {
			return
		}
		require.NotEmpty(t, l.Prediction.Choices[l.Prediction.Answer])
		for _, c := range l.Controls {
			require.NotEmpty(t, c.Options[c.Default].Value)
		}
	})
}
