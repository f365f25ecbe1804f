package platform_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/platform"
	"hpcsim/sim/settings"
)

func TestACostThatNeedsAnotherKeySaysSo(t *testing.T) {
	notes := func(keys string) []string {
		document, err := settings.ParseTOML("test", "[machine]\nkind = 'fattree'\nlevels = 2\nradix = 4\npacket_size = 64\n"+keys)
		require.NoError(t, err)
		root := settings.NewTable(document)
		require.NotNil(t, platform.Read(root, 0), "%s: %v", keys, root.Err())
		return root.Notes()
	}
	for key, needs := range map[string]string{
		"short_limit = 8":                            "header_size = 1",
		"local_handshake_overhead = '1 us'":          "local_eager_limit = 8",
		"copy_bandwidth = '1 GB/s'":                  "eager_limit = 8",
		"cache_size = 8\ncache_bandwidth = '1 GB/s'": "eager_limit = 8",
		"registration_overhead = '1 us'":             "eager_limit = 8",
		"eager_limit = 8\nregistration_cache = 4":    "registration_overhead = '1 us'",
		"shared_cell_overhead = '1 us'":              "shared_cell_size = 8",
		"rails = true":                               "interfaces = 2",
		"single_interface_limit = 8":                 "interfaces = 2",
		"alltoall_blocking = 1":                      "duplex_bandwidth = '1 GB/s'",
	} {
		assert.Len(t, notes(key), 1, key)
		assert.Empty(t, notes(key+"\n"+needs), key)
	}
	for _, keys := range []string{
		"short_limit = 8\neager_limit = 8\nmedium_overhead = '1 us'",
		"interfaces = 2\nrails = true\nrouting = 'adaptive'",
		"injection_bandwidth = '1 GB/s'\nalltoall_blocking = 1\n[model]\nnetwork = 'packet'",
	} {
		assert.Len(t, notes(keys), 1, keys)
	}
}

func TestInterfacesWithoutALimitStillDivideTheRails(t *testing.T) {
	document, err := settings.ParseTOML("test", "machine = {kind = 'fattree', radix = 4, link_bandwidth = '1 GB/s', interfaces = 2, rails = true}")
	require.NoError(t, err)
	root := settings.NewTable(document)
	require.NotNil(t, platform.Read(root, 0))
	assert.Empty(t, root.Notes())
}
