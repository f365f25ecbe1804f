package hpcsim

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/together"
	"hpcsim/machine/platform"
	"hpcsim/sim/settings"
)

var update = flag.Bool("update", false, "rewrite docs/keys.md from the declarations")

func declared(t *testing.T, scenario string, read func(*settings.Table)) []settings.Declaration {
	document, err := settings.ParseTOML("keys", scenario)
	require.NoError(t, err)
	root := settings.NewTable(document)
	read(root)
	return root.Declarations()
}

func keyTable(heading string, keys []settings.Declaration) string {
	text := "\n## " + heading + "\n\n| Key | Type | Default | Range | Meaning |\n|---|---|---|---|---|\n"
	for _, key := range keys {
		text += fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", key.Name, key.Type, key.Default, key.Range, key.Help)
	}
	return text
}

func keyReference(t *testing.T) string {
	byKind := map[string][]settings.Declaration{}
	for _, kind := range platform.Kinds() {
		// A table whose name is the user's choice is declared only when there is one.
		scenario := fmt.Sprintf("machine = {kind = %q, partitions.NAME.dims = [1], memory.NAME.capacity = 0}\nfault = [{kind = 'link'}]", kind)
		byKind[kind] = declared(t, scenario, func(root *settings.Table) { platform.Read(root, 0) })
	}
	isCommon := func(key settings.Declaration) bool {
		return slices.Contains(byKind["torus"], key) && slices.Contains(byKind["dragonfly"], key)
	}
	common := slices.DeleteFunc(slices.Clone(byKind["torus"]), func(key settings.Declaration) bool { return !isCommon(key) })
	text := "# Keys\n\nGenerated from the declarations that check a scenario, by `go test -run KeyReference . -update`.\n" +
		"The defaults are those of a bare kind; a preset supplies its own. [Scenarios](scenarios.md) explains the format.\n" +
		keyTable("The seed, and every machine with a network", common)
	for _, kind := range platform.Kinds() {
		if own := slices.DeleteFunc(slices.Clone(byKind[kind]), isCommon); len(own) > 0 {
			text += keyTable(fmt.Sprintf("Machine `%s`", kind), own)
		}
	}
	const phases = `workload.phase = {SERIAL.kind = "serial", PARALLEL.kind = "parallel", HALO.kind = "halo", COLLECTIVE.kind = "collective", CHECKPOINT.kind = "checkpoint"}`
	for _, kind := range append((Extensions{}).kinds(), together.Background()) {
		text += keyTable(fmt.Sprintf("Workload `%s`", kind.Name), declared(t, phases, func(root *settings.Table) { kind.Read(root.Table("workload")) }))
	}
	return text
}

func TestKeyReferenceIsCurrent(t *testing.T) {
	const path = "docs/keys.md"
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(keyReference(t)), 0o666))
	}
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, keyReference(t), strings.ReplaceAll(string(written), "\r\n", "\n"), "run go test -run KeyReference . -update")
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("docs/*.md")
	link := regexp.MustCompile(`\]\(([^)#:]+)[)#]`)
	code := regexp.MustCompile("(?s)```.*?```")
	for _, page := range append(pages, "README.md") {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(string(text), ""), -1) {
			assert.FileExists(t, filepath.Join(filepath.Dir(page), match[1]), "linked from %s", page)
		}
	}
}
