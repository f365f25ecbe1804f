package scaffold

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func smallSource() fstest.MapFS {
	source := fstest.MapFS{
		"go.mod": {Data: []byte("module hpcsim\r\n\r\ngo 1.26.0\r\n\r\nrequire a.example/one v1.0.0\r\n\r\nrequire (\r\n\tb.example/two v0.2.0 // indirect\r\n)\r\n")},
		"go.sum": {Data: []byte("sums")},
	}
	for _, name := range []string{"sim/sim.go", "sim/sim_test.go", "sim/testdata/case.txt", templates + "/kernel/kernel.go", templates + "/kernel/kernel_test.go"} {
		source[name] = &fstest.MapFile{Data: []byte(name)}
	}
	return source
}

func filesIn(t *testing.T, dir string) (names []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func TestAModuleHasItsTemplateAndTheSourceWithoutTests(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "week 1", "été")
	require.NoError(t, Write(t.Context(), smallSource(), "kernel", dir))
	assert.ElementsMatch(t, []string{
		"go.mod", "go.sum", "kernel.go", "kernel_test.go", "_hpcsim/go.mod", "_hpcsim/go.sum", "_hpcsim/sim/sim.go",
		"_hpcsim/" + templates + "/kernel/kernel.go", "_hpcsim/" + templates + "/kernel/kernel_test.go",
	}, filesIn(t, dir))
	text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	require.NoError(t, err)
	assert.Equal(t, `module my-kernel

go 1.26.0

require hpcsim v0.0.0

replace hpcsim => ./_hpcsim

require (
	a.example/one v1.0.0 // indirect
	b.example/two v0.2.0 // indirect
)
`, string(text))
}

func TestAModuleInAWorkspaceGetsItsOwn(t *testing.T) {
	workspace, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.WriteFile(filepath.Join(workspace, "go.work"), nil, 0o666))
	dirs := []string{filepath.Join(workspace, "inner", "direct")}
	if os.Symlink(filepath.Join(workspace, "inner"), link) == nil {
		dirs = append(dirs, filepath.Join(link, "linked"))
	}
	for _, dir := range dirs {
		require.NoError(t, Write(t.Context(), smallSource(), "kernel", dir))
		assert.FileExists(t, filepath.Join(dir, "go.work"))
	}
}

func TestAnOccupiedPlaceIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, ".notes")
	require.NoError(t, os.WriteFile(file, []byte("mine"), 0o666))
	assert.ErrorIs(t, Write(t.Context(), smallSource(), "kernel", dir), ErrOccupied)
	assert.ErrorIs(t, Write(t.Context(), smallSource(), "kernel", file), ErrOccupied)
	assert.Equal(t, []string{".notes"}, filesIn(t, dir))
}

func TestAFailureLeavesNothingBehind(t *testing.T) {
	unwritable := smallSource()
	unwritable["sim/z"+strings.Repeat("long", 100)] = &fstest.MapFile{}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, below := range []string{".", "new/parents/too"} {
		dir := t.TempDir()
		assert.Error(t, Write(t.Context(), unwritable, "kernel", filepath.Join(dir, below)))
		assert.ErrorIs(t, Write(cancelled, smallSource(), "kernel", filepath.Join(dir, below)), context.Canceled)
		left, err := os.ReadDir(dir)
		require.NoError(t, err, "a folder that was there before stays")
		assert.Empty(t, left)
	}
}
