package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/cli"
)

func TestTheNoticesNameExactlyTheModulesInTheProgram(t *testing.T) {
	modules, err := modulesFor("linux", "amd64")
	require.NoError(t, err)
	modules["github.com/inconshreveable/mousetrap"] = "" // only on Windows, and a test downloads nothing
	notices, err := os.ReadFile("../THIRD_PARTY_NOTICES.md")
	require.NoError(t, err)
	var named []string
	for _, match := range regexp.MustCompile("`([a-z.]+\\.[a-z]+/[^`]+)`").FindAllSubmatch(notices, -1) {
		named = append(named, string(match[1]))
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(modules)), named)
}

func TestTheCitationHasThisVersion(t *testing.T) {
	citation, err := os.ReadFile("../CITATION.cff")
	require.NoError(t, err)
	assert.Contains(t, string(citation), "\nversion: "+cli.Release+"\n")
}

func TestAZipHasTheLicences(t *testing.T) {
	files, err := licencesFor("linux", "amd64")
	require.NoError(t, err)
	data, err := packZip("top", files)
	require.NoError(t, err)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	licence, err := fs.ReadFile(archive, "top/licenses/github.com/BurntSushi/toml/COPYING")
	require.NoError(t, err)
	assert.Contains(t, string(licence), "MIT License")
}
