package flow

import (
	"math"

	"hpcsim/internal/base/prefetch"
	"hpcsim/sim"
)

// A cohort is transfers that started at one instant on idle links, such that any two
// which share a link get the same rate and end together. No rate can then change, so
// each just waits for its end. Most steps of a collective are like this.
type cohort struct {
	start   sim.Time
	members []*transfer // those that have ended may be in use elsewhere
	running int
}

// placeStarting makes a cohort of the transfers of this instant, or else gives them to the solver
// with the cohorts that they meet.
func (n *Network) placeStarting() {
	if len(n.starting) == 0 {
		return
	}
	c := n.cohorts.Get()
	c.start, c.running = n.engine.Now(), len(n.starting)
	c.members, n.starting = n.starting, c.members[:0]
	n.round++
	if !n.plain && n.claimLinks(c) {
		for _, t := range c.members {
			t.cohort = c
			n.engine.At(c.endOf(t), (*ending)(t))
		}
		return
	}
	for i, t := range c.members {
		warmMembers(c.members, i)
		for _, use := range t.uses {
			if s := use.state; s.until > c.start && s.cohort != c {
				n.disband(s.cohort)
			} else {
				s.until = 0
			}
		}
		n.handOver(t, t.size)
		n.transfers.Put(t)
	}
	n.cohorts.Put(c)
}

func (c *cohort) endOf(t *transfer) sim.Time {
	return c.start.Add(sim.Rate(t.rate).TimeForFraction(t.size))
}

// claimLinks marks the links of a cohort, and reports whether it is one.
func (n *Network) claimLinks(c *cohort) bool {
	for i, t := range c.members {
		warmMembers(c.members, i)
		t.rate = math.Inf(1)
		for _, use := range t.uses {
			t.rate = min(t.rate, use.state.capacity/use.state.starting)
		}
		end := c.endOf(t)
		if end == c.start || end >= lastMoment {
			return false
		}
		for _, use := range t.uses {
			switch s := use.state; {
			case s.until > c.start:
				if s.cohort != c || s.until != end || s.rate != t.rate {
					return false
				}
			case s.loner != 0 || s.inSolver != nil && len(s.inSolver.crossings) > 0:
				return false
			default:
				s.cohort, s.rate, s.until = c, t.rate, end
			}
		}
	}
	return true
}

func warmMembers(members []*transfer, current int) {
	const step = 4
	if current+2*step < len(members) {
		prefetch.Object(members[current+2*step])
		members[current+step].Warm()
	}
}

// disband gives the solver what is left of a cohort. Its transfers stay in the queue, and do nothing when they come up.
func (n *Network) disband(c *cohort) {
	elapsed := (n.engine.Now() - c.start).Seconds()
	for _, t := range c.members {
		if t.cohort == c {
			t.cohort = nil
			for _, use := range t.uses {
				use.state.until = 0
			}
			n.handOver(t, t.size-t.rate*elapsed)
		}
	}
	n.cohorts.Put(c)
}

// ending is a transfer as the event of its end in a cohort.
type ending transfer

func (t *ending) Fire() {
	n := t.network
	if c := t.cohort; c != nil {
		t.cohort = nil
		if n.onEnd != nil {
			n.reportEndInCohort((*transfer)(t))
		}
		n.active.Stop(n.engine.Now())
		n.engine.After(0, t.done)
		if c.running--; c.running == 0 {
			n.cohorts.Put(c)
		}
	}
	n.transfers.Put((*transfer)(t))
}
