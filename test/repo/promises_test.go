package repo

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/scenarios"
)

var promise = flag.Bool("promise", false, "add today's exported names, commands, flags and keys to testdata/released")

const released = "test/repo/testdata/released/"

// publicNames lists the commands with their flags, the keys, and the built-in scenarios and presets.
func publicNames(t *testing.T) (names []string) {
	found := func(pattern, text string) (words []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			words = append(words, match[1])
		}
		return words
	}
	for _, command := range found(`(?m)^  (\w+)  `, execute(t, "--help")) {
		for _, flag := range found(`(?m)^ +(?:-\w, )?(--[\w-]+)`, execute(t, command+" --help")) {
			names = append(names, "command "+command+" "+flag)
		}
	}
	for section := range strings.SplitSeq(execute(t, "keys"), "\n\n") {
		for _, key := range found(`(?m)^  (\S+): `, section) {
			names = append(names, strings.Join(append([]string{"key", key}, found("^Workload `(.*)`", section)...), " "))
		}
	}
	for _, name := range slices.Concat(scenarios.Examples.Names(), scenarios.Presets.Names()) {
		names = append(names, "built-in "+name)
	}
	return names
}

func TestWhatWasReleasedIsStillThere(t *testing.T) {
	const list = released + "names.txt"
	text, err := os.ReadFile(list)
	require.NoError(t, err)
	promised, today := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' }), publicNames(t)
	if *promise {
		promised = slices.Compact(slices.Sorted(slices.Values(append(promised, today...))))
		require.NoError(t, os.WriteFile(list, []byte(strings.Join(promised, "\n")+"\n"), 0o666))
	}
	require.Greater(t, len(promised), 500)
	assert.Empty(t, slices.DeleteFunc(promised, func(name string) bool { return slices.Contains(today, name) }), "users' scripts and scenarios need these")
}

// Each folder is as a release wrote it, less its report. None may be rewritten.
func TestReleasedFoldersStillOpen(t *testing.T) {
	folders, _ := filepath.Glob(released + "format-*/*")
	require.NotEmpty(t, folders)
	for _, original := range folders {
		folder := t.TempDir()
		require.NoError(t, os.CopyFS(folder, os.DirFS(original)))
		execute(t, "report "+folder)
		assert.FileExists(t, filepath.Join(folder, "report.html"))
		execute(t, "check "+filepath.Join(folder, "scenario.resolved.toml"))
		for _, form := range []string{"csv", "json"} {
			want, err := fs.ReadFile(os.DirFS(original), "results."+form)
			require.NoError(t, err)
			assert.Equal(t, string(want), execute(t, "merge "+folder+" --"+form), original)
		}
	}
}
