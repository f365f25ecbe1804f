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

func groupByHost(members []Member) (bursts []burst, byNode map[int]*host) {
	byNode = map[int]*host{}
	for _, member := range members {
		h := byNode[member.Node]
		if h == nil {
			h = &host{node: member.Node}
			byNode[member.Node] = h
		}
		h.largest, h.second = max(h.largest, member.Volume), max(h.second, min(h.largest, member.Volume))
		if len(bursts) == 0 || bursts[len(bursts)-1].host != h {
			bursts = append(bursts, burst{host: h})
		}
		bursts[len(bursts)-1].ranks++
	}
	return bursts, byNode
}

// contentionCosts prices each member by its slowest sender, whose bandwidth is
// divided by the most ranks that share a link on its route. On a torus the work
// is the nodes times the sum of its sides, and elsewhere the square of the nodes.
func contentionCosts(e *Election, members []Member) []float64 {
	bursts, byNode := groupByHost(members)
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

	slowestRemote, load := map[*host]float64{}, map[flow.Link]int{}
	eachInflow(e.Topology(), bursts, func(senders []burst, candidates []*host) {
		e.Comm.StopIfCancelled()
		clear(load)
		countSharers(senders, load, e.Variant)
		slowest := 0.0
		for _, b := range senders {
			slowest = max(slowest, sendTime(b.host.largest, b.host.sharers))
		}
		for _, candidate := range candidates {
			slowestRemote[candidate] = max(slowestRemote[candidate], slowest)
		}
	})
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

// eachInflow gives visit some senders, with their routes to candidates for which those contend alike.
// In a funnel only the last link counts, and candidates share most of the work. Elsewhere each has its own.
func eachInflow(topology machine.Topology, bursts []burst, visit func(senders []burst, candidates []*host)) {
	var senders []burst
	funnel, ok := topology.(machine.Funnel)
	if !ok {
		seen := map[*host]bool{}
		for _, to := range bursts {
			if seen[to.host] {
				continue
			}
			seen[to.host], senders = true, senders[:0]
			for _, b := range bursts {
				if h := b.host; h != to.host {
					h.route, h.sharers, senders = topology.Route(h.route[:0], h.node, to.host.node), 1, append(senders, b)
				}
			}
			visit(senders, []*host{to.host})
		}
		return
	}
	nodes := make([]int, len(bursts))
	for i, b := range bursts {
		nodes[i] = b.host.node
	}
	funnel.Inflows(nodes, func(from, to []int) {
		candidates := make([]*host, len(to))
		for i, index := range to {
			candidates[i] = bursts[index].host
		}
		senders = senders[:0]
		for _, index := range from {
			h := bursts[index].host
			h.route, h.sharers, senders = append(h.route[:0], funnel.LastLink(h.node, candidates[0].node)), 1, append(senders, bursts[index])
		}
		visit(senders, candidates)
	})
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
