package aggregation

import (
	"hpcsim/machine"
	"hpcsim/machine/mpi"
	"hpcsim/sim"
)

// A ringPlace is where a node comes in ROMIO's order under GPFSMPIO_BRIDGERINGAGG. The bridges take turns,
// and each takes the nodes that it serves in rings from one hop outwards.
type ringPlace struct {
	turn int // the aggregators that its bridge has before it
	ring int // hops from that bridge
}

func placeInRings(w *mpi.World, node, bridge, turn int) ringPlace {
	return ringPlace{turn, w.Network().Topology().Hops(node, bridge)}
}

// order is lower for the node that is taken earlier.
func (p ringPlace) order() float64 { return float64(p.turn)*machine.MaxNodes + float64(p.ring) }

// bridgeRing is that order as an election: the winner is in the nearest ring of a bridge that has the fewest aggregators so far.
type bridgeRing struct{}

func (bridgeRing) Name() string { return "bridge-ring" }

// bridgeCounts are the aggregators that each bridge serves so far.
type bridgeCounts map[int]int

func (c bridgeCounts) WireSize() sim.Bytes { return intPair * sim.Bytes(len(c)) }

func (bridgeRing) Elect(e *Election) int {
	bridge, known := e.Bridge(e.Node())
	if !known {
		e.Comm.World().Network().Omit("the machine has no bridge nodes, so bridge-ring elects the first member on a node without an aggregator")
		return e.Lowest(0)
	}
	counts := Carried(e, func() bridgeCounts { return bridgeCounts{} })
	place := placeInRings(e.Comm.World(), e.Node(), bridge, counts[bridge])
	if place.ring == 0 { // ROMIO never takes the bridge itself, so it comes after every turn
		_, partitions := e.Partition()
		place.turn += partitions
	}
	winner := e.Lowest(place.order())
	if winner == e.Comm.Rank() {
		counts[bridge]++
	}
	return winner
}
