package analysis

import "hpcsim/internal/base/private"

type door[Methods any] = private.Door[Methods]

// These have the methods that only hpcsim's own packages can call.
type (
	privateStudy  struct{ Owner *Study }
	privateFigure struct{ Owner Figure }
)

// staticcheck cannot see that private.Of uses a door.
var _, _ = Study{}.door, Figure{}.door
