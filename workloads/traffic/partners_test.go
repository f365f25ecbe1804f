package traffic

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/platform"
)

func TestEachNodeHasThePartnerOfTheTextbook(t *testing.T) {
	for _, c := range []struct {
		name     patternName
		dims     string
		partners []int
	}{
		{transpose, "[3, 3]", []int{0, 3, 6, 1, 4, 7, 2, 5, 8}},
		{bitComplement, "[8]", []int{7, 6, 5, 4, 3, 2, 1, 0}},
		{bitReverse, "[8]", []int{0, 4, 2, 6, 1, 5, 3, 7}},
		{shuffle, "[8]", []int{0, 2, 4, 6, 1, 3, 5, 7}},
		{tornado, "[8]", []int{3, 4, 5, 6, 7, 0, 1, 2}},
		{tornado, "[2, 5]", []int{2, 3, 4, 0, 1, 7, 8, 9, 5, 6}},
		{neighbour, "[2, 3]", []int{4, 5, 3, 1, 2, 0}},
		{neighbour, "[3, 3]", []int{4, 5, 3, 1, 2, 0}}, // a block of 2 × 3
		{neighbour, "[3, 3]", []int{1, 2, 3, 4, 0}},    // no block, and so a ring
	} {
		p, err := platform.Parse(fmt.Sprintf("machine = {kind = \"torus\", dims = %s}\njob.nodes = %d", c.dims, len(c.partners)))
		require.NoError(t, err)
		f := flowPattern{name: c.name, nodes: len(c.partners)}
		f.pair(nil, p)
		assert.Equal(t, c.partners, f.partners, "%s on %s", c.name, c.dims)
	}
}
