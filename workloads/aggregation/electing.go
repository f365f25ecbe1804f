package aggregation

import (
	"fmt"

	"hpcsim/machine"
	"hpcsim/machine/mpi"
	"hpcsim/sim"
	"hpcsim/workloads/internal/script"
)

func (f *File) holdSplitElections() {
	for partition := range f.plan.partitions {
		if _, isMember := f.membershipIn(partition); isMember {
			f.openElection(f.comm.Split(0, 0))
			electing.Run(f)
		} else {
			f.comm.Split(mpi.Undefined, 0)
		}
	}
}

// openElection begins that of the caller's next partition.
func (f *File) openElection(members *mpi.Comm) {
	m := &f.memberships[f.elections]
	f.election = &Election{Comm: members, Volume: m.volume, volume: m.volume, Variant: f.options.Variant, options: f.options, plan: f.plan, file: f.comm, direction: f.direction, partition: m.partition, tiers: f.plan.tiers}
	f.election.bidder, _ = f.options.Strategy.(bidder)
}

// electing takes the caller through the election that it has opened.
var electing = script.Of(
	hearingOfWinners,
	script.On(func(f *File) *Election { return f.election }, script.Of(choosing, announcing)),
	script.Do((*File).closeElection),
)

// hearingOfWinners waits for the earlier winners, which node exclusion needs.
// The last of them sends them to this partition's first member.
var hearingOfWinners = script.Do(
	func(f *File) {
		e := f.election
		if f.plan.tierError != nil {
			e.Comm.Abort(f.plan.tierError)
		} else if e.tiers != nil {
			e.tier = e.tiers[0]
		}
		if e.partition == 0 {
			e.earlier.record = mpi.Shared(e.Comm, func() *record { return &record{byNode: map[int][]int{}, byRank: map[int][]int{}} })
		} else if e.Comm.Rank() == 0 {
			f.comm.WithStack(func() { e.earlier, _ = mpi.Recv[winners](f.comm, mpi.AnySource, e.partition) })
		}
	},
	func(f *File) {
		if e := f.election; e.partition > 0 {
			mpi.BcastInto(e.Comm.Using(e.Comm.TreeAlgorithm()), 0, &e.earlier)
		}
	},
)

// choosing runs the strategy. One that is not a bidder may block as it likes, on a borrowed stack.
// Partitions elect one after another, so only the members of one need those at a time.
var choosing = script.Either(func(e *Election) bool { return e.bidder != nil },
	bidding,
	script.Do(func(e *Election) { e.Comm.WithStack(func() { e.winner = e.options.Strategy.Elect(e) }) }),
)

var sumOfBytes = mpi.Sum[sim.Bytes]()

// announcing tells the winner its partition's volume, and the members where to put it.
var announcing = script.Do(
	(*Election).checkWinner,
	func(e *Election) { mpi.ReduceInto(e.Comm, e.winner, e.volume, sumOfBytes, &e.total) },
	func(e *Election) {
		e.rankInFile = int32(e.file.Rank())
		mpi.BcastInto(e.Comm, e.winner, &e.rankInFile)
	},
	func(e *Election) {
		if e.winnersTier = int32(e.tier); e.picksTier {
			mpi.BcastInto(e.Comm, e.winner, &e.winnersTier)
		}
	},
)

func (e *Election) checkWinner() {
	if name := e.options.Strategy.Name; e.winner < 0 || e.winner >= e.Comm.Size() {
		e.Comm.Abort(fmt.Errorf("the strategy %q elected %d; Elect must return a rank of e.Comm, here from 0 to %d", name(), e.winner, e.Comm.Size()-1))
	} else if first := mpi.Shared(e.Comm, func() int { return e.winner }); e.winner != first {
		e.Comm.Abort(fmt.Errorf("the strategy %q elected %d on one member and %d on another; all must return the same winner, as e.Lowest does", name(), first, e.winner))
	}
}

func (f *File) closeElection() {
	e, m := f.election, &f.memberships[f.elections]
	f.election, f.elections = nil, f.elections+1
	m.aggregator, m.base = int(e.rankInFile), sim.Bytes(e.earlier.onRank(e.Comm.WorldRank(e.winner)))*f.plan.bufferSize
	if e.winner == e.Comm.Rank() {
		f.becomeAggregator(e, m, e.total)
	}
}

func (f *File) becomeAggregator(e *Election, m *membership, total sim.Bytes) {
	for round := range f.plan.rounds {
		_, extents := f.plan.block(m.partition, round)
		for _, extent := range extents {
			total -= extent.Size
		}
	}
	if total != 0 {
		f.comm.Abort(fmt.Errorf("the volumes of partition %d differ from its blocks by %d bytes", m.partition, total))
	}
	duty := Duty{Partition: m.partition, SharesNode: e.Excluded(e.Node()), base: m.base}
	if e.tiers != nil {
		duty.Tier, duty.buffer = f.comm.World().Network().Spec().Tiers[e.tier].Name, machine.InTier(e.tier)
	}
	if f.aggregator == nil {
		f.aggregator = new(aggregatorState)
	}
	f.aggregator.duties = append(f.aggregator.duties, duty)
	if next := m.partition + 1; next < f.plan.partitions {
		all := e.earlier.with(f.comm.WorldRank(f.comm.Rank()), e.Node())
		f.aggregator.requests = append(f.aggregator.requests, mpi.Isend(f.comm, f.plan.members[next].Rank(0), next, all))
	}
}
