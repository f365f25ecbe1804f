package machine

import "hpcsim/internal/base/private"

type door[Methods any] = private.Door[Methods]

// privateNetwork has the methods that only hpcsim's own packages can call.
type privateNetwork struct{ Owner *Network }

// staticcheck cannot see that private.Of uses a door.
var _ = Network{}.door
