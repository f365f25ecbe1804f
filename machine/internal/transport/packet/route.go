package packet

import (
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// appendLinks appends the outputs that feed some links.
func (n *network) appendLinks(route []*output, links []flow.Link) []*output {
	for _, link := range links {
		route = append(route, n.link(link))
	}
	return route
}

// packetsPerChoice is how many packets in quick succession may follow one choice of route. Looking at the
// queues costs more than moving a packet, and news of them takes a hop's latency to travel anyway.
const packetsPerChoice = 8

// nextRoute returns the links for a transfer's next packet.
func (t *transfer) nextRoute() []*output {
	n, now := t.network, t.network.Engine.Now()
	if t.faults != n.model.faults {
		t.findFixedRoute()
	}
	if len(t.fixed) == 0 || n.Paths == nil {
		return t.fixed
	} else if t.followers--; t.followers < 0 || now-t.chosenAt >= n.HopLatency/2 {
		t.chosen, t.chosenAt, t.followers = t.chooseRoute(t.chosen[:0]), now, packetsPerChoice-1
	}
	return t.chosen
}

// chooseRoute draws a few paths, as a Cray's routers do, and appends the one that promises the least delay.
func (t *transfer) chooseRoute(route []*output) []*output {
	n := t.network
	if n.Even {
		return n.appendLinks(route, n.Candidates(t.from, t.to, 1)[0].Links)
	}
	queued := 0.0
	for _, o := range t.fixed {
		queued += o.queueTime()
	}
	if queued <= float64(n.HopLatency) {
		return append(route, t.fixed...)
	}
	var best []flow.Link
	least := queued + float64(n.HopLatency.Times(len(t.fixed)))
	for _, path := range n.Candidates(t.from, t.to, 1) {
		delay, weight := float64(n.HopLatency.Times(len(path.Links))), 1.0
		if path.Detour {
			weight += n.Bias
		}
		for i := 0; i < len(path.Links) && delay*weight < least; i++ {
			if o := n.model.outputs[n.Base+path.Links[i]]; o != nil {
				delay += o.queueTime()
			}
		}
		if delay*weight < least {
			best, least = path.Links, delay*weight
		}
	}
	if best == nil {
		return append(route, t.fixed...)
	}
	return n.appendLinks(route, best)
}

func (t *transfer) findFixedRoute() {
	n := t.network
	t.fixed, t.faults, t.followers = n.appendLinks(t.fixed[:0], n.Fixed(t.from, t.to)), n.model.faults, 0
}

// queueTime is the picoseconds that the output needs for the packets that wait for it, or else for those on their way to it.
func (o *output) queueTime() float64 {
	return max(float64(o.waiting)*o.perByte, float64(o.routedUntil-o.network.Engine.Now()))
}

// reroute takes a packet whose next link is down round it, from where it is. Without a way, the run fails.
func (p *packet) reroute() bool {
	t, dead := p.transfer, p.route[p.hop]
	links, found := t.network.Onward(int(dead.router), t.from, t.to)
	if found {
		p.route = append(t.network.appendLinks(p.route[:p.hop], links), t.exit)
		dead.waiting -= p.size
		p.route[p.hop].waiting += p.size
	}
	return found
}

// slowestRate is the most that a transfer can get on an idle machine.
func (t *transfer) slowestRate() sim.Rate {
	rate := t.network.InterfaceRate()
	if t.network.Paths == nil || rate == sim.Unlimited || t.size <= t.network.PacketSize {
		for _, o := range t.fixed {
			rate = rate.Min(o.capacity)
		}
	}
	return rate
}
