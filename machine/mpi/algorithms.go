package mpi

import (
	"maps"
	"slices"

	"hpcsim/sim"
)

// A Collective is a kind of collective operation. The v forms count as their plain ones.
type Collective string

// The collectives.
const (
	OpBarrier   Collective = "barrier"
	OpBcast     Collective = "bcast"
	OpReduce    Collective = "reduce"
	OpAllreduce Collective = "allreduce"
	OpGather    Collective = "gather"
	OpScatter   Collective = "scatter"
	OpAllgather Collective = "allgather"
	OpAlltoall  Collective = "alltoall"
	OpScan      Collective = "scan"
)

// An Algorithm is a way to run a collective. Each is right for any number of ranks.
type Algorithm string

// The algorithms. [Collective.Algorithms] says which suit a collective.
const (
	Auto              Algorithm = "auto"
	Binomial          Algorithm = "binomial"
	Bruck             Algorithm = "bruck"
	Dissemination     Algorithm = "dissemination"
	Hardware          Algorithm = "hardware"
	Linear            Algorithm = "linear"
	NodeAware         Algorithm = "node-aware"
	Pairwise          Algorithm = "pairwise"
	Rabenseifner      Algorithm = "rabenseifner"
	RecursiveDoubling Algorithm = "recursive-doubling"
	Ring              Algorithm = "ring"
	ScatterAllgather  Algorithm = "scatter-allgather"
)

// An action is what the messages of a phase carry, and what their receivers do with it.
type action uint8

const (
	signal       action = iota // nothing
	passWhole                  // the value, which replaces the receiver's
	combineWhole               // the value, to be combined with the receiver's
	combineHalf                // half of the part that the sender has left
	combineRound               // the part that the sender combined last
	passBlocks                 // the blocks of the span
	passAllBlocks
	forwardBlocks // those of an alltoall whose index has the span's bit set
)

// A phase is one schedule of an algorithm.
type phase struct {
	steps  schedule
	action action
}

// plans lists the phases of every algorithm. The hardware has none, and node-aware ones depend on the communicator.
var plans = map[Collective]map[Algorithm][]phase{
	OpBarrier: {
		Dissemination:     {{dissemination, signal}},
		Binomial:          {{binomialIn, signal}, {binomialOut, signal}},
		RecursiveDoubling: {{foldIn, signal}, {doubling, signal}, {foldOut, signal}},
		Linear:            {{linearIn, signal}, {linearOut, signal}},
		Hardware:          nil,
		NodeAware:         nil,
	},
	OpBcast: {
		Binomial:         {{binomialOut, passWhole}},
		Linear:           {{overlapped(linearOut), passWhole}},
		ScatterAllgather: {{binomialOut, passBlocks}, {dissemination, passBlocks}},
		Ring:             {{binomialOut, passBlocks}, {ring(0), passBlocks}},
		Hardware:         nil,
		NodeAware:        nil,
	},
	OpReduce: {
		Binomial:     {{binomialIn, combineWhole}},
		Linear:       {{linearIn, combineWhole}},
		Rabenseifner: {{foldIn, combineWhole}, {halving, combineHalf}, {unhalvingToZero, passBlocks}, {toRoot, passAllBlocks}},
		Hardware:     nil,
		NodeAware:    nil,
	},
	OpAllreduce: {
		RecursiveDoubling: {{foldIn, combineWhole}, {doubling, combineWhole}, {foldOut, passWhole}},
		Binomial:          {{binomialIn, combineWhole}, {binomialOut, passWhole}},
		Linear:            {{linearIn, combineWhole}, {overlapped(linearOut), passWhole}},
		Rabenseifner:      {{foldIn, combineWhole}, {halving, combineHalf}, {unhalving, passBlocks}, {foldOut, passAllBlocks}},
		Ring:              {{ring(0), combineRound}, {ring(1), passBlocks}},
		Hardware:          nil,
		NodeAware:         nil,
	},
	OpGather: {
		Binomial: {{binomialIn, passBlocks}},
		Linear:   {{overlapped(linearIn), passBlocks}},
	},
	OpScatter: {
		Binomial: {{binomialOut, passBlocks}},
		Linear:   {{overlapped(linearOut), passBlocks}},
	},
	OpAllgather: {
		RecursiveDoubling: {{foldIn, passBlocks}, {doubling, passBlocks}, {foldOut, passAllBlocks}},
		Bruck:             {{dissemination, passBlocks}},
		Ring:              {{ring(0), passBlocks}},
		Binomial:          {{binomialIn, passBlocks}, {binomialOut, passAllBlocks}},
	},
	OpAlltoall: {
		Pairwise: {{pairwise, passBlocks}},
		Ring:     {{shift, passBlocks}},
		Linear:   {{overlapped(shift), passBlocks}},
		Bruck:    {{bruckShift, forwardBlocks}},
	},
	OpScan: {
		RecursiveDoubling: {{prefix, combineWhole}},
		Linear:            {{chain, combineWhole}},
	},
}

// A core is the algorithm at the heart of a call, and how many ranks run it: all, or one of each node.
type core struct {
	algorithm Algorithm
	ranks     int
}

// blocks returns into how many parts a broadcast or a reduction cuts its value, or 0 if it stays whole.
func (c core) blocks() int {
	switch {
	case c.ranks == 1:
		return 0
	case c.algorithm == Ring || c.algorithm == ScatterAllgather:
		return c.ranks
	case c.algorithm == Rabenseifner:
		return position{size: c.ranks}.cube().corners
	}
	return 0
}

// Algorithms returns the algorithms that can run the collective, sorted by name.
func (c Collective) Algorithms() []Algorithm { return slices.Sorted(maps.Keys(plans[c])) }

// Using returns a handle on the same communicator whose collectives run the given algorithm.
func (c *Comm) Using(algorithm Algorithm) *Comm {
	if algorithm == Auto {
		algorithm = ""
	}
	if algorithm == c.preferred {
		return c
	}
	return &Comm{c.member, algorithm}
}

func (c *Comm) automatic() *Comm { return c.Using(Auto) }

// A need is what the automatic choice goes by.
type need struct {
	size       sim.Bytes // a rank's value, or a pair's in an alltoall
	uneven     bool      // a v form, whose sizes no rank knows
	inHardware bool      // the operator, if any, is one that the network has
	ordered    bool      // the operator is not commutative
	elements   int       // into which a value can be cut
}

// The thresholds follow MPICH's, except that a ring needs a large block for
// each rank, since its messages grow with the square of their number.
const (
	longBcast     = 12 * sim.KiB
	longReduction = 2 * sim.KiB
	shortAlltoall = 256
	ringBlock     = 64 * sim.KiB
	fewRanks      = 8
)

func (g *communicator) choose(collective Collective, n need) Algorithm {
	if _, offered := plans[collective][Hardware]; offered && n.inHardware && g.hardwareTree().exists {
		return Hardware
	}
	if _, offered := plans[collective][NodeAware]; offered && n.size < g.world.config.NodeAwareBelow && !n.ordered && g.seating().hasTwoLevels() {
		return NodeAware
	}
	return g.world.config.chooseFlat(collective, n, g.size)
}

// chooseFlat picks among the algorithms that treat all ranks alike.
func (c *Config) chooseFlat(collective Collective, n need, ranks int) Algorithm {
	corners := position{size: ranks}.cube().corners
	largeShares := ranks > 2 && n.size/sim.Bytes(ranks) >= ringBlock
	worthHalving := n.size > longReduction && n.elements >= corners && n.size >= 8*sim.Bytes(corners)
	switch collective {
	case OpBarrier:
		return Dissemination
	case OpBcast:
		if ranks >= fewRanks && largeShares {
			return Ring
		} else if ranks >= fewRanks && n.size >= longBcast {
			return ScatterAllgather
		}
	case OpReduce:
		if worthHalving {
			return Rabenseifner
		}
	case OpAllreduce:
		if worthHalving && largeShares && !n.ordered {
			return Ring
		} else if worthHalving {
			return Rabenseifner
		}
		return RecursiveDoubling
	case OpGather, OpScatter:
		if n.uneven {
			return Linear
		}
	case OpAllgather:
		if !n.uneven && n.size >= ringBlock {
			return Ring
		} else if corners == ranks {
			return RecursiveDoubling
		}
		return Bruck
	case OpAlltoall:
		if !n.uneven && n.size <= shortAlltoall && ranks >= fewRanks && !c.DirectAlltoall {
			return Bruck
		}
		return Pairwise
	case OpScan:
		return RecursiveDoubling
	}
	return Binomial
}
