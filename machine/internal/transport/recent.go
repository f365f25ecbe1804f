package transport

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/sim/flow"
)

// recentRoutes hold the last fixed route from each node, since its ranks mostly send the same way one after
// another. Its links can then also be prefetched before a message needs them.
type recentRoutes struct {
	from  []recentRoute // nil until there have been as many routes as nodes
	until int           // the routes that are left until then
}

// A recentRoute fills a cache line.
type recentRoute struct {
	to, hops int32 // hops is 0 without one
	links    [14]flow.Link
}

func (r *recentRoutes) keep(t Topology, from, to int, route []flow.Link) {
	if r.from == nil {
		if r.until == 0 {
			r.until = t.Nodes()
		}
		if r.until--; r.until == 0 {
			r.from = make([]recentRoute, t.Nodes())
		}
	} else if last := &r.from[from]; len(route) <= len(last.links) {
		last.to, last.hops = int32(to), int32(copy(last.links[:], route))
	}
}

// Recent returns what Fixed would, if that is at hand, and otherwise nil.
func (r *Routes) Recent(from, to int) []flow.Link {
	if all := r.recent.from; all != nil && all[from].to == int32(to) && all[from].hops > 0 {
		return all[from].links[:all[from].hops:all[from].hops]
	}
	return nil
}

// WarmRecent starts to load what Recent reads.
func (r *Routes) WarmRecent(from int) {
	if r.recent.from != nil {
		prefetch.Line(&r.recent.from[from])
	}
}
