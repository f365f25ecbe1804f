package flow

import (
	"slices"

	"hpcsim/sim"
)

// SetCapacity changes a link that has a limit to another limit, for the flows under way too. It
// must come before any flow starts in its instant.
func (n *Network) SetCapacity(id Link, capacity sim.Rate) {
	s, now := n.takeOver(id), n.engine.Now()
	// The bytes already carried are scaled, so that carried / capacity stays the time that the link was busy.
	pending := n.pending(s, now)
	s.carried, s.capacity = (s.carried-pending)*float64(capacity)/s.capacity+pending, float64(capacity)
	if l := s.inSolver; l != nil {
		l.capacity = s.capacity
		if len(l.crossings) > 0 {
			n.dirty.lower(l, 0)
		}
	}
}

// takeOver gives the solver every flow on a link.
func (n *Network) takeOver(id Link) *linkState {
	s := n.state(id)
	if n.keepAll(); s.until > n.engine.Now() {
		n.disband(s.cohort)
		n.admitArrivals()
	}
	n.scheduleRepair()
	return s
}

// Cut ends every flow on a link early, and until Mend every flow that comes to it. Before a flow's done
// fires, OnCut is told of its bytes that are left. It must come before any flow starts in its instant.
func (n *Network) Cut(id Link) {
	s := n.takeOver(id)
	if n.cut == nil {
		n.cut = map[*linkState]bool{}
	}
	n.cut[s] = true
	for s.inSolver != nil && len(s.inSolver.crossings) > 0 {
		n.evict(s.inSolver.crossings[0].first.flow)
	}
}

// Mend undoes Cut.
func (n *Network) Mend(id Link) { delete(n.cut, n.state(id)) }

// OnCut sets the function that is told of each flow that Cut ends. It must be set before any Cut.
func (n *Network) OnCut(tell func(done sim.Event, left float64)) { n.onCut = tell }

func (n *Network) evict(f *flow) {
	progress := f.group.leave(f)
	for _, p := range f.parts {
		left := max(p.Key-progress, 0)
		for _, h := range f.hops {
			h.link.shares -= h.share
			h.link.state.carried -= h.share * left
		}
		n.onCut(p.Item.done, left)
		n.engine.After(0, p.Item.done)
		n.active.Stop(n.engine.Now())
	}
	n.suspectRoute(f)
	n.forget(f)
}

// turnedBack ends a transfer that has come to a link that is cut.
func (t *transfer) turnedBack() bool {
	n := t.network
	if !slices.ContainsFunc(t.uses, func(use stateUse) bool { return n.cut[use.state] }) {
		return false
	}
	n.onCut(t.done, t.size)
	n.engine.After(0, t.done)
	n.transfers.Put(t)
	return true
}
