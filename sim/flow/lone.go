package flow

import "slices"

// A link that only one flow crosses cannot hold it back, if that flow has a link in the solver which is as tight.
// So the solver leaves it out until a second flow comes. Under sparse traffic, most links are never put in.

// fewestUsesToLeaveOut keeps short routes simple, where there is little to gain.
const fewestUsesToLeaveOut = 3

// leavesOut reports whether the solver may do without some links of a transfer.
func (n *Network) leavesOut(t *transfer) bool {
	return len(t.uses) >= fewestUsesToLeaveOut && !n.keepsAll && !n.plain && n.tolerance == exact
}

func (s *linkState) isIdle() bool {
	return s.loner == 0 && (s.inSolver == nil || s.inSolver.arriving == 0 && len(s.inSolver.crossings) == 0)
}

// putIn gives the solver a link that was left out.
func (n *Network) putIn(s *linkState) {
	f, l := n.byNumber[s.loner-1], n.solverLink(s)
	l.lastHop, f.hops = int32(len(f.hops)), append(f.hops, hop{link: l, share: s.rate, flow: f})
	s.loner, f.leftOut = 0, f.leftOut-1
	l.shares, l.arriving = s.rate*(f.weight()+float64(f.arriving)), f.arriving
	if f.group != nil {
		n.attach(&f.hops[len(f.hops)-1], f.group)
	}
}

// putInTightest makes sure that a new flow has a link in the solver which is as tight as any that is left out.
func (n *Network) putInTightest(f *flow) {
	var tightest *linkState
	for _, use := range f.uses {
		if s := use.state; s.loner != 0 && (tightest == nil || s.capacity/s.rate < tightest.capacity/tightest.rate) {
			tightest = s
		}
	}
	if tightest != nil && !slices.ContainsFunc(f.hops, func(h hop) bool { return h.link.capacity/h.share <= tightest.capacity/tightest.rate }) {
		n.putIn(tightest)
	}
}

// keepAll puts in every link, now and from now on, since capacities change or a bottleneck must be named.
func (n *Network) keepAll() {
	if n.keepsAll {
		return
	}
	n.keepsAll = true
	for _, f := range n.byNumber {
		for i := 0; f.leftOut > 0; i++ {
			if s := f.uses[i].state; s.loner != 0 {
				n.putIn(s)
				n.suspect(s.inSolver)
				n.scheduleRepair()
			}
		}
	}
}

// forget recycles a flow that has left its group.
func (n *Network) forget(f *flow) {
	for i := 0; f.leftOut > 0; i++ {
		if s := f.uses[i].state; s.loner != 0 {
			s.loner, f.leftOut = 0, f.leftOut-1
		}
	}
	f.parts = f.parts[:0]
	delete(n.byRoute, f.route)
	n.flows.Put(f)
}
