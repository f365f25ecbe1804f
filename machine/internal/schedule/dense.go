package schedule

import "cmp"

// A Density describes the phases of a plan whose messages number about the square of the ranks. They end the plan.
type Density struct {
	FirstPhase int
	// Window, in an exchange of every rank with every other, is how many messages a rank has under way. It is 0 in a ring.
	Window int
	// Swaps says that two ranks of such an exchange send to each other in the same step.
	Swaps bool
	Laps  []Lap // of a ring
}

// A Lap is steps in which each rank sends messages of one size to one neighbour.
type Lap struct {
	Phase, Step int // the first of them
	Steps       int
	Size        float64
}

// Density returns nil unless the method has such phases.
func (m Method) Density(c Call) *Density {
	others, whole, share := c.Ranks-1, float64(c.Size), float64(c.Size)/float64(c.Ranks)
	switch a := m.Algorithm; {
	case c.Ranks <= 2 || a == Bruck:
		return nil
	case c.Collective == Alltoall && a == Linear:
		return &Density{Window: others}
	case c.Collective == Alltoall && a == Scattered:
		return &Density{Window: min(cmp.Or(m.Batch, usualBatch), others)}
	case c.Collective == Alltoall, a == Pairwise:
		return &Density{Window: 1, Swaps: c.Collective == Alltoall && a == Pairwise && m.Variant != Shifting && Corners(c.Ranks) == c.Ranks}
	case a == NeighborExchange && c.Ranks%2 == 0:
		return &Density{Laps: []Lap{{0, 0, 1, whole}, {0, 1, c.Ranks / 4, 2 * whole}, {0, 2, (c.Ranks - 2) / 4, 2 * whole}}}
	case a == SegmentedRing:
		each := m.segments(c, c.Ranks)
		return &Density{Laps: []Lap{{0, 0, each * others, share / float64(each)}, {1, 0, others, share}}}
	case a == Ring && c.Collective == Allreduce:
		return &Density{Laps: []Lap{{0, 0, others, share}, {1, 0, others, share}}}
	case a == Ring && c.Collective == Bcast:
		return &Density{FirstPhase: 1, Laps: []Lap{{1, 0, others, share}}}
	case a == Ring || a == NeighborExchange:
		return &Density{Laps: []Lap{{0, 0, others, whole}}}
	}
	return nil
}
