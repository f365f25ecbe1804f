package flow

import (
	"math"
	"slices"

	"hpcsim/internal/base/prefetch"
)

// Repair is progressive filling confined to the links that changed. Links are
// taken in rising order of the rate at which they start to differ from the
// last solution. Whatever is slower than that rate is final by then, so one
// sweep settles everything.

type repairEvent Network

func (n *Network) scheduleRepair() {
	if !n.scheduled {
		n.scheduled = true
		n.engine.AtInstantEnd((*repairEvent)(n))
	}
}

func (r *repairEvent) Fire() {
	n := (*Network)(r)
	n.scheduled = false
	n.placeStarting()
	n.admitArrivals()
	for len(n.dirty.Heap) > 0 {
		n.repair(n.dirty.pop())
	}
	for _, g := range n.changed {
		g.changed = false
		g.arm()
	}
	n.changed = n.changed[:0]
}

// admitArrivals gives each new flow its likeliest bottleneck. Any guess would
// be repaired; a good one saves work.
func (n *Network) admitArrivals() {
	for i, a := range n.arrivals {
		n.warmArrivals(i)
		f := a.flow
		if f.arriving--; f.group != nil {
			f.add(a.part, a.size)
		} else {
			f.parts.Push(a.size, a.part)
			n.likeliestGroup(f).join(f, 0)
		}
		for i := range f.hops {
			l := f.hops[i].link
			if l.arriving--; l.arriving == 0 {
				n.suspect(l)
			}
		}
	}
	n.arrivals = n.arrivals[:0]
}

func (n *Network) likeliestGroup(f *flow) *group {
	var tightest *link
	lowest := math.Inf(1)
	for i := range f.hops {
		l := f.hops[i].link
		level := l.capacity / max(l.shares, f.hops[i].share)
		if level < lowest || level == lowest && l.group != nil && tightest.group == nil {
			tightest, lowest = l, level
		}
	}
	g := n.groupOf(tightest)
	if g.rate == 0 {
		g.rate, g.ceiling = lowest, lowest*headroom
		tightest.setWatched(true)
	}
	return g
}

// warmArrivals prefetches, for flows ever nearer in the list, the flow, its hops and its links.
func (n *Network) warmArrivals(current int) {
	const step = 3
	if current+3*step >= len(n.arrivals) {
		return
	}
	prefetch.Object(n.arrivals[current+3*step].flow)
	prefetch.Object(&n.arrivals[current+2*step].flow.hops[0])
	for i, hops := 0, n.arrivals[current+step].flow.hops; i < len(hops); i++ {
		prefetch.Object(hops[i].link)
	}
}

func (n *Network) suspectRoute(f *flow) {
	for i := range f.hops {
		n.suspect(f.hops[i].link)
	}
}

// suspect queues a link whose load changed, unless it is plainly in order.
func (n *Network) suspect(l *link) {
	g := l.group
	if g == nil && !l.overloaded() {
		return
	}
	if len(l.crossings) == 1 {
		// Traffic in lockstep fills many links exactly, and they need no repair.
		c := l.crossings[0]
		load := c.shares * c.group.rate
		if l.watched && load <= l.capacity*(1+exact) && (g == nil || load >= l.capacity*(1-n.tolerance)) {
			return
		}
	}
	// No flow is held below an even share of the link, or below what is left
	// for the link's own flows if the others keep their rates.
	bound := l.capacity / max(l.shares, exact)
	if g != nil {
		bound = g.rate
		if excess := l.load - l.capacity; excess > 0 {
			bound = max(g.rate-excess/l.ownShares(), min(g.rate, l.capacity/l.shares))
		}
	}
	n.dirty.lower(l, bound)
}

func (l *link) ownShares() float64 { return l.crossingOf(l.group).shares }

// holds reports whether the link is in order, and makes it quiet if it has room to spare.
func (n *Network) holds(l *link) bool {
	load, booked, fastest := 0.0, 0.0, 0.0
	for _, c := range l.crossings {
		load += c.shares * c.group.rate
		booked += c.shares * c.group.ceiling
		fastest = max(fastest, c.group.rate)
	}
	if watch := l.group != nil || booked > l.capacity; watch != l.watched {
		l.setWatched(watch)
	} else if watch {
		l.load = load
	} else {
		l.load = booked
	}
	if load > l.capacity*(1+exact) {
		return false
	}
	return l.group == nil || load >= l.capacity*(1-n.tolerance) && fastest <= l.group.rate*(1+n.tolerance)
}

func (n *Network) repair(l *link) {
	if n.holds(l) {
		return
	}
	target := l.capacity
	if n.tolerance > exact && len(l.crossings) > 1 {
		// Aim at the middle of the band, so that the next small change fits in it.
		target *= 1 - n.tolerance/2
	}
	level, full := n.fairLevel(l, target)
	if !full {
		return
	}
	turn := level
	if l.group != nil {
		turn = min(level, l.group.rate)
	}
	if len(n.dirty.Heap) > 0 && turn > n.dirty.Heap[0].Key {
		n.dirty.lower(l, turn)
		return
	}
	n.fill(l, level)
}

// fill makes l the bottleneck, at the given rate, of its own flows and of all that are faster.
func (n *Network) fill(l *link, level float64) {
	faster := n.scratch[:0]
	for _, c := range l.crossings {
		if c.group != l.group && c.group.rate > level*(1+exact/2) {
			faster = append(faster, c)
		}
	}
	if !n.plain {
		faster = l.adoptLargest(faster)
	}
	g := n.groupOf(l)
	g.setRate(level)
	for _, c := range faster {
		for range c.flows {
			f := c.first.flow
			g.join(f, f.group.leave(f))
			if !l.watched {
				l.setWatched(true)
			}
			n.suspectRoute(f)
		}
	}
	if len(g.members) == 0 {
		l.group = nil
		n.groups.Put(g)
	}
}

// adoptLargest takes over whole the largest group that lies entirely on l, if that is
// less work than moving its flows. It returns the crossings whose flows must still move.
func (l *link) adoptLargest(moving []*crossing) []*crossing {
	largest, size := -1, 0
	if l.group != nil {
		size = len(l.group.members)
	}
	for i, c := range moving {
		if int(c.flows) > size && int(c.flows) == len(c.group.members) {
			largest, size = i, int(c.flows)
		}
	}
	if largest < 0 {
		return moving
	}
	heir := moving[largest].group
	if l.group != nil {
		moving[largest] = l.crossingOf(l.group)
	} else {
		moving = slices.Delete(moving, largest, largest+1)
	}
	heir.link.group = nil
	heir.link, l.group = l, heir
	l.setWatched(true)
	return moving
}
