// Package testrepo finds the repository's own files for the tests that read them.
package testrepo

import (
	"io/fs"
	"os"
	"path"
	"testing"

	"github.com/stretchr/testify/require"
)

// Pages returns the README and every Markdown file under docs, by their paths from root.
func Pages(t testing.TB, root string) []string {
	pages := []string{"README.md"}
	require.NoError(t, fs.WalkDir(os.DirFS(root), "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return err
	}))
	require.Greater(t, len(pages), 1, "docs has no pages")
	return pages
}
