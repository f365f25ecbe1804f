package faults

import "hpcsim/internal/base/private"

type door[Methods any] = private.Door[Methods]

// privatePlan has the methods that only hpcsim's own packages can call.
type privatePlan struct{ Owner *Plan }

// staticcheck cannot see that private.Of uses a door.
var _ = Plan{}.door
