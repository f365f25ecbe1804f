package flow

import (
	"math"
	"slices"

	"hpcsim/sim"
)

// A flow in the solver is all the transfers that use the same links alike. They always have
// the same rate, so they move from bottleneck to bottleneck as one. Ranks of one node make many such.
type flow struct {
	group *group
	slot  int // in the group's heap
	hops  []hop
	// parts is a heap, the first to finish on top. Their marks count from origin on the group's counter.
	parts  []part
	origin float64
	route  uint64

	firstPart [1]part // these spare short flows two allocations
	firstHops [2]hop
}

type part struct {
	mark float64
	done sim.Event
}

// A hop is one flow on one link. The hops of a crossing form a list.
type hop struct {
	link       *link
	share      float64 // of each part
	flow       *flow
	crossing   *crossing
	prev, next *hop
}

// An arrival is a part that is about to join its flow. Its mark is its size.
type arrival struct {
	flow *flow
	part
}

// hashRoute folds one use into the hash of a route.
func hashRoute(hash uint64, use Use) uint64 {
	hash = (hash + uint64(use.Link) + math.Float64bits(use.Share)) * 0x9E3779B97F4A7C15
	return hash ^ hash>>29
}

// handOver gives the solver a transfer with some bytes left.
func (n *Network) handOver(t *transfer, remaining float64) {
	f := n.byRoute[t.route]
	if f == nil || n.plain || !slices.EqualFunc(f.hops, t.uses, func(h hop, use stateUse) bool { return h.link == use.state.inSolver && h.share == use.share }) {
		f = n.newFlow(t)
	}
	for i := range f.hops {
		h := &f.hops[i]
		h.link.shares += h.share
		h.link.arriving++
	}
	n.arrivals = append(n.arrivals, arrival{f, part{remaining, t.done}})
}

func (n *Network) newFlow(t *transfer) *flow {
	f := n.flows.Get()
	if f.hops == nil {
		f.hops, f.parts = f.firstHops[:0], f.firstPart[:0]
	}
	f.group, f.route, f.hops = nil, t.route, f.hops[:0]
	if cap(f.hops) < len(t.uses) {
		f.hops = make([]hop, 0, len(t.uses))
	}
	for _, use := range t.uses {
		// A link that is listed twice becomes one hop.
		if l := n.solverLink(use.state); int(l.lastHop) < len(f.hops) && f.hops[l.lastHop].link == l {
			f.hops[l.lastHop].share += use.share
		} else {
			l.lastHop, f.hops = int32(len(f.hops)), append(f.hops, hop{link: l, share: use.share, flow: f})
		}
	}
	n.byRoute[f.route] = f
	return f
}

func (f *flow) weight() float64 { return float64(len(f.parts)) }

// add puts a part into a flow that is in a group.
func (f *flow) add(p part) {
	g := f.group
	g.catchUp()
	p.mark += g.served - f.origin
	slot := len(f.parts)
	for f.parts = append(f.parts, p); slot > 0 && p.mark < f.parts[(slot-1)/2].mark; slot = (slot - 1) / 2 {
		f.parts[slot] = f.parts[(slot-1)/2]
	}
	f.parts[slot] = p
	f.reweigh(1)
}

// dropFirst takes the finished part from a flow that has others.
func (f *flow) dropFirst() {
	f.group.catchUp()
	last, slot := f.parts[len(f.parts)-1], 0
	heap := f.parts[:len(f.parts)-1]
	for child := 1; child < len(heap); slot, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].mark < heap[child].mark {
			child++
		}
		if heap[child].mark >= last.mark {
			break
		}
		heap[slot] = heap[child]
	}
	heap[slot], f.parts = last, heap
	f.reweigh(-1)
}

func (f *flow) reweigh(parts float64) {
	g := f.group
	for i := range f.hops {
		h := &f.hops[i]
		h.crossing.shares += parts * h.share
		h.link.load += parts * h.share * h.link.booked(g)
	}
	g.place(f.slot, member{f.origin + f.parts[0].mark, f})
}
