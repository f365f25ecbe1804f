//go:build outside

package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/cli"
	"hpcsim/scenarios"
)

func TestInstallingFromACloneOutsideTheRepository(t *testing.T) {
	t.Parallel()
	here, err := filepath.Abs(repository)
	require.NoError(t, err)
	empty, bin := desk{t: t, dir: t.TempDir()}, t.TempDir()
	// A repository of its own has the files as they are now, less those that git ignores.
	origin := filepath.Join(t.TempDir(), "origin.git")
	empty.run("git", "init", "-q", "--bare", origin)
	tree := desk{t: t, dir: here, env: []string{"GIT_DIR=" + origin, "GIT_WORK_TREE=" + here}}
	tree.run("git", "add", "-A")
	tree.run("git", "-c", "user.name=hpcsim", "-c", "user.email=hpcsim@example.org", "commit", "-qm", "The tree")
	empty.run("git", "clone", "-q", "file://"+filepath.ToSlash(origin), "clone")
	clone := desk{t: t, dir: filepath.Join(empty.dir, "clone"), env: []string{"GOBIN=" + bin}}
	clone.run("go", "install", "./cmd/hpcsim")
	clone.run("go", "run", "./release", "-out", empty.dir, runtime.GOOS+"/"+runtime.GOARCH)
	require.NoError(t, os.RemoveAll(clone.dir))
	for _, name := range scenarios.Examples.Names() {
		command := append([]string{filepath.Join(bin, "hpcsim"), "run", name}, strings.Fields(smaller[name])...)
		assert.Contains(t, empty.run(command...), "Verified", name)
	}

	archive := "hpcsim-" + cli.Release + "-" + runtime.GOOS + "-" + runtime.GOARCH
	assert.Equal(t, archive+".tar.gz: OK\n", empty.run("sha256sum", "-c", "SHA256SUMS"))
	empty.run("tar", "xf", archive+".tar.gz")
	assert.Contains(t, empty.run("./"+archive+"/hpcsim", "run", "pingpong"), "Verified")
	assert.Contains(t, empty.read(archive+"/LICENSE"), "BSD 3-Clause")
}
