package hpcsim

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/reference"
)

var update = flag.Bool("update", false, "rewrite docs/keys.md from the declarations")

func keyReference() string { return reference.Of((Extensions{}).kinds()).Markdown() }

func TestKeyReferenceIsCurrent(t *testing.T) {
	const path = "docs/keys.md"
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(keyReference()), 0o666))
	}
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, keyReference(), strings.ReplaceAll(string(written), "\r\n", "\n"), "run go test -run KeyReference . -update")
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
