package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const smallStudy = "run tree-fanout job.nodes=8 workload.events=3 workload.fanout=2,3,4 seed=1..6 --out "

// contents returns the files of a folder, without those that only say which shards ran.
func contents(t *testing.T, folder string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, "shards/") && !strings.HasPrefix(name, "slurm/") {
			var data []byte
			data, err = os.ReadFile(filepath.Join(folder, name))
			files[name] = string(data)
		}
		return err
	}))
	require.Contains(t, files, "report.html")
	return files
}

func assertSameFolders(t *testing.T, home, want, got string) {
	t.Helper()
	wanted, found := contents(t, filepath.Join(home, want)), contents(t, filepath.Join(home, got))
	for name := range wanted {
		assert.True(t, wanted[name] == found[name], "%s differs", name)
		delete(found, name)
	}
	for name := range found {
		t.Errorf("%s is extra", name)
	}
}

func program(t *testing.T, folder, arguments string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "hpcsim", strings.Fields(arguments)...)
	command.Dir = folder
	return command
}

func succeed(t *testing.T, folder, arguments string) {
	output, err := program(t, folder, arguments).CombinedOutput()
	assert.NoError(t, err, "%s", output)
}

func TestBrokenSharedAndShardedStudiesEqualAPlainOne(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	succeed(t, home, smallStudy+"plain")

	// It is killed among its points, among its tables and among its runs' files.
	for _, sign := range []string{"points", "points/*.json", "study.json", "runs/10"} {
		command, ended := program(t, home, smallStudy+"killed"), make(chan struct{})
		require.NoError(t, command.Start())
		go func() { _ = command.Wait(); close(ended) }()
		for waiting := true; waiting; {
			select {
			case <-ended:
				waiting = false
			case <-time.After(200 * time.Microsecond):
				if found, _ := filepath.Glob(filepath.Join(home, "killed", sign)); found != nil {
					_ = command.Process.Kill()
				}
			}
		}
	}
	succeed(t, home, smallStudy+"killed")
	assertSameFolders(t, home, "plain", "killed")

	var both sync.WaitGroup
	for range 2 {
		both.Go(func() { succeed(t, home, smallStudy+"shared") })
	}
	both.Wait()
	assertSameFolders(t, home, "plain", "shared")

	for _, shard := range []string{"a --shard 0/3", "b --shard 1/3", "b --shard 2/3"} {
		succeed(t, home, smallStudy+shard)
	}
	succeed(t, home, "merge a b --out merged")
	assertSameFolders(t, home, "plain", "merged")
}
