package flow

import (
	"hpcsim/internal/base/heap"
	"hpcsim/internal/base/prefetch"
	"hpcsim/sim"
)

// headroom is how far above its rate a group books the quiet links.
const headroom = 1.25

// A group is the flows that share a bottleneck, and so a rate.
type group struct {
	rate      float64
	ceiling   float64
	crossings []*crossing // those on watched links come first
	watched   int32
	changed   bool // its next finish must be worked out again

	served  float64 // bytes that a member has moved, had it been here from the start
	since   sim.Time
	wake    sim.Time         // when its one valid event fires; events for other times are stale
	members heap.Heap[*flow] // by the bytes that the group has served when they finish
	link    *link
	network *Network

	firstMember    [1]heap.Entry[*flow] // these spare most groups two allocations
	firstCrossings [2]*crossing
}

func (n *Network) groupOf(l *link) *group {
	if l.group == nil {
		g := n.groups.Get()
		*g = group{
			network: n, link: l, since: n.engine.Now(), wake: sim.Never,
			changed: g.changed, crossings: g.crossings[:0], members: g.members[:0],
		}
		if g.members == nil {
			g.members, g.crossings = g.firstMember[:0], g.firstCrossings[:0]
		}
		l.group = g
	}
	return l.group
}

func (g *group) swapCrossings(i, j int32) {
	list := g.crossings
	list[i], list[j] = list[j], list[i]
	list[i].inGroup, list[j].inGroup = i, j
}

func (g *group) markWatched(c *crossing) {
	g.swapCrossings(c.inGroup, g.watched)
	g.watched++
}

func (g *group) markQuiet(c *crossing) {
	g.watched--
	g.swapCrossings(c.inGroup, g.watched)
}

// catchUp counts the bytes served so far. It comes before any change to the group.
func (g *group) catchUp() {
	n := g.network
	if now := n.engine.Now(); now != g.since {
		g.served += g.rate * (now - g.since).Seconds()
		g.since = now
	}
	if !g.changed {
		g.changed = true
		n.changed = append(n.changed, g)
	}
}

// join takes in a flow whose marks have been served up to progress.
func (g *group) join(f *flow, progress float64) {
	g.catchUp()
	f.group, f.origin = g, g.served-progress
	g.members.Push(f.origin+f.parts[0].Key, f)
	for i := range f.hops {
		g.network.attach(&f.hops[i], g)
	}
}

// leave takes a flow out, and returns how far its marks have been served.
func (g *group) leave(f *flow) (progress float64) {
	g.catchUp()
	progress = g.served - f.origin
	g.members.Remove(f.slot)
	for i := range f.hops {
		g.network.detach(&f.hops[i])
	}
	if len(g.members) == 0 {
		g.wake = sim.Never
		if g.link.group == g {
			g.link.group = nil
		}
		g.network.groups.Put(g)
	}
	return progress
}

// setRate changes the rate and tells the links that need to know.
func (g *group) setRate(rate float64) {
	n := g.network
	g.catchUp()
	step := rate - g.rate
	g.rate = rate
	for _, c := range g.crossings[:g.watched] {
		c.link.load += c.shares * step
		if c.link != g.link {
			n.suspect(c.link)
		}
	}
	if rate <= g.ceiling && rate*headroom*headroom >= g.ceiling {
		return
	}
	step = rate*headroom - g.ceiling
	g.ceiling = rate * headroom
	for _, c := range g.crossings[g.watched:] {
		c.link.load += c.shares * step
		n.suspect(c.link)
	}
}

func (g *group) nextFinish() sim.Time {
	return g.since.Add(sim.Rate(g.rate).TimeForFraction(g.members[0].Key - g.served))
}

const lastMoment = sim.Never - 1

// arm makes sure that the group wakes no later than its next finish. An event
// that comes too early only arms it again, which is cheaper than moving events.
func (g *group) arm() {
	if len(g.members) == 0 {
		return
	}
	engine := g.network.engine
	// A slow flow may yet speed up, so the clock overflows only when it gets there.
	finish := min(g.nextFinish(), lastMoment)
	if engine.Now() == lastMoment {
		engine.Fail(sim.ErrTimeOverflow)
	} else if finish < g.wake {
		g.wake = finish
		engine.At(finish, g)
	}
}

func (g *group) Warm() {
	const few = 8
	for _, m := range g.members[:min(len(g.members), few)] {
		prefetch.Object(m.Item)
	}
	prefetch.Object(g.link)
}

// Fire ends the flows that are due.
func (g *group) Fire() {
	n := g.network
	now := n.engine.Now()
	if g.wake != now {
		return
	}
	g.wake = sim.Never
	// Judged from the same starting point as the event was, so that rounding cannot make it miss.
	since, served := g.since, g.served
	for len(g.members) > 0 && since.Add(sim.Rate(g.rate).TimeForFraction(g.members[0].Key-served)) <= now {
		n.finish(g.members[0].Item)
	}
	if !g.changed {
		g.arm()
	}
}

// finish ends the first part of a flow.
func (n *Network) finish(f *flow) {
	for i := range f.hops {
		prefetch.Object(f.hops[i].link)
		prefetch.Object(f.hops[i].crossing)
	}
	if n.onEnd != nil {
		n.reportEnd(f)
	}
	// Done is queued, and not fired, so that the engine can prefetch for it.
	n.engine.After(0, f.parts[0].Item.done)
	if len(f.parts) > 1 {
		f.dropFirst()
	} else {
		f.group.leave(f)
		n.forget(f)
	}
	for i := range f.hops {
		h := &f.hops[i]
		h.link.shares -= h.share
		n.suspect(h.link)
	}
	n.active.Stop(n.engine.Now())
	n.scheduleRepair()
}
