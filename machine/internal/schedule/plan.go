package schedule

import (
	"maps"
	"slices"
)

// A Collective is a kind of collective operation.
type Collective string

// The collectives.
const (
	Barrier   Collective = "barrier"
	Bcast     Collective = "bcast"
	Reduce    Collective = "reduce"
	Allreduce Collective = "allreduce"
	Gather    Collective = "gather"
	Scatter   Collective = "scatter"
	Allgather Collective = "allgather"
	Alltoall  Collective = "alltoall"
	Scan      Collective = "scan"

	ReduceScatter Collective = "reduce-scatter"
)

// An Algorithm is a way to run a collective that treats all ranks alike.
type Algorithm string

// The algorithms.
const (
	Binomial          Algorithm = "binomial"
	Bruck             Algorithm = "bruck"
	Dissemination     Algorithm = "dissemination"
	Linear            Algorithm = "linear"
	Pairwise          Algorithm = "pairwise"
	Rabenseifner      Algorithm = "rabenseifner"
	RecursiveDoubling Algorithm = "recursive-doubling"
	Ring              Algorithm = "ring"
	ScatterAllgather  Algorithm = "scatter-allgather"

	Binary           Algorithm = "binary"
	Chain            Algorithm = "chain"
	KNomial          Algorithm = "k-nomial"
	NeighborExchange Algorithm = "neighbor-exchange"
	Pipeline         Algorithm = "pipeline"
	RecursiveHalving Algorithm = "recursive-halving"
	Scattered        Algorithm = "scattered"
	SegmentedRing    Algorithm = "segmented-ring"
	SplitBinary      Algorithm = "split-binary"

	// These two are made of others.
	NodeAware   Algorithm = "node-aware"
	ReduceBcast Algorithm = "reduce-bcast"
)

// An Action is what the messages of a phase carry, and what their receivers do with it.
type Action uint8

// The actions.
const (
	Signal       Action = iota // nothing
	PassWhole                  // the value, which replaces the receiver's
	CombineWhole               // the value, to be combined with the receiver's
	CombineHalf                // half of the part that the sender has left
	CombineRound               // the part that the sender combined last
	PassBlocks                 // the blocks of the span
	PassAllBlocks
	ForwardBlocks    // those of an alltoall whose index has the span's bit set
	CombineSegment   // one block, of which the sender may have several under way
	PassPart         // the span's blocks of what the sender has combined, which replace the receiver's
	PassResult       // a finished reduction
	PassResultBlocks // the span's blocks of a finished reduction
)

// Combines reports whether the receiver has arithmetic to do.
func (a Action) Combines() bool {
	return a == CombineWhole || a == CombineHalf || a == CombineRound || a == CombineSegment
}

// A Phase is one pattern of an algorithm, with what its messages carry.
type Phase struct {
	Steps  Pattern
	Action Action
}

// A Plan is what every rank of one collective call does.
type Plan struct {
	Algorithm Algorithm // that of the leaders, in a node-aware plan
	Phases    []Phase
	// Parts is into how many blocks a broadcast or a reduction cuts its value, or 0 if it stays whole.
	Parts int
	// ResultParts is the same for the broadcast that ends a [ReduceBcast], and 0 in any other plan.
	ResultParts int
	// OncePerPair says that no rank sends another two messages, so none can overtake one that looks the same.
	OncePerPair bool
	Messages    float64     // roughly
	layout      *NodeLayout // of a node-aware plan
}

// phasesOf has nil for an algorithm whose phases depend on its parameters.
var phasesOf = map[Collective]map[Algorithm][]Phase{
	Barrier: {
		Dissemination:     {{dissemination, Signal}},
		Binomial:          {{binomialIn, Signal}, {binomialOut, Signal}},
		RecursiveDoubling: {{foldIn, Signal}, {doubling, Signal}, {foldOut, Signal}},
		Linear:            {{linearIn, Signal}, {linearOut, Signal}},
	},
	Bcast: {
		Binary: nil, Chain: nil, KNomial: nil, Pipeline: nil, SplitBinary: nil,
		Binomial:         {{binomialOut, PassWhole}},
		Linear:           {{overlapped(linearOut), PassWhole}},
		ScatterAllgather: {{binomialOut, PassBlocks}, {dissemination, PassBlocks}},
		Ring:             {{binomialOut, PassBlocks}, {ring(0), PassBlocks}},
	},
	Reduce: {
		Binary: nil, Chain: nil, KNomial: nil, Pipeline: nil,
		Binomial:     {{binomialIn, CombineWhole}},
		Linear:       {{linearIn, CombineWhole}},
		Rabenseifner: {{foldIn, CombineWhole}, {halving, CombineHalf}, {unhalvingToZero, PassBlocks}, {toRoot, PassAllBlocks}},
	},
	Allreduce: {
		SegmentedRing:     nil,
		RecursiveDoubling: {{foldIn, CombineWhole}, {doubling, CombineWhole}, {foldOut, PassWhole}},
		Binomial:          {{binomialIn, CombineWhole}, {binomialOut, PassWhole}},
		Linear:            {{linearIn, CombineWhole}, {overlapped(linearOut), PassWhole}},
		Rabenseifner:      {{foldIn, CombineWhole}, {halving, CombineHalf}, {unhalving, PassBlocks}, {foldOut, PassAllBlocks}},
		Ring:              {{ring(0), CombineRound}, {ring(1), PassBlocks}},
	},
	Gather: {
		Binomial: {{binomialIn, PassBlocks}},
		Linear:   {{overlapped(linearIn), PassBlocks}},
	},
	Scatter: {
		Binomial: {{binomialOut, PassBlocks}},
		Linear:   {{overlapped(linearOut), PassBlocks}},
	},
	Allgather: {
		NeighborExchange:  {{neighborExchange, PassBlocks}},
		RecursiveDoubling: {{foldIn, PassBlocks}, {doubling, PassBlocks}, {foldOut, PassAllBlocks}},
		Bruck:             {{dissemination, PassBlocks}},
		Ring:              {{ring(0), PassBlocks}},
		Binomial:          {{binomialIn, PassBlocks}, {binomialOut, PassAllBlocks}},
	},
	Alltoall: {
		Scattered: nil,
		Pairwise:  {{pairwise, PassBlocks}},
		Ring:      {{shift, PassBlocks}},
		Linear:    {{overlapped(shift), PassBlocks}},
		Bruck:     {{bruckShift, ForwardBlocks}},
	},
	ReduceScatter: {
		RecursiveHalving: {{foldIn, CombineWhole}, {halvingShares, CombineHalf}, {foldOutShare, PassPart}},
		Pairwise:         {{shift, CombineRound}},
		Ring:             {{ring(-1), CombineRound}},
		Binomial:         {{binomialIn, CombineWhole}, {binomialOut, PassPart}},
	},
	Scan: {
		RecursiveDoubling: {{prefix, CombineWhole}},
		Linear:            {{chain, CombineWhole}},
	},
}

// Algorithms returns those that can run a collective, sorted by name.
func Algorithms(collective Collective) []Algorithm {
	return offered[collective]
}

var offered = func() map[Collective][]Algorithm {
	all := map[Collective][]Algorithm{Barrier: {NodeAware}, Bcast: {NodeAware}, Reduce: {NodeAware}, Allreduce: {NodeAware, ReduceBcast}, Allgather: {NodeAware}}
	for collective, phases := range phasesOf {
		all[collective] = slices.AppendSeq(all[collective], maps.Keys(phases))
		slices.Sort(all[collective])
	}
	return all
}()

// plainPlan returns that of an algorithm without parameters.
// Ordered says that a reduction's operator is not commutative.
func plainPlan(collective Collective, algorithm Algorithm, ranks int, ordered bool) Plan {
	phases := phasesOf[collective][algorithm]
	if collective == Reduce && ordered && len(phases) == 1 {
		// A tree from any other root would wrap round the last rank, and so combine out of order.
		phases = []Phase{{fromZero(phases[0].Steps), CombineWhole}, {toRoot, PassWhole}}
	}
	return Plan{Algorithm: algorithm, Phases: phases, Parts: parts(algorithm, ranks)}
}

func parts(algorithm Algorithm, ranks int) int {
	switch {
	case ranks == 1:
		return 0
	case algorithm == Ring || algorithm == ScatterAllgather:
		return ranks
	case algorithm == Rabenseifner:
		return Corners(ranks)
	}
	return 0
}
