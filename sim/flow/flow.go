package flow

import (
	"fmt"

	"hpcsim/internal/base/pool"
	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/base/stopwatch"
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
	// plain takes no short cuts, so that tests can show that they change nothing.
	plain  bool
	pages  []*[pageSize]linkState // nil until first used, since a job may touch few of the links
	count  Link
	blocks []block

	starting  []*transfer // at this instant
	round     uint32      // counts the instants at which any has started
	arrivals  []arrival
	byRoute   map[uint64]*flow
	byNumber  []*flow // from 1, also those that are not in use
	keepsAll  bool    // no link is left out of the solver
	dirty     repairQueue
	changed   []*group
	scheduled bool
	scratch   []*crossing

	active stopwatch.Stopwatch[sim.Time]
	// cut is nil until a link has been cut.
	cut   map[*linkState]bool
	onCut func(done sim.Event, left float64)
	onEnd func(done sim.Event, isBottleneck func(Link) bool)

	freshLinks pool.Pool[link]
	transfers  pool.Pool[transfer]
	cohorts    pool.Pool[cohort]
	flows      pool.Pool[flow]
	groups     pool.Pool[group]
	crossings  pool.Pool[crossing]
	hopSlab    slab[hop]
	useSlab    slab[stateUse]
}

// A transfer is a flow from its Start until the solver takes it over, or until it ends undisturbed.
type transfer struct {
	network *Network
	size    float64
	done    sim.Event
	uses    []stateUse
	route   uint64 // a hash of the uses
	// These are set while it runs in a cohort.
	cohort *cohort
	rate   float64

	firstUses [2]stateUse // spares short flows an allocation and a cache miss
}

type stateUse struct {
	state *linkState
	share float64
}

// exact is the tolerance that absorbs rounding and nothing else.
const exact = 1e-12

// New returns a network without links. With tolerance ε, a bottleneck holds
// while its link is within ε of full and no flow on it is more than ε faster.
// Zero is exact. No link ever carries more than its capacity.
func New(engine *sim.Engine, tolerance float64) *Network {
	return &Network{engine: engine, tolerance: max(tolerance, exact), byRoute: map[uint64]*flow{}}
}

// Start begins a flow of size bytes after delay, and fires done when the last
// byte is through. It keeps no reference to uses. A flow that is empty, or uses
// no link with a limit, takes only the delay.
func (n *Network) Start(delay sim.Time, size sim.Bytes, uses []Use, done sim.Event) {
	if size <= 0 {
		n.engine.After(delay, done)
		return
	}
	t := n.transfers.Get()
	t.network, t.size, t.done, t.uses, t.route = n, float64(size), done, t.uses[:0], 0
	if t.uses == nil {
		t.uses = t.firstUses[:0]
	}
	if cap(t.uses) < len(uses) {
		t.uses = n.useSlab.take(max(len(uses), 2*cap(t.uses)))
	}
	for _, use := range uses {
		if !(use.Share > 0) {
			panic(fmt.Sprintf("flow: the share of link %d is %v, not above zero", use.Link, use.Share))
		}
		t.uses, t.route = append(t.uses, stateUse{n.state(use.Link), use.Share}), hashRoute(t.route, use)
	}
	n.engine.After(delay, t)
}

func (t *transfer) Warm() {
	for _, use := range t.uses {
		prefetch.Line(use.state)
	}
}

// Fire makes the transfer active.
func (t *transfer) Fire() {
	n, limited := t.network, t.uses[:0]
	if n.cut != nil && t.turnedBack() {
		return
	}
	for _, use := range t.uses {
		if s := use.state; s.capacity != float64(sim.Unlimited) {
			if s.round != n.round {
				s.round, s.starting = n.round, 0
			}
			s.starting += use.share
			s.carried += use.share * t.size
			limited = append(limited, use)
		}
	}
	t.uses = limited
	if len(limited) == 0 {
		n.engine.After(0, t.done)
		n.transfers.Put(t)
		return
	}
	n.active.Start(n.engine.Now())
	n.starting = append(n.starting, t)
	n.scheduleRepair()
}

// ActiveTime returns how long at least one flow has been moving bytes.
func (n *Network) ActiveTime() sim.Time { return n.active.Total() }
