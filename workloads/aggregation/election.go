package aggregation

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"hpcsim/machine"
	"hpcsim/machine/mpi"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/workloads/internal/script"
)

// A Strategy places an aggregator.
type Strategy interface {
	// Name is what a scenario calls it.
	Name() string
	// Elect runs on every member of a partition. All must return the same
	// winner, as a rank of e.Comm. Most strategies end with e.Lowest.
	Elect(e *Election) (winner int)
}

// An Election is one member's part in choosing the aggregator of a partition.
// The members are the ranks that have bytes in it.
type Election struct {
	// Comm holds the members, in the order of their ranks.
	Comm *mpi.Comm
	// Volume is the caller's bytes in the partition, over all rounds.
	Volume  sim.Bytes
	Variant Variant

	options   *Options
	plan      *plan
	file      *mpi.Comm
	direction storage.Direction
	partition int
	earlier   winners
	tiers     []int  // that may hold the buffers
	tier      int    // the caller's choice, should it win
	bidder    bidder // nil unless one is electing
	picksTier bool

	// The rest is what its collectives deliver.
	rankInFile, winnersTier int32
	ranks                   mpi.View[int32]
	volumes                 mpi.View[sim.Bytes]
	best                    mpi.Sized[bid]
	winner                  int
	volume, total           sim.Bytes // the caller's, whatever a strategy does to Volume, and on the winner that of all
}

// Node returns the caller's node.
func (e *Election) Node() int { return e.Comm.NodeOf(e.Comm.Rank()) }

// Topology returns the machine's topology.
func (e *Election) Topology() machine.Topology { return e.Comm.World().Network().Topology() }

// IODistance returns the hops from a node to its I/O node. It is 0 and false where there is no such thing.
func (e *Election) IODistance(node int) (hops int, known bool) {
	return e.Comm.World().Storage().Distance(node)
}

// Bridge returns the node through which a node reaches its I/O node. It is 0 and false where there is no such thing.
func (e *Election) Bridge(node int) (bridge int, known bool) {
	return e.Comm.World().Storage().Bridge(node)
}

// Tiers returns the memory tiers that may hold the buffers. A machine may list none.
func (e *Election) Tiers() (usable []machine.Tier) {
	for _, index := range e.tiers {
		usable = append(usable, e.Comm.World().Network().Spec().Tiers[index])
	}
	return usable
}

// UseTier puts the buffers in one of [Election.Tiers], by its index there, should the caller win. Otherwise they lie in the first.
func (e *Election) UseTier(index int) {
	if index < 0 || index >= len(e.tiers) {
		e.Comm.Abort(fmt.Errorf("the strategy %q chose the tier at index %d, and e.Tiers has %d", e.options.Strategy.Name(), index, len(e.tiers)))
	}
	e.tier = e.tiers[index]
}

// Excluded reports whether a node already has an aggregator of this file.
func (e *Election) Excluded(node int) bool { return e.earlier.onNode(node) > 0 }

// A Member is a candidate, as the others know it.
type Member struct {
	Node   int
	Volume sim.Bytes
}

// Members tells every member about all the others, by two allgathers. All get
// the same slice, which none may change. To keep the cost linear, do any work
// on it within [mpi.Shared].
func (e *Election) Members() []Member {
	gatheringMembers.Run(e)
	return e.gatheredMembers()
}

var gatheringMembers = script.Do(
	func(e *Election) { mpi.AllgatherInto(e.Comm, int32(e.Comm.WorldRank(e.Comm.Rank())), &e.ranks) },
	func(e *Election) { mpi.AllgatherInto(e.Comm, e.Volume, &e.volumes) },
)

func (e *Election) gatheredMembers() []Member {
	return mpi.Shared(e.Comm, func() []Member {
		members := make([]Member, e.ranks.Len())
		for i := range members {
			members[i] = Member{e.Comm.World().Job().NodeOf(int(e.ranks.At(i))), e.volumes.At(i)}
		}
		return members
	})
}

// handicap orders members before their scores do. It is 0 on a node without an aggregator.
func (e *Election) handicap(member int) int64 {
	onNode := int64(e.earlier.onNode(e.Comm.NodeOf(member)))
	if e.Variant == Original || onNode == 0 {
		return min(onNode, 1)
	}
	return onNode<<32 | int64(e.earlier.onRank(e.Comm.WorldRank(member)))
}

// Eligible returns the members that [Election.Lowest] prefers whatever their scores: those on nodes
// without an aggregator, if there are any. It looks at every member, so call it within [mpi.Shared].
func (e *Election) Eligible() (members []int) {
	least := int64(math.MaxInt64)
	for member := range e.Comm.Size() {
		if handicap := e.handicap(member); handicap < least {
			least, members = handicap, append(members[:0], member)
		} else if handicap == least {
			members = append(members, member)
		}
	}
	return members
}

type bid struct {
	handicap int64
	score    float64
	member   int
}

// The wire sizes of MPI's pairs for a minimum with location.
const (
	intPair    = 8
	doublePair = 12
)

var lowestBid = mpi.NewOp("minloc", true, func(a, b mpi.Sized[bid]) mpi.Sized[bid] {
	x, y := a.Value, b.Value
	if cmp.Or(cmp.Compare(x.handicap, y.handicap), cmp.Compare(x.score, y.score), cmp.Compare(x.member, y.member)) < 0 {
		return a
	}
	return b
})

// Lowest elects the member with the lowest score, by an allreduce. Ties go to
// the lowest rank, and members on excluded nodes come last.
func (e *Election) Lowest(score float64) (winner int) {
	return e.lowest(score, doublePair)
}

func (e *Election) lowest(score float64, wireSize sim.Bytes) int {
	e.placeBid(score, wireSize)
	return e.best.Value.member
}

// placeBid may end a step.
func (e *Election) placeBid(score float64, wireSize sim.Bytes) {
	if math.IsNaN(score) {
		e.Comm.Abort(fmt.Errorf("the strategy %q gave a score that is not a number; look for 0/0", e.options.Strategy.Name()))
	}
	mine := bid{e.handicap(e.Comm.Rank()), score, e.Comm.Rank()}
	if mine.handicap > 0 && e.Variant == Original {
		mine.score = math.MaxFloat64
	}
	mpi.AllreduceInto(e.Comm, mpi.Sized[bid]{Value: mine, Size: wireSize}, lowestBid, &e.best)
}

// A bidder is a Strategy that needs only a score from each member, and so no stack.
type bidder interface {
	needsMembers() bool
	// score must not block. It may call gatheredMembers if it needs them.
	score(e *Election) (score float64, wireSize sim.Bytes)
}

var bidding = script.Of(
	script.If(func(e *Election) bool { return e.bidder.needsMembers() }, gatheringMembers),
	script.Do(
		func(e *Election) { e.placeBid(e.bidder.score(e)) },
		func(e *Election) { e.winner = e.best.Value.member },
	),
)

// byBids is the Elect of a bidder, for a strategy that wraps it.
func (e *Election) byBids(b bidder) (winner int) {
	e.bidder = b
	bidding.Run(e)
	return e.winner
}

// winners is the outcome of a file's first count elections. It travels from each
// election to the next. The record behind it exists once and only grows.
type winners struct {
	*record
	count int
}

// A record lists the partitions that each node and each world rank has won.
type record struct {
	byNode, byRank map[int][]int
	carried        mpi.Sizer // nil unless the strategy has called Carried
}

func (w winners) WireSize() sim.Bytes {
	size := 4 * sim.Bytes(w.count)
	if w.carried != nil {
		size += w.carried.WireSize()
	}
	return size
}

func (w winners) among(partitions []int) int {
	count, _ := slices.BinarySearch(partitions, w.count)
	return count
}

func (w winners) onNode(node int) int { return w.among(w.byNode[node]) }
func (w winners) onRank(rank int) int { return w.among(w.byRank[rank]) }

func (w winners) with(rank, node int) winners {
	w.byNode[node], w.byRank[rank] = append(w.byNode[node], w.count), append(w.byRank[rank], w.count)
	return winners{w.record, w.count + 1}
}
