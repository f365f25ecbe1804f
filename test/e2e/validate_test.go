package e2e

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"hpcsim/internal/testutil/testheavy"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The bounds are the targets, or where one is missed or there is none, a little above today's error.
func TestAccuracyDoesNotSlip(t *testing.T) {
	t.Parallel()
	testheavy.Mark(t)
	testheavy.WholeOnly(t)
	var report struct {
		Groups []struct {
			Name        string
			Rows        int     `json:"held_out_rows"`
			Mean        float64 `json:"mean_error"`
			Median      float64 `json:"median_error"`
			WorstFactor float64 `json:"worst_factor"`
		}
	}
	folder := t.TempDir()
	require.NoError(t, json.Unmarshal([]byte(execute(t, "validate --quick --json --out "+folder)), &report))
	bounds := map[string]struct{ mean, median, factor float64 }{
		"dpu-kernels": {0.04, 0.01, 1.3}, "dpu-guide-kernels": {0.09, 0.10, 1.2}, "dpu-transfers": {0.28, 0.22, 2}, "aries-p2p": {0.14, 0.10, 3},
		"summit-collectives": {0.25, 0.15, 3}, "isambard-collectives": {0.22, 0.20, 2}, "archer2-collectives": {0.25, 0.15, 3},
		"athena-collectives": {0.15, 0.16, 1.5}, "sendrecv": {0.42, 0.42, 12}, "aries-collectives": {0.53, 0.53, 13}, "archer-shared": {0.76, 0.88, 33},
		"nccl-allreduce": {0.12, 0.12, 1.3}, "nccl-others": {0.22, 0.20, 1.8}, "h100-nccl": {0.22, 0.26, 1.8}, "blue-gene": {0.05, 0.05, 1.05}, "cori-io": {0.1, 0.1, 1.5},
	}
	require.Len(t, report.Groups, len(bounds))
	for _, g := range report.Groups {
		assert.Positive(t, g.Rows, g.Name)
		assert.Less(t, g.Mean, bounds[g.Name].mean, g.Name)
		assert.Less(t, g.Median, bounds[g.Name].median, g.Name)
		assert.Less(t, g.WorstFactor, bounds[g.Name].factor, g.Name)
	}
	assert.FileExists(t, filepath.Join(folder, "validation.png"))
}
