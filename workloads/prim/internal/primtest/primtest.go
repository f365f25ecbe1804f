// Package primtest has what the tests of the PrIM packages share.
package primtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/prim/internal/harness"
)

// Server is the text of a scenario on a PIM server.
const Server = `machine.preset = "upmem"`

// KindOf returns a kind of workload that offers one benchmark.
func KindOf(read func(*settings.Table, *harness.Options) harness.Benchmark) workloads.Kind {
	return workloads.Kind{Name: "pim", UsesDPUs: true, Read: harness.Reader(func(keys *settings.Table, o *harness.Options) []harness.Benchmark {
		return []harness.Benchmark{read(keys, o)}
	})}
}

// KeysOf turns "a=1 b=2" into overrides of the workload.
func KeysOf(format string, args ...any) (overrides []string) {
	for key := range strings.FieldsSeq(fmt.Sprintf(format, args...)) {
		if !strings.HasPrefix(key, "machine.") && !strings.HasPrefix(key, "job.") && !strings.HasPrefix(key, "seed=") {
			key = "workload." + key
		}
		overrides = append(overrides, key)
	}
	return overrides
}

// Found returns the least distance of a time series' result, and its position.
func Found(t *testing.T, r *workloads.Result) [2]int {
	value, hasValue := workloads.Detail[int](r, "min_value")
	index, hasIndex := workloads.Detail[int](r, "min_index")
	require.True(t, hasValue && hasIndex, "the result has no match")
	return [2]int{value, index}
}

// WriteValues makes a file with one number a line, and returns its path.
func WriteValues(t *testing.T, values []float64) string {
	var text strings.Builder
	for _, v := range values {
		text.WriteString(strconv.FormatFloat(v, 'g', -1, 64) + "\n")
	}
	path := filepath.Join(t.TempDir(), "values.txt")
	require.NoError(t, os.WriteFile(path, []byte(text.String()), 0o666))
	return path
}
