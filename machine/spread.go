package machine

import (
	"math/rand/v2"
	"slices"

	"hpcsim/sim/flow"
)

// A Spreader is a topology whose routing may split a transfer over several
// paths, as routers do when they choose for each packet.
type Spreader interface {
	// Spreading says how transfers are split.
	Spreading() Spreading
	// Paths appends the candidates for one transfer between two nodes on different routers, the
	// shortest first. The transfer will be cut into at most the given number of parts.
	Paths(paths []Path, from, to, parts int, random *rand.Rand) []Path
}

// Spreading says how a transfer is split. In the zero Spreading it is not: it takes the fixed route.
type Spreading struct {
	// Even splits it equally among the candidates, and ByLoad by how busy they are.
	Even, ByLoad bool
	// Bias makes congestion on a detour count 1 + Bias times as much as on a minimal path.
	Bias float64
}

// A Path is a candidate route.
type Path struct {
	Links  []flow.Link
	Detour bool
}

// AppendPath adds an empty path to fill in. It reuses the memory that paths held before.
func AppendPath(paths []Path, detour bool) ([]Path, *Path) {
	paths = slices.Grow(paths, 1)[:len(paths)+1]
	path := &paths[len(paths)-1]
	path.Links, path.Detour = path.Links[:0], detour
	return paths, path
}
