package sim

import "hpcsim/internal/base/private"

type door[Methods any] = private.Door[Methods]

// These have the methods that only hpcsim's own packages can call.
type (
	privateEngine  struct{ Owner *Engine }
	privateProcess struct{ Owner *Process }
)

// staticcheck cannot see that private.Of uses a door.
var _, _ = Engine{}.door, Process{}.door
