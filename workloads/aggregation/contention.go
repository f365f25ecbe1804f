package aggregation

import (
	"math"

	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A host is a node with members on it.
type host struct {
	node            int
	largest, second sim.Bytes // volumes; second is 0 for a lone member
	route           []flow.Link
	sharers         int // the most ranks on one link of the route
}

// A burst is consecutive members on one host.
type burst struct {
	host  *host
	ranks int
}

func groupByHost(members []Member) (hosts []*host, bursts []burst, byNode map[int]*host) {
	byNode = map[int]*host{}
	for _, member := range members {
		h := byNode[member.Node]
		if h == nil {
			h = &host{node: member.Node}
			hosts, byNode[member.Node] = append(hosts, h), h
		}
		h.largest, h.second = max(h.largest, member.Volume), max(h.second, min(h.largest, member.Volume))
		if len(bursts) == 0 || bursts[len(bursts)-1].host != h {
			bursts = append(bursts, burst{host: h})
		}
		bursts[len(bursts)-1].ranks++
	}
	return hosts, bursts, byNode
}

// contentionCosts prices each member by its slowest sender, whose bandwidth is
// divided by the most ranks that share a link on its route. The routes are
// loaded once for each node, not for each rank, so the cost is the square of the nodes.
func contentionCosts(e *Election, members []Member) []float64 {
	hosts, bursts, byNode := groupByHost(members)
	var total sim.Bytes
	for _, member := range members {
		total += member.Volume
	}
	bandwidth := e.networkWeight().bytesPerMillisecond()
	if math.IsInf(bandwidth, 1) {
		bandwidth = publishedNetwork.bytesPerMillisecond() // any finite one gives the same order
	}
	sendTime := func(volume sim.Bytes, sharers int) float64 {
		// The published code divides integers, and by zero if the quotient is.
		if share := math.Floor(bandwidth / float64(sharers)); e.Variant == Original && share > 0 {
			return float64(volume) / share
		}
		return float64(volume) * float64(sharers) / bandwidth
	}
	out := float64(total) / bandwidth
	if e.Variant == Original {
		out = math.Floor(out)
	}

	route := contendedLinks(e.Topology())
	slowestRemote, load := map[*host]float64{}, map[flow.Link]int{}
	for _, candidate := range hosts {
		e.Comm.StopIfCancelled()
		for _, h := range hosts {
			h.route, h.sharers = route(h.route[:0], h.node, candidate.node), 1
		}
		clear(load)
		countSharers(bursts, load, e.Variant)
		slowest := 0.0
		for _, h := range hosts {
			if h != candidate {
				slowest = max(slowest, sendTime(h.largest, h.sharers))
			}
		}
		slowestRemote[candidate] = slowest
	}
	costs := make([]float64, len(members))
	for i, member := range members {
		h := byNode[member.Node]
		largestOther := h.largest
		if member.Volume == h.largest {
			largestOther = h.second
		}
		costs[i] = max(slowestRemote[h], sendTime(largestOther, 1)) + out
	}
	return costs
}

// contendedLinks returns a way to list the links of a route that can be its most shared.
func contendedLinks(topology machine.Topology) func(path []flow.Link, from, to int) []flow.Link {
	funnel, ok := topology.(machine.Funnel)
	if !ok {
		return topology.Route
	}
	return func(path []flow.Link, from, to int) []flow.Link {
		if from == to {
			return path
		}
		return append(path, funnel.LastLink(from, to))
	}
}

// countSharers loads the routes in member order. The original reads the counters
// while they are still growing, which charges early members too little.
func countSharers(bursts []burst, load map[flow.Link]int, variant Variant) {
	read := func(h *host) {
		for _, link := range h.route {
			h.sharers = max(h.sharers, load[link])
		}
	}
	for _, b := range bursts {
		for _, link := range b.host.route {
			load[link] += b.ranks
		}
		if variant == Original {
			read(b.host)
		}
	}
	if variant == Corrected {
		for _, b := range bursts {
			read(b.host)
		}
	}
}
