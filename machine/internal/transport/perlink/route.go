package perlink

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A need is what routing must know of some bytes that are about to cross the links.
type need struct {
	from, to int
	bytes    float64
	// picoseconds is how long they take outside the links, and so how long the links may take for free. It is 0 without a limit there.
	picoseconds float64
	quanta      int
	isTrain     bool
	// outruns is set by routing if the sender is faster than all its paths together. It then fills every queue
	// that it can reach, and the lengths of the queues no longer tell routers which path lags.
	outruns bool
}

// demand is in bytes a second.
func (d *need) demand() float64 { return d.bytes / d.picoseconds * float64(sim.Second) }

// A leg is a path and its share of a transfer.
type leg struct {
	links []flow.Link
	share float64
}

// Among other traffic a train is cut into few parts, and draws paths as for fewer still. Many trains
// spread as widely as one that is finely cut, and fewer cars cost less.
const busyTrainQuanta, busyTrainDraws = 4, 2

// route returns the legs of some bytes, and the hops whose latency they pay. The legs are good until the next call.
func (n *network) route(d need) (legs []leg, hops int) {
	fixed := n.Fixed(d.from, d.to)
	n.warm(fixed)
	if n.legs = append(n.legs[:0], leg{fixed, 1}); n.Paths == nil || len(fixed) == 0 {
		return n.legs, len(fixed)
	} else if n.Even {
		return n.spreadEvenly(d)
	} else if d.picoseconds == 0 {
		d.picoseconds = d.bytes * float64(sim.Second) / float64(sim.GB) // any figure will do, as any load is then an overload
	}
	n.need, n.deal = d, n.deal+1
	n.measureLinks(fixed)
	overloaded, contended := false, false
	for _, id := range fixed {
		load := n.dealer.Loads[id]
		overloaded, contended = overloaded || load.Asked+d.demand()*load.Weight > n.dealer.Room*(1+1e-12), contended || load.Asked > 0
	}
	if !overloaded {
		return n.legs, len(fixed)
	}
	draws := d.quanta
	if d.isTrain && !n.areIdle(n.legs) {
		d.quanta, draws = busyTrainQuanta, busyTrainDraws
	}
	paths := n.Candidates(d.from, d.to, draws)
	for _, path := range paths[1:min(len(paths), lookAhead)] {
		n.warm(path.Links)
	}
	n.need.outruns = d.demand()*n.dealer.Loads[fixed[0]].Weight > float64(len(paths))
	n.dealer.ByLoad(paths, d.quanta, d.demand())
	// A transfer that has the machine to itself pays for its main path, as the formula for one message says.
	if hops = n.takeDeal(paths, d.quanta); !contended {
		hops = n.dealer.MainHops(paths)
	}
	return n.legs, hops
}

// spreadEvenly stands for packets that each take a random detour. A few detours load the links less
// evenly than that, so among other traffic a long transfer draws several times.
func (n *network) spreadEvenly(d need) (legs []leg, hops int) {
	const busyDraws = 4
	paths := n.Candidates(d.from, d.to, transport.MaxQuanta)
	n.dealer.Evenly(paths)
	if n.takeDeal(paths, len(paths)); d.isTrain || n.areIdle(n.legs) {
		return n.legs, n.dealer.MainHops(paths)
	}
	n.legs, n.kept = n.legs[:0], n.kept[:0]
	for range busyDraws {
		paths = n.Candidates(d.from, d.to, transport.MaxQuanta)
		for _, path := range paths {
			n.kept, hops = append(n.kept, path.Links...), max(hops, len(path.Links))
			n.legs = append(n.legs, leg{n.kept[len(n.kept)-len(path.Links):], 1 / float64(busyDraws*len(paths))})
		}
	}
	return n.legs, hops
}

// warm starts to load the links of a path together, which is much quicker than one by one as they are needed.
func (n *network) warm(links []flow.Link) {
	prefetch.Paged(n.model.pages, n.Base, links)
	for i := 0; n.ByLoad && i < len(links); i++ {
		prefetch.Line(&n.dealer.Loads[links[i]])
	}
}

// lookAhead is how many paths lie between the one that is measured and the one that is prefetched.
const lookAhead = 4

// measure tells the dealer of the links on the first of some paths, once in each deal, and prefetches for a later path.
func (n *network) measure(paths []transport.Path) {
	if len(paths) > lookAhead {
		n.warm(paths[lookAhead].Links)
	}
	n.measureLinks(paths[0].Links)
}

func (n *network) measureLinks(links []flow.Link) {
	for _, id := range links {
		if load := &n.dealer.Loads[id]; load.Deal != n.deal {
			r := n.model.resource(n.Base + id)
			*load = transport.Load{Asked: n.delay(r) / n.need.picoseconds, Weight: r.perByte * (1 / float64(sim.Second)), Deal: n.deal}
		}
	}
}

// delay is the picoseconds by which a link's other traffic would hold up the bytes that are being routed.
func (n *network) delay(r *resource) float64 {
	now := n.Engine.Now()
	if r.idleAt <= now && r.expected == 0 {
		return 0
	} else if n.need.isTrain {
		// A detour is no faster than a queue that is shorter than a further hop.
		return float64(max(n.outlook(r)-n.HopLatency, 0))
	}
	return min(float64(r.backlog(now)), float64(max(r.trainsUntil-now, 0))+r.weight*n.need.bytes*r.perByte)
}

func (n *network) takeDeal(paths []transport.Path, quanta int) (longest int) {
	n.legs = n.legs[:0]
	for i, path := range paths {
		if parts := n.dealer.Dealt[i]; parts > 0 {
			n.legs, longest = append(n.legs, leg{path.Links, float64(parts) / float64(quanta)}), max(longest, len(path.Links))
		}
	}
	return longest
}

// routePacket is route for a single packet, which keeps to the fixed route unless the routing is adaptive and another promises less delay.
func (n *network) routePacket(from, to int) (legs []leg, hops int) {
	best := n.ForPacket(from, to)
	if n.warm(best); n.ByLoad {
		if wait := n.longestWait(best); wait > n.HopLatency {
			least := float64(wait.Add(n.HopLatency.Times(len(best))))
			n.kept = append(n.kept[:0], best...)
			best = n.kept
			for _, path := range n.Candidates(from, to, 1) {
				delay := float64(n.longestWait(path.Links).Add(n.HopLatency.Times(len(path.Links))))
				if path.Detour {
					delay *= 1 + n.Bias
				}
				if delay < least {
					best, least = path.Links, delay
				}
			}
		}
	}
	return append(n.legs[:0], leg{best, 1}), len(best)
}

func (n *network) longestWait(links []flow.Link) (wait sim.Time) {
	for _, id := range links {
		wait = max(wait, n.outlook(n.model.resource(n.Base+id)))
	}
	return wait
}

// outlook is how long a train would wait for a link, behind those that are there and those on their way.
func (n *network) outlook(r *resource) sim.Time {
	return n.wait(r, link, n.Engine.Now()).Add(sim.Time(r.expected * r.perByte))
}

// appendLimited appends those of some links that have a limit.
func (n *network) appendLimited(path []*resource, links []flow.Link) []*resource {
	for _, id := range links {
		r := n.model.inUse(n.Base + id)
		if r == nil {
			r = n.model.firstOfPage(n.Base + id)
		}
		if r.isLimited() {
			path = append(path, r)
		}
	}
	return path
}

func (n *network) areIdle(legs []leg) bool {
	for _, leg := range legs {
		for _, id := range leg.links {
			if n.model.resource(n.Base+id).idleAt > n.Engine.Now() {
				return false
			}
		}
	}
	return true
}
