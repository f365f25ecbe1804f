package perlink

import (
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
}

// A leg is a path and its share of a transfer.
type leg struct {
	links []flow.Link
	share float64
}

// route returns the legs of some bytes, and the hops whose latency they pay. The legs are good until the next call.
func (n *network) route(d need) (legs []leg, hops int) {
	fixed := n.Fixed(d.from, d.to)
	n.warm(fixed)
	if n.legs = n.legs[:0]; n.Paths == nil || len(fixed) == 0 {
		return append(n.legs, leg{fixed, 1}), len(fixed)
	} else if n.Even {
		paths := n.Candidates(d.from, d.to, transport.MaxQuanta)
		n.dealer.Evenly(paths)
		n.takeDeal(paths, len(paths))
		return n.legs, n.dealer.MainHops(paths)
	}
	if d.picoseconds == 0 {
		d.picoseconds = d.bytes * float64(sim.Second) / float64(sim.GB) // any figure will do, as any load is then an overload
	}
	demand, overloaded, contended := d.bytes/d.picoseconds*float64(sim.Second), false, false
	for _, id := range fixed {
		load := n.measure(id, &d)
		overloaded, contended = overloaded || load.Asked+demand*load.Weight > n.dealer.Room*(1+1e-12), contended || load.Asked > 0
	}
	if !overloaded {
		return append(n.legs, leg{fixed, 1}), len(fixed)
	}
	paths := n.Candidates(d.from, d.to, d.quanta)
	for _, path := range paths {
		n.warm(path.Links)
	}
	for _, path := range paths {
		for _, id := range path.Links {
			n.measure(id, &d)
		}
	}
	n.dealer.ByLoad(paths, d.quanta, demand)
	// A transfer that has the machine to itself pays for its main path, as the formula for one message says.
	if hops = n.takeDeal(paths, d.quanta); !contended {
		hops = n.dealer.MainHops(paths)
	}
	return n.legs, hops
}

// warm starts to load the links of a path together, which is much quicker than one by one as they are needed.
func (n *network) warm(links []flow.Link) {
	for _, id := range links {
		n.model.warm(n.Base + id)
	}
}

// measure tells the dealer by how much a link's other traffic would delay some bytes, as a share of the time that they have.
func (n *network) measure(id flow.Link, d *need) transport.Load {
	r, now := n.model.resource(n.Base+id), n.Engine.Now()
	load := transport.Load{Weight: r.perByte / float64(sim.Second)}
	if r.idleAt > now || r.expected > 0 {
		var delay float64
		if d.isTrain {
			// A detour is no faster than a queue that is shorter than a further hop.
			delay = float64(max(n.outlook(r)-n.HopLatency, 0))
		} else {
			delay = min(float64(r.backlog(now)), float64(max(r.trainsUntil-now, 0))+r.weight*d.bytes*r.perByte)
		}
		load.Asked = delay / d.picoseconds
	}
	n.dealer.Loads[id] = load
	return load
}

func (n *network) takeDeal(paths []transport.Path, quanta int) (longest int) {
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
			n.fixed = append(n.fixed[:0], best...)
			best = n.fixed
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
		if r := n.model.resource(n.Base + id); r.isLimited() {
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
