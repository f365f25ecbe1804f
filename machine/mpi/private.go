package mpi

import "hpcsim/internal/base/private"

type door[Methods any] = private.Door[Methods]

// These have the methods that only hpcsim's own packages can call.
type (
	privateWorld  struct{ Owner *World }
	privateConfig struct{ Owner *Config }
)

// staticcheck cannot see that private.Of uses a door.
var _, _ = World{}.door, Config{}.door
