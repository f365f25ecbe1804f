package aggregation

import (
	"fmt"

	"hpcsim/machine/mpi"
	"hpcsim/sim"
)

// Strategies returns TAPIOCA's seven strategies, hpcsim's own `balanced`, and ROMIO's `bridge-ring`.
func Strategies() []Strategy {
	return []Strategy{shortestPath{}, longestPath{}, topologyAware{}, memoryAware{}, contentionAware{}, uniform{}, random{}, balanced{}, bridgeRing{}}
}

// shortestPath elects the member nearest to its I/O node.
type shortestPath struct{}

func (shortestPath) Name() string            { return "shortest-path" }
func (s shortestPath) Elect(e *Election) int { return e.byBids(s) }
func (shortestPath) needsMembers() bool      { return false }

func (shortestPath) score(e *Election) (float64, sim.Bytes) {
	hops, _ := e.IODistance(e.Node())
	return float64(hops), intPair
}

// longestPath elects the member furthest from its I/O node, as a deliberate bad case.
type longestPath struct{}

func (longestPath) Name() string            { return "longest-path" }
func (s longestPath) Elect(e *Election) int { return e.byBids(s) }
func (longestPath) needsMembers() bool      { return false }

func (longestPath) score(e *Election) (float64, sim.Bytes) {
	hops, _ := e.IODistance(e.Node())
	return -float64(hops), intPair
}

// topologyAware elects the member with the least cost of gathering the data and sending it on.
type topologyAware struct{}

func (topologyAware) Name() string            { return "topology-aware" }
func (s topologyAware) Elect(e *Election) int { return e.byBids(s) }
func (topologyAware) needsMembers() bool      { return true }

func (topologyAware) score(e *Election) (float64, sim.Bytes) {
	members := e.gatheredMembers()
	quotes := mpi.Shared(e.Comm, func() []quote { return newCostModel(e, members, false).quotes(e.Eligible()) })
	return quotes[e.Comm.Rank()].cost, doublePair
}

// memoryAware is topologyAware with the cheapest memory tier for the buffers.
type memoryAware struct{}

func (memoryAware) Name() string            { return "memory-aware" }
func (s memoryAware) Elect(e *Election) int { return e.byBids(s) }
func (memoryAware) needsMembers() bool      { return true }

func (memoryAware) score(e *Election) (float64, sim.Bytes) {
	members := e.gatheredMembers()
	mine := mpi.Shared(e.Comm, func() []quote { return newCostModel(e, members, true).quotes(e.Eligible()) })[e.Comm.Rank()]
	if e.picksTier = true; e.tiers != nil {
		e.tier = e.tiers[mine.tier]
	}
	return mine.cost, doublePair
}

// contentionAware elects the member whose slowest sender is least slowed by shared links.
type contentionAware struct{}

func (contentionAware) Name() string            { return "contention-aware" }
func (s contentionAware) Elect(e *Election) int { return e.byBids(s) }
func (contentionAware) needsMembers() bool      { return true }

func (contentionAware) score(e *Election) (float64, sim.Bytes) {
	members := e.gatheredMembers()
	return mpi.Shared(e.Comm, func() []float64 { return contentionCosts(e, members) })[e.Comm.Rank()], doublePair
}

// uniform elects the first member on a node without an aggregator, so that aggregators fill successive nodes.
type uniform struct{}

func (uniform) Name() string { return "uniform" }

func (uniform) Elect(e *Election) int {
	if e.Variant == Original {
		for probe := 0; probe < e.Comm.Size(); probe += e.Comm.World().Job().RanksPerNode() {
			if !e.Excluded(e.askNode(probe)) {
				return probe
			}
		}
	}
	// The published code would go on to a member that does not exist.
	return e.lowest(0, intPair)
}

// askNode has a member broadcast its node.
func (e *Election) askNode(member int) int { return int(mpi.Bcast(e.Comm, member, int32(e.Node()))) }

// random has the first member draw the winner.
type random struct{}

func (random) Name() string { return "random" }

func (random) Elect(e *Election) int {
	eligible := mpi.Shared(e.Comm, e.Eligible)
	// The published code draws among all members until it finds a free node, for ever if there is none.
	redraws := e.Variant == Original && e.handicap(eligible[0]) == 0
	draw := func() int { return 0 }
	if e.Comm.Rank() == 0 {
		stream := e.Comm.Stream(fmt.Sprint("election of partition ", e.partition))
		draw = func() int {
			if redraws {
				return stream.IntN(e.Comm.Size())
			}
			return eligible[stream.IntN(len(eligible))]
		}
	}
	for {
		drawn := int(mpi.Bcast(e.Comm, 0, int32(draw())))
		if excluded := e.Excluded(e.askNode(drawn)); !excluded || !redraws {
			return drawn
		}
	}
}
