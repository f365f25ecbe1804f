package platform

import "hpcsim/internal/base/private"

type door[Methods any] = private.Door[Methods]

// privatePlatform has the methods that only hpcsim's own packages can call.
type privatePlatform struct{ Owner *Platform }

// staticcheck cannot see that private.Of uses a door.
var _ = Platform{}.door
