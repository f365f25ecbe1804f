package schedule

import (
	"cmp"
	"math/bits"
	"slices"
)

// A Method is an algorithm with its parameters. Those that are zero have their usual values.
type Method struct {
	Algorithm Algorithm
	Variant   Variant
	Segment   int64 // bytes in one message of a pipeline; 0 for the whole value
	Radix     int   // of a k-nomial tree, or the number of chains
	Batch     int   // of a scattered alltoall
}

// A Variant is a library's own form of an algorithm.
type Variant string

// The variants.
const (
	Interleaved Variant = "interleaved" // a binomial tree that fills the lowest ranks first
	Doubling    Variant = "doubling"    // a scatter-allgather that collects by recursive doubling
	Shifting    Variant = "shifting"    // a pairwise alltoall that shifts even with a power of two
	Invited     Variant = "invited"     // a linear gather whose root asks for one block at a time
)

const (
	usualRadix   = 4
	usualBatch   = 32
	mostSegments = 1 << 22
)

// A Call is what a plan depends on, apart from its method.
type Call struct {
	Collective Collective
	Ranks      int
	Size       int64 // of a rank's value, or a pair's in an alltoall
	Elements   int   // into which a reduction's value can be cut
	Ordered    bool  // a reduction's operator is not commutative
}

// Variant returns the one other form that an algorithm has, or "".
func (a Algorithm) Variant(c Collective) Variant {
	switch {
	case a == Binomial && (c == Bcast || c == Reduce):
		return Interleaved
	case a == ScatterAllgather:
		return Doubling
	case a == Pairwise && c == Alltoall:
		return Shifting
	case a == Linear && c == Gather:
		return Invited
	}
	return ""
}

var treeAlgorithms = []Algorithm{Binary, Binomial, Chain, KNomial, Pipeline}

// TakesSegment reports whether the algorithm can be pipelined.
func (a Algorithm) TakesSegment(c Collective) bool {
	return (c == Bcast || c == Reduce) && slices.Contains(treeAlgorithms, a) || a == SplitBinary || a == SegmentedRing
}

// KeepsOrder reports whether the algorithm can run an operator that is not commutative.
func (a Algorithm) KeepsOrder() bool {
	return !slices.Contains([]Algorithm{Ring, SegmentedRing, NodeAware, Binary, Chain, KNomial, Pipeline, Pairwise, RecursiveHalving}, a)
}

// Cuts reports whether the algorithm needs a reduction's value to be a vector.
func (a Algorithm) Cuts() bool { return a == Ring || a == SegmentedRing || a == Rabenseifner }

// segments returns into how many a method cuts each of some equal shares of the value.
func (m Method) segments(c Call, shares int) int {
	if m.Segment == 0 || c.Ordered || !m.Algorithm.TakesSegment(c.Collective) {
		return 1
	}
	count := min((c.Size/int64(shares)+m.Segment-1)/m.Segment, int64(mostSegments/shares))
	if c.Collective != Bcast {
		count = min(count, int64(c.Elements/shares))
	}
	return int(max(count, 1))
}

func (m Method) tree(c Collective) tree {
	radix := cmp.Or(m.Radix, usualRadix)
	switch {
	case m.Algorithm == Binary:
		return binaryTree
	case m.Algorithm == Chain:
		return chains(radix)
	case m.Algorithm == Pipeline:
		return chains(1)
	case m.Variant == Interleaved:
		return interleavedBinomial
	case m.Algorithm == Binomial:
		radix = 2
	}
	if c == Bcast {
		return kNomial(radix).reversed()
	}
	return kNomial(radix)
}

// Plan returns what the ranks do. The collective must offer the algorithm, which must have one stage.
func (m Method) Plan(c Call) Plan {
	plan := plainPlan(c.Collective, m.Algorithm, c.Ranks, c.Ordered)
	plan.Messages = m.messages(c)
	segments := m.segments(c, 1)
	switch {
	case c.Ranks == 1:
		plan.Phases = []Phase{}
	case m.Algorithm == SplitBinary:
		half := m.segments(c, 2)
		plan.Phases, plan.Parts = splitBinary(half), 2*half
	case m.Algorithm == SegmentedRing:
		each := m.segments(c, c.Ranks)
		plan.Phases, plan.Parts = segmentedRing(each), c.Ranks*each
	case m.Algorithm == Scattered:
		plan.Phases = []Phase{{scattered(cmp.Or(m.Batch, usualBatch)), PassBlocks}}
	case m.Variant == Doubling:
		plan.Phases = []Phase{{binomialOut, PassBlocks}, {doublingFromRoot, PassBlocks}}
	case m.Variant == Shifting:
		plan.Phases = phasesOf[Alltoall][Ring]
	case m.Variant == Invited:
		plan.Phases = []Phase{{invitedIn, PassBlocks}}
	case c.Ordered, plan.Phases != nil && m.Variant == "" && segments == 1:
		plan.OncePerPair = slices.Contains([]Algorithm{RecursiveDoubling, Binomial, Dissemination, Bruck, Pairwise}, m.Algorithm)
	case c.Collective == Bcast && segments == 1:
		plan.Phases = []Phase{{m.tree(Bcast).down(1, fromFirstBlock), PassWhole}}
	case c.Collective == Bcast:
		plan.Phases, plan.Parts = []Phase{{m.tree(Bcast).down(segments, fromFirstBlock), PassBlocks}}, segments
	case segments == 1:
		plan.Phases = []Phase{{m.tree(Reduce).up(1), CombineWhole}}
	default:
		plan.Phases, plan.Parts = []Phase{{m.tree(Reduce).up(segments), CombineSegment}}, segments
	}
	return plan
}

// ThenBcast turns the plan of a reduce to rank 0 into that of an allreduce.
func (p Plan) ThenBcast(bcast Plan) Plan {
	p.Algorithm, p.ResultParts, p.Messages, p.Phases = ReduceBcast, max(bcast.Parts, 1), p.Messages+bcast.Messages, slices.Clone(p.Phases)
	p.OncePerPair = false
	for _, phase := range bcast.Phases {
		action := PassResult
		if phase.Action == PassBlocks {
			action = PassResultBlocks
		}
		p.Phases = append(p.Phases, Phase{phase.Steps, action})
	}
	return p
}

// messages counts those of a call to within a few for each rank, without walking through its steps.
func (m Method) messages(c Call) float64 {
	ranks, others, rounds := float64(c.Ranks), float64(c.Ranks-1), float64(bits.Len(uint(c.Ranks-1)))
	passes := 1.0
	if c.Collective == Allreduce || c.Collective == Barrier || (c.Collective == Allgather || c.Collective == ReduceScatter) && m.Algorithm == Binomial || m.Variant == Invited {
		passes = 2
	}
	switch a := m.Algorithm; {
	case a == SegmentedRing:
		return ranks * others * float64(m.segments(c, c.Ranks)+1)
	case a == SplitBinary:
		return others * float64(m.segments(c, 2)+1)
	case a == NeighborExchange && c.Ranks%2 == 0:
		return ranks * ranks / 2
	case a == Ring || a == NeighborExchange || a == Pairwise || c.Collective == Alltoall && a != Bruck:
		return passes * ranks * others
	case a == Rabenseifner:
		return passes * ranks * rounds
	case a == Linear || slices.Contains(treeAlgorithms, a):
		return passes * others * float64(m.segments(c, 1))
	}
	return ranks * rounds
}

// AtOnce bounds the messages that are under way, or wait for their receivers, at one time.
func (m Method) AtOnce(c Call) float64 {
	ranks, segments := float64(c.Ranks), float64(m.segments(c, 1))
	switch {
	case c.Collective == Alltoall && m.Algorithm == Linear:
		return ranks * ranks
	case m.Algorithm == Scattered:
		return ranks * min(ranks, float64(cmp.Or(m.Batch, usualBatch)))
	case c.Collective == Reduce && m.Algorithm != Pipeline && m.Algorithm != Chain:
		return max(ranks, ranks/2*segments) // nothing holds back the leaves of a tree
	case m.Algorithm == SegmentedRing:
		return ranks
	}
	return ranks + segments - 1
}
