package observe

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/platform"
)

func TestThePictureOfDPUsSaysWhoseTheyAre(t *testing.T) {
	for scenario, title := range map[string]string{
		"machine.preset = 'upmem'": "The DPUs",
		"machine = {preset = 'summit', pim.dpu_ranks = 1}\njob.rank_nodes = [7, 2]": "The DPUs of MPI rank 0's node only (node 7)",
	} {
		p, err := platform.Parse(scenario)
		require.NoError(t, err)
		assert.Equal(t, title, dpuMap(p, make([]int64, 64), 1).Title)
	}
}
