package storage

import "hpcsim/internal/base/private"

type door[Methods any] = private.Door[Methods]

// These have the methods that only hpcsim's own packages can call.
type (
	privateConfig struct{ Owner *Config }
	privateData   struct{ Owner Data }
)

// staticcheck cannot see that private.Of uses a door.
var _, _ = Config{}.door, Data{}.door
