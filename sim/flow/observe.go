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
				if s := &page[i]; s.carried > 0 && !yield(Link(number*pageSize+i), s.carried-s.pending(at)) {
					return
				}
			}
		}
	}
}

func (s *linkState) pending(at sim.Time) (bytes float64) {
	if s.until > at {
		return s.starting * s.rate * (s.until - at).Seconds()
	} else if s.inSolver == nil {
		return 0
	}
	for _, c := range s.inSolver.crossings {
		served := c.group.served + c.group.rate*(at-c.group.since).Seconds()
		for h := c.first; h != nil; h = h.next {
			for _, p := range h.flow.parts {
				bytes += h.share * max(h.flow.origin+p.Key-served, 0)
			}
		}
	}
	return bytes
}

// OnEnd has a function told of each flow that ends, with a test for its last bottleneck.
func (n *Network) OnEnd(observer func(done sim.Event, isBottleneck func(Link) bool)) {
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
