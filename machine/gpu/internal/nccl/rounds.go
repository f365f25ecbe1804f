package nccl

import (
	"fmt"
	"slices"
)

// Rounds say to whom each rank sends in each round of an alltoall. All ranks go the same number of nodes on, and of
// places within the node, so that each also receives from one.
type Rounds struct {
	nodes         [][]int32
	node, place   []int32 // of each rank
	across, round []int   // the offsets of nodes and of places
}

// NewRounds returns those of ranks that lie on some nodes. Unless all nodes have as many, each rank counts as a node.
func NewRounds(nodes [][]int32) *Rounds {
	all := slices.Concat(nodes...)
	if slices.ContainsFunc(nodes, func(node []int32) bool { return len(node) != len(nodes[0]) }) {
		nodes = slices.Collect(slices.Chunk(all, 1))
	}
	r := &Rounds{nodes: nodes, node: make([]int32, len(all)), place: make([]int32, len(all)), across: offsets(len(nodes)), round: offsets(len(nodes[0]))}
	for node, ranks := range nodes {
		for place, rank := range ranks {
			r.node[rank], r.place[rank] = int32(node), int32(place)
		}
	}
	return r
}

// offsets are 0, 1, 3, 6, 10 … modulo a power of two, which visits every number below it once.
func offsets(count int) (all []int) {
	modulus := 1 << (floorLog2(count-1) + 1)
	for i, offset := 0, 0; i < modulus; i++ {
		if offset = (offset + i) % modulus; offset < count {
			all = append(all, offset)
		}
	}
	return all
}

// Local returns how many rounds stay within a node. They come first, and round 0 is a rank's copy to itself.
func (r *Rounds) Local() int { return len(r.round) }

// Count returns the number of rounds.
func (r *Rounds) Count() int { return len(r.across) * len(r.round) }

// To returns the rank that a rank sends to in a round.
func (r *Rounds) To(rank, round int) int { return r.peer(rank, round, 1) }

// From returns the rank that it receives from.
func (r *Rounds) From(rank, round int) int { return r.peer(rank, round, -1) }

func (r *Rounds) peer(rank, round, way int) int {
	nodes, places := len(r.nodes), len(r.round)
	return int(r.nodes[(int(r.node[rank])+way*r.across[round/places]+nodes)%nodes][(int(r.place[rank])+way*r.round[round%places]+places)%places])
}

// Sample returns rounds that go to only some of the other nodes, spread evenly over the order.
func (r *Rounds) Sample(others int) *Rounds {
	sample := *r
	sample.across = []int{0}
	for i := range others {
		sample.across = append(sample.across, r.across[1+(2*i+1)*(len(r.across)-1)/(2*others)])
	}
	return &sample
}

// CheckSum compares the sum of the tokens that a rank has received with that of all the others' for it, or in a sample with that of those that it expects.
func (r *Rounds) CheckSum(rank int, sum uint64) error {
	for i := range r.Count() {
		from := i
		if r.Count() < len(r.node) {
			from = r.From(rank, i)
		}
		if from != rank {
			sum -= Token(from, rank)
		}
	}
	if sum != 0 {
		return fmt.Errorf("%w: rank %d did not get one block from every other", ErrWrongAnswer, rank)
	}
	return nil
}

// CheckSome takes a few ranks through all the rounds, without time.
func (r *Rounds) CheckSome() error {
	for _, rank := range []int{0, len(r.node) / 2, len(r.node) - 1} {
		var sum uint64
		for round := 1; round < r.Count(); round++ {
			from := r.From(rank, round)
			sum += Token(from, r.To(from, round))
		}
		if err := r.CheckSum(rank, sum); err != nil {
			return err
		}
	}
	return nil
}
