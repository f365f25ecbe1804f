package schedule

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type transfer struct {
	from, to int
	action   Action
	span     Span
}

// play runs a plan without time or buffers, as if every message needed a handshake. Send is called
// as a rank begins a step, and returns what happens once the receiver has begun its own.
func play(t *testing.T, plan Plan, size, root int, send func(transfer) (deliver func())) {
	type state struct{ phase, step, pending int }
	type pair struct{ from, to int }
	ranks, sent, wanted := make([]state, size), map[pair][]func(){}, map[pair]int{}
	for moved := true; moved; {
		moved = false
		for rank := range ranks {
			r := &ranks[rank]
			for more := r.pending == 0 && r.phase < len(plan.Phases); more; moved = true {
				phase := plan.Phases[r.phase]
				step, ok := phase.Steps(Position{rank, size, root}, r.step)
				if r.step++; !ok {
					r.phase, r.step, step = r.phase+1, 0, idle
				}
				if p := (pair{rank, step.To}); p.to != Nobody {
					sent[p] = append(sent[p], send(transfer{rank, p.to, phase.Action, step.Span}))
					r.pending++
				}
				if step.From != Nobody {
					wanted[pair{step.From, rank}]++
					r.pending++
				}
				more = step.Overlaps
			}
		}
		for p := range wanted {
			for ; wanted[p] > 0 && len(sent[p]) > 0; wanted[p]-- {
				sent[p][0]()
				sent[p], moved = sent[p][1:], true
				ranks[p.from].pending--
				ranks[p.to].pending--
			}
		}
	}
	require.Equal(t, slices.Repeat([]state{{phase: len(plan.Phases)}}, size), ranks, "every rank must finish")
}

// A value says, for each block that a rank has, whose inputs it is made of and in which order.
type value map[int][]int

// flow plays a plan on values of some blocks, and returns those that the ranks end with.
func flow(t *testing.T, plan Plan, size, root, blocks int, starts func(rank, block int) bool) []value {
	values := make([]value, size)
	for rank := range values {
		values[rank] = value{}
		for block := range blocks {
			if starts(rank, block) {
				values[rank][block] = []int{rank}
			}
		}
	}
	play(t, plan, size, root, func(m transfer) func() {
		if m.action != PassBlocks && m.action != CombineHalf && m.action != CombineRound {
			m.span = Blocks(0, blocks)
		}
		carried := value{}
		for i := range int(m.span.Count) {
			block := (int(m.span.First) + i) % blocks
			carried[block] = values[m.from][block]
			require.NotNil(t, carried[block], "rank %d sends block %d before it has it", m.from, block)
		}
		return func() {
			for block, theirs := range carried {
				switch mine := values[m.to][block]; {
				case m.action == Signal:
					carried[block] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(mine, theirs))))
				case m.action.Combines() && m.from < m.to:
					carried[block] = slices.Concat(theirs, mine)
				case m.action.Combines():
					carried[block] = slices.Concat(mine, theirs)
				}
			}
			maps.Copy(values[m.to], carried)
		}
	})
	return values
}

func upTo(count int) (ranks []int) {
	for rank := range count {
		ranks = append(ranks, rank)
	}
	return ranks
}

// checkPlan holds a plan to the definition of its collective.
func checkPlan(t *testing.T, collective Collective, plan Plan, size, root int, ordered bool) {
	blocks, starts := max(plan.Parts, 1), func(int, int) bool { return true }
	switch collective {
	case Bcast:
		starts = func(rank, _ int) bool { return rank == root }
	case Scatter:
		blocks, starts = size, func(rank, _ int) bool { return rank == root }
	case Gather, Allgather:
		blocks, starts = size, func(rank, block int) bool { return rank == block }
	}
	for rank, result := range flow(t, plan, size, root, blocks, starts) {
		for block := range blocks {
			if (collective == Reduce || collective == Gather) && rank != root || collective == Scatter && block != rank {
				continue
			}
			want, got := upTo(size), result[block]
			switch collective {
			case Bcast, Scatter:
				want = []int{root}
			case Gather, Allgather:
				want = []int{block}
			case Scan:
				want = upTo(rank + 1)
			}
			if !ordered {
				got = slices.Sorted(slices.Values(got))
			}
			require.Equal(t, want, got, "block %d on rank %d of %d, with root %d", block, rank, size, root)
		}
	}
}

var sizes = append(upTo(18)[1:], 31, 32, 33)

func roots(collective Collective, size int) []int {
	if slices.Contains([]Collective{Bcast, Reduce, Gather, Scatter}, collective) {
		return []int{0, size / 2, size - 1}
	}
	return []int{0}
}

func TestEveryPlanComputesItsCollective(t *testing.T) {
	for _, collective := range []Collective{Barrier, Bcast, Reduce, Allreduce, Gather, Scatter, Allgather, Scan} {
		for _, algorithm := range Algorithms(collective) {
			t.Run(fmt.Sprint(collective, "/", algorithm), func(t *testing.T) {
				for _, size := range sizes {
					for _, root := range roots(collective, size) {
						for _, ordered := range []bool{false, algorithm != Ring} {
							plan, offered := NewPlan(collective, algorithm, size, ordered)
							require.True(t, offered)
							checkPlan(t, collective, plan, size, root, ordered)
						}
					}
				}
			})
		}
	}
	_, offered := NewPlan(Scan, Ring, 4, false)
	assert.False(t, offered)
}

func TestEveryAlltoallBringsEachBlockToItsRank(t *testing.T) {
	type block struct{ origin, destination int }
	for _, algorithm := range Algorithms(Alltoall) {
		for _, size := range sizes {
			holder := map[block]int{}
			for i := range size * size {
				holder[block{i / size, i % size}] = i / size
			}
			plan, _ := NewPlan(Alltoall, algorithm, size, false)
			play(t, plan, size, 0, func(m transfer) func() {
				var moving []block
				for b, rank := range holder {
					distance, named := (b.destination-b.origin+size)%size, int(m.span.First)
					if rank == m.from && (m.action == ForwardBlocks && distance&named != 0 || m.action == PassBlocks && b == block{rank, named}) {
						moving = append(moving, b)
					}
				}
				return func() {
					for _, b := range moving {
						holder[b] = m.to
					}
				}
			})
			for b, rank := range holder {
				require.Equal(t, b.destination, rank, "%s on %d ranks, from rank %d", algorithm, size, b.origin)
			}
		}
	}
}

func TestNodeAwarePlansComputeTheirCollectiveWithOneRankOfANodeOnTheNetwork(t *testing.T) {
	for mapping, nodeOf := range map[string]func(int) int{
		"block":  func(rank int) int { return rank / 4 },
		"cyclic": func(rank int) int { return rank % 3 },
		"uneven": func(rank int) int { return 100 - rank*rank%11 },
	} {
		for _, collective := range []Collective{Barrier, Bcast, Reduce, Allreduce} {
			for _, algorithm := range Algorithms(collective) {
				t.Run(fmt.Sprint(mapping, "/", collective, "/", algorithm), func(t *testing.T) {
					for _, size := range sizes {
						plan := NewNodeLayout(size, nodeOf).Plan(collective, algorithm)
						for _, root := range roots(collective, size) {
							checkPlan(t, collective, plan, size, root, false)
							leaders := map[int]int{}
							play(t, plan, size, root, func(m transfer) func() {
								if node := nodeOf(m.from); node != nodeOf(m.to) {
									leader, known := leaders[node]
									require.True(t, !known || leader == m.from, "ranks %d and %d both leave node %d", leader, m.from, node)
									leaders[node] = m.from
								}
								return func() {}
							})
						}
					}
				})
			}
		}
	}
}
