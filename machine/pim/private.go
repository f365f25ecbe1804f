package pim

import "hpcsim/internal/base/private"

type door[Methods any] = private.Door[Methods]

// These have the methods that only hpcsim's own packages can call.
type (
	privateCluster struct{ Owner *Cluster }
	driver         struct{ Owner *Host }
)

// staticcheck cannot see that private.Of uses a door.
var _, _ = Cluster{}.door, Host{}.door
