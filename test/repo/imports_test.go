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

// A layer is a row of the table in docs/internals/architecture.md.
type layer struct{ packages, mayImport []string }

type layers []layer

func readLayers(t *testing.T) (all layers) {
	page, err := os.ReadFile("docs/internals/architecture.md")
	require.NoError(t, err)
	quoted := func(cell string) (names []string) {
		for _, match := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cell, -1) {
			names = append(names, match[1])
		}
		return names
	}
	for line := range strings.Lines(string(page)) {
		if cells := strings.Split(line, "|"); strings.HasPrefix(line, "| `") {
			all = append(all, layer{quoted(cells[1]), quoted(cells[3])})
		}
	}
	return all
}

func covers(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, isTree := strings.CutSuffix(pattern, "…")
		return name == pattern || isTree && strings.HasPrefix(name, prefix)
	})
}

// of returns the row that names a package most closely, or -1.
func (all layers) of(name string) int {
	row, longest := -1, 0
	for i, l := range all {
		for _, pattern := range l.packages {
			if covers([]string{pattern}, name) && len(pattern) > longest {
				row, longest = i, len(pattern)
			}
		}
	}
	return row
}

// allow lets a package import what its row names, what those may import, and the shared helpers of the first row.
func (all layers) allow(from, to string) bool {
	allowed := slices.Concat(all[0].packages, all[all.of(from)].mayImport)
	for i := len(all[0].packages); i < len(allowed); i++ {
		// Through the platform, a workload would reach every topology.
		if row := all.of(allowed[i]); row > 0 && slices.Index(allowed, allowed[i]) == i && allowed[i] != "machine/platform" {
			allowed = append(allowed, all[row].mayImport...)
		}
	}
	return covers(allowed, to) && (all.of(to) <= all.of(from) || all.of(from) == 0)
}

func TestImportsFollowTheArchitecturePage(t *testing.T) {
	all, checked := readLayers(t), 0
	for _, forbidden := range [][2]string{
		{"sim", "machine"}, {"sim/flow", "sim/settings"}, {"machine/mpi", "machine/torus"}, {"machine/pim", "machine"},
		{"workloads/traffic", "machine/torus"}, {"workloads/prim", "internal/study"}, {"analysis", "internal/scenario"}, {"internal/input/table", "machine"},
	} {
		assert.False(t, all.allow(forbidden[0], forbidden[1]), forbidden)
	}
	eachGoFile(t, func(file string) {
		from := strings.Replace(path.Dir(file), ".", "hpcsim", 1)
		require.GreaterOrEqual(t, all.of(from), 0, "the page lacks %s", from)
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
