package mpi_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/mpi"
	"hpcsim/sim/settings"
)

func TestTheCostsOfHardwareCollectivesNeedThem(t *testing.T) {
	for hardware, notes := range map[string]int{"false": 2, "true": 0} {
		document, err := settings.ParseTOML("test", "combine_latency = '1 ns'\ncollective_bandwidth = '1 GB/s'\nhardware_collectives = "+hardware)
		require.NoError(t, err)
		keys := settings.NewTable(document)
		mpi.ReadConfig(keys)
		assert.Len(t, keys.Notes(), notes)
	}
}
