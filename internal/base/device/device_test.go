package device

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyADevicesKeysAreNamedOtherwiseOnAServer(t *testing.T) {
	assert.Equal(t, "machine.frequency", AsOnServer("machine.pim.frequency"))
	assert.Equal(t, "machine.storage.osts", AsOnServer("machine.storage.osts"))
}
