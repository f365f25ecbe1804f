package transport

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/base/splitmix"
	"hpcsim/sim/flow"
)

// recentRoutes hold the last fixed route from each node, since its ranks mostly send the same way one after
// another. Its links can then also be prefetched before a message needs them.
type recentRoutes struct {
	// rows has for each node the destination, the hops (0 without a route) and the links. It is nil until there have been as many routes as nodes.
	rows  []flow.Link
	width int
	// until is the routes that are left before there are rows, or that must not fit before those get wider.
	until    int
	foreseen *[1 << foreseenBits]foreseenRoute
}

// A row is one cache line at first, and grows by lines.
const rowHeader, rowLine, widestRow = 2, 16, 48

// A foreseenRoute has been worked out for a transfer that is about to start.
type foreseenRoute struct {
	ends  uint64
	links []flow.Link
}

const foreseenBits = 10

func (r *recentRoutes) keep(t Topology, from, to int, route []flow.Link) {
	if rowHeader+len(route) <= r.width {
		row := r.rows[from*r.width:][:r.width]
		row[0], row[1] = flow.Link(to), flow.Link(copy(row[rowHeader:], route))
	} else if r.width < widestRow {
		if r.until == 0 {
			r.until = t.Nodes()
		}
		if r.until--; r.until == 0 {
			r.width += rowLine
			r.rows = make([]flow.Link, t.Nodes()*r.width)
		}
	}
}

// recentRoute returns what Fixed would, if that is at hand, and otherwise nil.
func (r *Routes) recentRoute(from, to int) []flow.Link {
	if r.recent.rows == nil {
		return nil
	} else if row := r.recent.rows[from*r.recent.width:]; row[0] == flow.Link(to) && row[1] > 0 {
		return row[rowHeader:][:row[1]:row[1]]
	}
	return nil
}

// WarmRecent starts to load what Fixed and Foresee read first.
func (r *Routes) WarmRecent(from int) {
	if r.recent.rows != nil {
		prefetch.Elements(r.recent.rows[from*r.recent.width:][:r.recent.width])
	}
}

// Foresee returns the links that Fixed will soon be asked for, or nil if a link has been down. Fixed then finds them at hand.
func (r *Routes) Foresee(from, to int) []flow.Link {
	if known := r.recentRoute(from, to); known != nil || r.detours != nil {
		return known
	} else if r.recent.foreseen == nil {
		r.recent.foreseen = new([1 << foreseenBits]foreseenRoute)
	}
	slot, ends := r.recent.slotFor(from, to)
	if slot.ends != ends {
		slot.ends, slot.links = ends, r.Route(slot.links[:0], from, to)
	}
	return slot.links
}

// workOut returns the topology's route.
func (r *Routes) workOut(from, to int) []flow.Link {
	if r.recent.foreseen != nil {
		if slot, ends := r.recent.slotFor(from, to); slot.ends == ends {
			return slot.links
		}
	}
	r.route = r.Route(r.route[:0], from, to)
	return r.route
}

func (r *recentRoutes) slotFor(from, to int) (slot *foreseenRoute, ends uint64) {
	ends = ^(uint64(from)<<32 | uint64(to))
	return &r.foreseen[ends*splitmix.Gamma>>(64-foreseenBits)], ends
}
