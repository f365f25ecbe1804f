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
					if _, again := sent[p]; again && plan.OncePerPair {
						require.FailNow(t, "a pair has a second message", "%v", p)
					}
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
		if m.action != PassBlocks && m.action != CombineHalf && m.action != CombineRound && m.action != CombineSegment && m.action != PassPart {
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
	case ReduceScatter:
		blocks = size
	case Gather, Allgather:
		blocks, starts = size, func(rank, block int) bool { return plan.BlockOf(rank) == block }
	}
	for rank, result := range flow(t, plan, size, root, blocks, starts) {
		for block := range blocks {
			if (collective == Reduce || collective == Gather) && rank != root || (collective == Scatter || collective == ReduceScatter) && block != rank {
				continue
			}
			want, got := upTo(size), result[block]
			switch collective {
			case Bcast, Scatter:
				want = []int{root}
			case Gather, Allgather:
				want, got = []int{block}, result[plan.BlockOf(block)]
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

// methods returns every algorithm of one stage, with and without each of its parameters.
func methods(c Collective) (all []Method) {
	for _, a := range Algorithms(c) {
		if a == NodeAware || a == ReduceBcast {
			continue
		}
		forms := []Method{{Algorithm: a}}
		if variant := a.Variant(c); variant != "" {
			forms = append(forms, Method{Algorithm: a, Variant: variant})
		} else if a == KNomial || a == Chain || a == Scattered {
			forms = append(forms, Method{Algorithm: a, Radix: 3, Batch: 3})
		}
		for _, m := range forms {
			if all = append(all, m); a == SegmentedRing {
				all = append(all, Method{Algorithm: a, Segment: 10})
			} else if m.Segment = 40; a.TakesSegment(c) {
				all = append(all, m)
			}
		}
	}
	return all
}

func callOf(c Collective, ranks int, ordered bool) Call { return Call{c, ranks, 100, 100, ordered} }

func TestPlansKnowRoughlyHowManyMessagesTheySend(t *testing.T) {
	for collective := range phasesOf {
		for _, method := range methods(collective) {
			for _, size := range []int{16, 32} {
				plan, sent := method.Plan(callOf(collective, size, false)), 0
				play(t, plan, size, 0, func(transfer) func() { sent++; return func() {} })
				assert.InDelta(t, sent, plan.Messages, float64(size), "%s by %v on %d ranks", collective, method, size)
			}
		}
	}
}

func roots(collective Collective, size int) []int {
	if slices.Contains([]Collective{Bcast, Reduce, Gather, Scatter}, collective) {
		return []int{0, size / 2, size - 1}
	}
	return []int{0}
}

func TestEveryPlanComputesItsCollective(t *testing.T) {
	for _, collective := range []Collective{Barrier, Bcast, Reduce, Allreduce, Gather, Scatter, Allgather, Scan, ReduceScatter} {
		for _, method := range methods(collective) {
			t.Run(fmt.Sprint(collective, "/", method), func(t *testing.T) {
				for _, size := range sizes {
					for _, root := range roots(collective, size) {
						for _, ordered := range []bool{false, method.Algorithm.KeepsOrder() && collective != Bcast} {
							checkPlan(t, collective, method.Plan(callOf(collective, size, ordered)), size, root, ordered)
						}
					}
				}
			})
		}
	}
}

func TestEveryAlltoallBringsEachBlockToItsRank(t *testing.T) {
	type block struct{ origin, destination int }
	for _, method := range methods(Alltoall) {
		for _, size := range sizes {
			holder := map[block]int{}
			for i := range size * size {
				holder[block{i / size, i % size}] = i / size
			}
			plan := method.Plan(callOf(Alltoall, size, false))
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
				require.Equal(t, b.destination, rank, "%v on %d ranks, from rank %d", method, size, b.origin)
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
		for _, collective := range []Collective{Barrier, Bcast, Reduce, Allreduce, Allgather} {
			for _, method := range methods(collective) {
				t.Run(fmt.Sprint(mapping, "/", collective, "/", method), func(t *testing.T) {
					for _, size := range []int{1, 2, 3, 5, 8, 13, 16, 21} {
						layout := NewNodeLayout(size, nodeOf)
						plan := layout.Plan(collective, method.Plan(callOf(collective, layout.Nodes(), false)))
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
