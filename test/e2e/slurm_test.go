//go:build slurm

package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// This needs a running Slurm, such as .ci/with-slurm starts.
func TestAJobArrayEqualsALocalRun(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, ".", smallStudy+"local")
	const folder = "it's 100% $HOME"
	output, err := exec.Command("hpcsim", append(strings.Fields(strings.Replace(smallStudy, "run", "slurm", 1)), folder, "--shards", "3", "--partition", "debug", "--submit")...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Eventually(t, func() bool {
		queue, err := exec.Command("squeue", "--noheader").Output()
		return err == nil && len(queue) == 0
	}, 3*time.Minute, 300*time.Millisecond)
	logs, _ := filepath.Glob(filepath.Join(folder, "slurm", "*", "*.log"))
	require.Len(t, logs, 4)
	assertSameFolders(t, ".", "local", folder)
}
