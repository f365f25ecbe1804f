package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim"
)

func runNew(t *testing.T, args ...string) (status int, output string) {
	var text strings.Builder
	return hpcsim.Execute(t.Context(), append([]string{"new"}, args...), &text, &text, hpcsim.Extensions{}), text.String()
}

// neededFiles asks Go what the program and the templates are built from, on any system.
// The root package's embedded files are left out, since they are the source under test.
func neededFiles(t *testing.T) (names []string) {
	format := `{{if and .Module .Module.Main}}`
	for _, list := range []string{".GoFiles", ".IgnoredGoFiles", ".SFiles", ".HFiles", ".IgnoredOtherFiles"} {
		format += `{{range ` + list + `}}{{$.ImportPath}}/{{.}}{{"\n"}}{{end}}`
	}
	format += `{{if ne .ImportPath "hpcsim"}}{{range .EmbedFiles}}{{$.ImportPath}}/{{.}}{{"\n"}}{{end}}{{end}}{{end}}`
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-C", repository, "-deps", "-f", format, "./cmd/hpcsim", "./internal/teach/scaffold/templates/...").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(listed)) {
		if name := strings.TrimPrefix(strings.TrimSpace(line), "hpcsim/"); !strings.HasSuffix(name, "_test.go") {
			names = append(names, name)
		}
	}
	return names
}

func legalFiles(t *testing.T) (names []string) {
	legal := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|third.?party)`)
	require.NoError(t, fs.WalkDir(os.DirFS(repository), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case legal.MatchString(name) && !entry.IsDir():
			names = append(names, name)
		case !legal.MatchString(name) && entry.IsDir():
			return fs.SkipDir
		}
		return err
	}))
	return names
}

func TestNewCopiesAllThatTheBuildNeeds(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	status, output := runNew(t, "strategy", dir)
	require.Zero(t, status, output)
	needed := neededFiles(t)
	require.Subset(t, needed, []string{"hpcsim.go", "analysis/report.html", "internal/base/prefetch/lines_amd64.s", "internal/base/prefetch/lines_other.go"})
	for _, name := range append(needed, legalFiles(t)...) {
		assert.FileExists(t, filepath.Join(dir, "_hpcsim", name), "add a pattern to source.go")
	}
}

func TestNewPrintsTheNextCommands(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range [][2]string{{".", ""}, {"été", "  cd été\n"}, {"1st try", "  cd \"1st try\"\n"}, {"it's $5", `  cd 'it'\''s $5'` + "\n"}, {"./-x", "  cd ./-x\n"}} {
		status, output := runNew(t, "workload", c[0])
		require.Zero(t, status, output)
		_, next, _ := strings.Cut(output, "Next:\n\n")
		assert.Equal(t, c[1]+"  go test -trimpath ./...\n  go run -trimpath . run scenario.toml\n", next)
		assert.FileExists(t, filepath.Join(c[0], "workload.go"))
	}
}

func TestNewRefusesBadArguments(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("notes", nil, 0o666))
	for args, want := range map[string]string{
		"":                 "needs a kind and a folder",
		"stratgy mine":     `did you mean "strategy"?`,
		"topology mine":    "use one of strategy, workload, kernel",
		"kernel":           "as in `hpcsim new kernel my-kernel`",
		"kernel 1st try":   "put a name with spaces in quotes",
		"kernel .":         "name a new or empty folder",
		"kernel notes":     "name a new or empty folder",
		"kernel notes/sub": "name a folder that you can write to",
	} {
		status, output := runNew(t, strings.Fields(args)...)
		assert.Equal(t, 2, status, args)
		assert.Contains(t, output, want)
	}
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestTheDocsShowTheStrategyThatNewWrites(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(repository + "docs/guide/extending.md")
	require.NoError(t, err)
	template, err := os.ReadFile(repository + "internal/teach/scaffold/templates/strategy/strategy.go")
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)```go\r?\n(.*?)```").FindSubmatch(page)
	require.NotNil(t, block)
	assert.Contains(t, string(template), string(block[1]))
}
