package flow

import (
	"math"
	"slices"

	"hpcsim/internal/base/heap"
	"hpcsim/sim"
)

// A flow in the solver is all the transfers that use the same links alike. They always have
// the same rate, so they move from bottleneck to bottleneck as one. Ranks of one node make many such.
type flow struct {
	group *group
	slot  int // in the group's heap
	hops  []hop
	// parts are ordered by their marks: the bytes after which they finish, from origin on the group's counter.
	parts  heap.Heap[part]
	origin float64
	route  uint64
	uses   []stateUse // of each part
	// Of the uses, leftOut have no hop. Arriving counts the parts that are about to join.
	number, leftOut, arriving int32

	firstPart [1]heap.Entry[part] // these spare short flows two allocations
	firstHops [2]hop
	firstUses [2]stateUse
}

func (f *flow) MovedTo(slot int) { f.slot = slot }

// A part is one transfer of a flow.
type part struct{ done sim.Event }

func (part) MovedTo(int) {}

// A hop is one flow on one link. The hops of a crossing form a list.
type hop struct {
	link       *link
	share      float64 // of each part
	flow       *flow
	crossing   *crossing
	prev, next *hop
}

// An arrival is a part that is about to join its flow.
type arrival struct {
	flow *flow
	size float64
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
	if f == nil || n.plain || len(f.hops)+int(f.leftOut) != len(t.uses) || !slices.Equal(f.uses, t.uses) {
		f = n.newFlow(t)
	}
	for i := range f.hops {
		h := &f.hops[i]
		h.link.shares += h.share
		h.link.arriving++
	}
	f.arriving++
	n.arrivals = append(n.arrivals, arrival{f, remaining, part{t.done}})
}

func (n *Network) newFlow(t *transfer) *flow {
	f := n.flows.Get()
	if f.hops == nil {
		n.byNumber = append(n.byNumber, f)
		f.hops, f.parts, f.uses, f.number = f.firstHops[:0], f.firstPart[:0], f.firstUses[:0], int32(len(n.byNumber))
	}
	f.group, f.route, f.hops = nil, t.route, f.hops[:0]
	if cap(f.hops) < len(t.uses) {
		room := max(len(t.uses), cap(f.hops)+cap(f.hops)/2) // since a slab is not freed piece by piece
		f.hops, f.uses = n.hopSlab.take(room), n.useSlab.take(room)
	}
	f.uses = append(f.uses[:0], t.uses...)
	leavesOut := n.leavesOut(t)
	for _, use := range t.uses {
		s := use.state
		if leavesOut && s.isIdle() && !f.hasHop(s.inSolver) {
			s.loner, s.rate, f.leftOut = f.number, use.share, f.leftOut+1
			continue
		} else if s.loner != 0 {
			n.putIn(s)
		}
		// A link that is listed twice becomes one hop.
		if l := n.solverLink(s); f.hasHop(l) {
			f.hops[l.lastHop].share += use.share
		} else {
			l.lastHop, f.hops = int32(len(f.hops)), append(f.hops, hop{link: l, share: use.share, flow: f})
		}
	}
	if f.leftOut > 0 {
		n.putInTightest(f)
	}
	n.byRoute[f.route] = f
	return f
}

// hasHop is for the flow that is being made.
func (f *flow) hasHop(l *link) bool {
	return l != nil && int(l.lastHop) < len(f.hops) && f.hops[l.lastHop].link == l
}

func (f *flow) weight() float64 { return float64(len(f.parts)) }

// add puts a part into a flow that is in a group.
func (f *flow) add(p part, size float64) {
	g := f.group
	g.catchUp()
	f.parts.Push(size+(g.served-f.origin), p)
	f.reweigh(1)
}

// dropFirst takes the finished part from a flow that has others.
func (f *flow) dropFirst() {
	f.group.catchUp()
	f.parts.Remove(0)
	f.reweigh(-1)
}

func (f *flow) reweigh(parts float64) {
	g := f.group
	for i := range f.hops {
		h := &f.hops[i]
		h.crossing.shares += parts * h.share
		h.link.load += parts * h.share * h.link.booked(g)
	}
	g.members.Replace(f.slot, f.origin+f.parts[0].Key, f)
}

// A slab hands out the short slices of many flows from few allocations.
type slab[T any] struct {
	rest []T
	made int
}

// take returns an empty slice with room for some items.
func (s *slab[T]) take(count int) []T {
	if len(s.rest) < count {
		const largest = 2048
		s.rest = make([]T, max(count, min(s.made, largest)))
		s.made += len(s.rest)
	}
	taken := s.rest[:0:count]
	s.rest = s.rest[count:]
	return taken
}
