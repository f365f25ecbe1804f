package machine

import (
	"math/rand/v2"

	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// routesOf shows a topology to the network models, which cannot import this package.
func routesOf(engine *sim.Engine, t Topology, seed int64) *transport.Routes {
	routes := &transport.Routes{Topology: t, Seed: seed, Engine: engine, Ends: func(id flow.Link) (from, to int, ok bool) {
		link, ok := t.Link(id)
		return link.From, link.To, ok
	}}
	routes.Uniform, _ = t.(Uniform)
	_, isGrid := t.(Grid)
	routes.IsGrid = isGrid && routes.Uniform != nil && t.Nodes() == t.Routers()
	if spreader, ok := t.(Spreader); ok && spreader.Spreading() != (Spreading{}) {
		var candidates []Path
		routes.Spreading = transport.Spreading(spreader.Spreading())
		routes.Paths = func(paths []transport.Path, from, to, parts int, random *rand.Rand) []transport.Path {
			candidates = spreader.Paths(candidates[:0], from, to, parts, random)
			for _, path := range candidates {
				paths = append(paths, transport.Path(path))
			}
			return paths
		}
	}
	return routes
}
