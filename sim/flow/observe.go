package flow

import (
	"iter"

	"hpcsim/sim"
)

// Moving reports whether any flow is moving bytes.
func (n *Network) Moving() bool { return n.active.Running() }

// Moved yields the bytes that have crossed each used link by some time, which lies between the
// last instant and the next.
func (n *Network) Moved(at sim.Time) iter.Seq2[Link, float64] {
	return func(yield func(Link, float64) bool) {
		for number, page := range n.pages {
			for i := 0; page != nil && i < pageSize; i++ {
				if s := &page[i]; s.carried > 0 && !yield(Link(number*pageSize+i), s.carried-n.pending(s, at)) {
					return
				}
			}
		}
	}
}

func (n *Network) pending(s *linkState, at sim.Time) (bytes float64) {
	switch {
	case s.until > at:
		return s.starting * s.rate * (s.until - at).Seconds()
	case s.loner != 0:
		return s.rate * n.byNumber[s.loner-1].left(at)
	case s.inSolver == nil:
		return 0
	}
	for _, c := range s.inSolver.crossings {
		for h := c.first; h != nil; h = h.next {
			bytes += h.share * h.flow.left(at)
		}
	}
	return bytes
}

func (f *flow) left(at sim.Time) (bytes float64) {
	g := f.group
	served := g.served + g.rate*(at-g.since).Seconds()
	for _, p := range f.parts {
		bytes += max(f.origin+p.Key-served, 0)
	}
	return bytes
}

// OnEnd has a function told of each flow that ends, with a test for its last bottleneck.
func (n *Network) OnEnd(observer func(done sim.Event, isBottleneck func(Link) bool)) {
	n.keepAll()
	n.onEnd = observer
}

func (n *Network) reportEnd(f *flow) {
	n.onEnd(f.parts[0].Item.done, func(id Link) bool { return n.state(id).inSolver == f.group.link })
}

func (n *Network) reportEndInCohort(t *transfer) {
	n.onEnd(t.done, func(id Link) bool {
		s := n.state(id)
		return s.capacity/s.starting == t.rate
	})
}
