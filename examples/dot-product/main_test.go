package main

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func TestTheGuideShowsThisProgramAndItsOutput(t *testing.T) {
	guide := read(t, "../../docs/guide/pim-guide.md")
	for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(guide, 2) {
		assert.Contains(t, read(t, "main.go"), block[1])
	}
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	stdout := os.Stdout
	os.Stdout = writer
	main()
	os.Stdout = stdout
	require.NoError(t, writer.Close())
	output, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Contains(t, guide, "```\n"+string(output)+"```")
	words := strings.Fields(string(output))
	assert.Equal(t, words[1], words[3], "the DPUs' answer and the host's")
}
