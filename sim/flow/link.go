package flow

// A link is quiet or watched. A quiet link has room for every group on it to
// run at its ceiling, so it is not told when their rates move below that. This
// keeps the cost of an incast independent of the size of its tree. A watched
// link is full or nearly so, and hears of every change.
type link struct {
	capacity      float64
	load          float64 // at the groups' rates if watched, at their ceilings if quiet
	group         *group  // the flows that have this link as their bottleneck
	slot          int32   // in the repair queue
	arriving      int32   // flows that are active but in no group yet
	lastHop       int32   // its place in the flow that was last made over it
	watched       bool
	crossings     []*crossing
	firstCrossing [1]*crossing // these spare most links two allocations
	own           crossing

	shares float64 // of the active flows
	state  *linkState
}

// A crossing is all the flows of one group on one link.
type crossing struct {
	link            *link
	group           *group
	shares          float64
	first           *hop
	inLink, inGroup int32
	flows           int32
}

// booked is the rate at which the link counts the group.
func (l *link) booked(g *group) float64 {
	if l.watched {
		return g.rate
	}
	return g.ceiling
}

func (l *link) overloaded() bool { return l.load > l.capacity*(1+exact) }

// crossingOf searches the shorter of the two lists that would hold the crossing.
func (l *link) crossingOf(g *group) *crossing {
	list := l.crossings
	if len(g.crossings) < len(list) {
		list = g.crossings
	}
	for _, c := range list {
		if c.group == g && c.link == l {
			return c
		}
	}
	return nil
}

func (n *Network) attach(h *hop, g *group) {
	l := h.link
	c := l.crossingOf(g)
	if c == nil {
		c = &l.own
		if c.first != nil {
			c = n.crossings.Get()
		}
		*c = crossing{link: l, group: g, inLink: int32(len(l.crossings)), inGroup: int32(len(g.crossings))}
		l.crossings = append(l.crossings, c)
		g.crossings = append(g.crossings, c)
		if l.watched {
			g.markWatched(c)
		}
	}
	h.crossing, h.prev, h.next = c, nil, c.first
	if c.first != nil {
		c.first.prev = h
	}
	c.first = h
	share := h.share * h.flow.weight()
	c.shares, c.flows = c.shares+share, c.flows+1
	l.load += share * l.booked(g)
}

func (n *Network) detach(h *hop) {
	c, l := h.crossing, h.link
	g := c.group
	if h.prev != nil {
		h.prev.next = h.next
	} else {
		c.first = h.next
	}
	if h.next != nil {
		h.next.prev = h.prev
	}
	share := h.share * h.flow.weight()
	c.shares, c.flows = c.shares-share, c.flows-1
	l.load -= share * l.booked(g)
	if c.first != nil {
		return
	}
	if l.watched {
		g.markQuiet(c)
	}
	g.swapCrossings(c.inGroup, int32(len(g.crossings)-1))
	g.crossings = g.crossings[:len(g.crossings)-1]

	last := l.crossings[len(l.crossings)-1]
	l.crossings[c.inLink], last.inLink = last, c.inLink
	l.crossings = l.crossings[:len(l.crossings)-1]
	if c != &l.own {
		n.crossings.Put(c)
	}
	if len(l.crossings) == 0 {
		l.load, l.watched = 0, false
	}
}

// setWatched also sums the load afresh, which clears the rounding of many small updates.
func (l *link) setWatched(watched bool) {
	changed := l.watched != watched
	l.watched, l.load = watched, 0
	for _, c := range l.crossings {
		l.load += c.shares * l.booked(c.group)
		if changed && watched {
			c.group.markWatched(c)
		} else if changed {
			c.group.markQuiet(c)
		}
	}
}

// fairLevel returns the rate that fills the link to target when its own flows,
// and all that are now faster than that rate, run at it. It returns false if
// the link cannot be filled because it has no flows of its own and room for the rest.
func (n *Network) fairLevel(l *link, target float64) (float64, bool) {
	capped := append(n.scratch[:0], l.crossings...)
	n.scratch = capped
	for level := 0.0; ; {
		shares, kept := 0.0, capped[:0]
		for _, c := range capped {
			if c.group == l.group || c.group.rate > level {
				shares += c.shares
				kept = append(kept, c)
			} else {
				target -= c.shares * c.group.rate
			}
		}
		if len(kept) == 0 {
			return 0, false
		}
		if level > 0 && len(kept) == len(capped) {
			return level, true
		}
		capped, level = kept, max(level, target/shares)
	}
}
