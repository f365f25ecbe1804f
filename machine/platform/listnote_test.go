package platform_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/platform"
	"hpcsim/sim/settings"
)

func TestAListThatGivesTheJobItsSizeHasAnEffect(t *testing.T) {
	for size, notes := range map[string]int{"": 0, ", ranks = 2": 1} {
		document, err := settings.ParseTOML("test", "machine = {kind = 'torus', dims = [4]}\njob = {mapping = 'block', rank_nodes = [3, 1]"+size+"}")
		require.NoError(t, err)
		root := settings.NewTable(document)
		assert.Equal(t, 2, platform.Read(root, 0).Job.Ranks())
		assert.Len(t, root.Notes(), notes)
	}
}
