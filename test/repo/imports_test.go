package repo

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// storeys gives the number of each folder that the table in docs/internals/architecture.md names.
type storeys map[string]int

func readStoreys(t *testing.T) storeys {
	page, err := os.ReadFile("docs/internals/architecture.md")
	require.NoError(t, err)
	all := storeys{}
	for i, row := range regexp.MustCompile(`(?m)^\| \d+ \|([^|]*)\|`).FindAllStringSubmatch(string(page), -1) {
		for _, quoted := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(row[1], -1) {
			all[quoted[1]] = i
		}
	}
	return all
}

// folderOf returns the nearest folder of the table that holds a package, or "".
func (all storeys) folderOf(name string) string {
	for ; name != "."; name = path.Dir(name) {
		if _, listed := all[name]; listed {
			return name
		}
	}
	return ""
}

var topologies = []string{"machine/torus", "machine/dragonfly", "machine/fattree", "machine/edgelist"}

func (all storeys) allow(from, to string) bool {
	if slices.Contains(topologies, to) {
		return from == "machine/platform"
	}
	from, to = all.folderOf(from), all.folderOf(to)
	return from == to || all[to] < all[from]
}

func TestTheStoreysForbidWhatTheyShould(t *testing.T) {
	all := readStoreys(t)
	for _, forbidden := range [][2]string{
		{"internal/base/pool", "sim"}, {"sim", "machine"}, {"sim", "internal/input/table"}, {"sim/flow", "sim/settings"},
		{"internal/input/table", "machine"}, {"machine/mpi", "machine/torus"}, {"machine/pim", "machine"},
		{"machine/internal/schedule", "machine/mpi"}, {"workloads/traffic", "machine/torus"}, {"workloads/prim", "internal/study"},
		{"analysis", "internal/scenario"}, {"internal/scenario/together", "analysis"}, {"internal/study/tune", "internal/teach/lab"},
		{"internal/accuracy/validate", "internal/cli"}, {"internal/cli", "internal/testutil/testrun"},
	} {
		assert.False(t, all.allow(forbidden[0], forbidden[1]), forbidden)
	}
}

func TestEveryPackageKeepsToItsStorey(t *testing.T) {
	all, checked := readStoreys(t), 0
	eachGoFile(t, func(file string) {
		from := strings.Replace(path.Dir(file), ".", "hpcsim", 1)
		require.NotEmpty(t, all.folderOf(from), "the architecture page lacks %s", from)
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		require.NoError(t, err)
		for _, imported := range parsed.Imports {
			if to := strings.Trim(imported.Path.Value, `"`); strings.HasPrefix(to, "hpcsim") {
				checked++
				assert.True(t, all.allow(from, strings.TrimPrefix(to, "hpcsim/")), "%s imports %s", file, to)
			}
		}
	})
	assert.Greater(t, checked, 500)
}

func TestInternalHasADozenFoldersAtMost(t *testing.T) {
	folders, err := os.ReadDir("internal")
	require.NoError(t, err)
	assert.LessOrEqual(t, len(folders), 12)
}

// eachGoFile visits those of this module, without the tests.
func eachGoFile(t *testing.T, visit func(file string)) {
	require.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if _, notModule := os.Stat(path.Join(file, "go.mod")); file != "." && entry.IsDir() && (notModule == nil || entry.Name()[0] == '.') {
			return fs.SkipDir
		} else if strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go") {
			visit(file)
		}
		return nil
	}))
}
