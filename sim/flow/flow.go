// Package flow shares the capacity of links among transfers by max-min
// fairness. It knows no topology: a flow is a size and the links it uses.
//
// An allocation is max-min fair exactly when every flow has a bottleneck: a
// full link on which no flow is faster. The solver keeps each flow's
// bottleneck, and after the arrivals and departures of an instant it repairs
// only the links where that condition broke.
//
// Flows with the same bottleneck have the same rate, so they form a group with
// one rate and one counter of bytes served. A change of rate touches no flow.
package flow

import (
	"fmt"
	"sort"

	"hpcsim/internal/prefetch"
	"hpcsim/sim"
)

// A Link is anything with a capacity: a cable in one direction, a memory, a server.
type Link int32

// A Use says that a Share of a flow's bytes cross a Link. The share is 1 on a
// single path, and less where a transfer spreads over several.
type Use struct {
	Link  Link
	Share float64
}

// A Network is a set of links and the flows that are crossing them.
type Network struct {
	engine    *sim.Engine
	tolerance float64
	links     []*link // nil until first used, since a job may touch few of them
	count     Link
	blocks    []block

	arrivals  []*flow
	dirty     repairQueue
	changed   []*group
	scheduled bool
	scratch   []*crossing

	active sim.Stopwatch

	freshLinks sim.Pool[link]
	flows      sim.Pool[flow]
	groups     sim.Pool[group]
	crossings  sim.Pool[crossing]
}

// A block is a run of links that were added together.
type block struct {
	first    Link
	capacity func(i int) sim.Rate
}

type flow struct {
	network *Network
	group   *group
	slot    int // in the group's heap
	size    float64
	done    sim.Event
	hops    []hop

	firstHops [2]hop // spares short flows an allocation and a cache miss
}

// A hop is one flow on one link. The hops of a crossing form a list.
type hop struct {
	link       *link
	share      float64
	flow       *flow
	crossing   *crossing
	prev, next *hop
}

// exact is the tolerance that absorbs rounding and nothing else.
const exact = 1e-12

// New returns a network without links. With tolerance ε, a bottleneck holds
// while its link is within ε of full and no flow on it is more than ε faster.
// Zero is exact. No link ever carries more than its capacity.
func New(engine *sim.Engine, tolerance float64) *Network {
	return &Network{engine: engine, tolerance: max(tolerance, exact)}
}

// AddLinks adds count links with consecutive numbers and returns the first.
// The capacity of the i-th is asked for when it is first used.
func (n *Network) AddLinks(count int, capacity func(i int) sim.Rate) Link {
	first := n.count
	n.count += Link(count)
	n.blocks = append(n.blocks, block{first, capacity})
	return first
}

// used returns a link, or nil if nothing has used it yet.
func (n *Network) used(id Link) *link {
	if int(id) < len(n.links) {
		return n.links[id]
	}
	return nil
}

func (n *Network) link(id Link) *link {
	if l := n.used(id); l != nil {
		return l
	}
	if missing := int(n.count) - len(n.links); missing > 0 {
		n.links = append(n.links, make([]*link, missing)...)
	}
	b := n.blocks[sort.Search(len(n.blocks), func(i int) bool { return n.blocks[i].first > id })-1]
	l := n.freshLinks.Get()
	l.capacity, l.slot, l.crossings = float64(b.capacity(int(id-b.first))), notQueued, l.firstCrossing[:0]
	n.links[id] = l
	return l
}

// Capacity returns the capacity of a link.
func (n *Network) Capacity(id Link) sim.Rate { return sim.Rate(n.link(id).capacity) }

// Start begins a flow of size bytes after delay, and fires done when the last
// byte is through. It keeps no reference to uses. A flow that is empty, or uses
// no link with a limit, takes only the delay.
func (n *Network) Start(delay sim.Time, size sim.Bytes, uses []Use, done sim.Event) {
	if size <= 0 {
		n.engine.After(delay, done)
		return
	}
	f := n.flows.Get()
	f.network, f.size, f.done, f.hops = n, float64(size), done, f.hops[:0]
	if f.hops == nil {
		f.hops = f.firstHops[:0]
	}
	if cap(f.hops) < len(uses) {
		f.hops = make([]hop, 0, len(uses))
	}
	for _, use := range uses {
		if !(use.Share > 0) {
			panic(fmt.Sprintf("flow: the share of link %d is %v, not above zero", use.Link, use.Share))
		}
		f.hops = append(f.hops, hop{link: n.link(use.Link), share: use.Share, flow: f})
	}
	n.engine.After(delay, f)
}

func (f *flow) Warm() {
	if len(f.hops) > 0 {
		prefetch.Object(&f.hops[0])
	}
}

// Fire makes the flow active.
func (f *flow) Fire() {
	limited := f.hops[:0]
	for _, h := range f.hops {
		if l := h.link; l.capacity != float64(sim.Unlimited) {
			l.shares += h.share
			l.carried += h.share * f.size
			l.arriving++
			limited = append(limited, h)
		}
	}
	n := f.network
	if f.hops = limited; len(limited) == 0 {
		n.release(f)
		return
	}
	n.active.Start(n.engine.Now())
	n.arrivals = append(n.arrivals, f)
	n.scheduleRepair()
}

// release queues done, rather than firing it, so that the engine can prefetch for it.
func (n *Network) release(f *flow) {
	n.engine.After(0, f.done)
	n.flows.Put(f)
}

// ActiveTime returns how long at least one flow has been moving bytes.
func (n *Network) ActiveTime() sim.Time { return n.active.Total() }

// Carried returns the bytes of all the flows that have begun to cross a link.
func (n *Network) Carried(id Link) float64 {
	if l := n.used(id); l != nil {
		return l.carried
	}
	return 0
}
