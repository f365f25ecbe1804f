package schedule

// A node-aware collective gathers each node's ranks at a leader, runs an ordinary algorithm among
// the leaders, and spreads the result on each node. Only one rank of a node uses the network.

// A NodeLayout says which ranks of a communicator share a node. Nodes are numbered as they first appear.
type NodeLayout struct {
	node, localRank []int32   // by rank; the local rank is its place among those of its node
	ranks           [][]int32 // by node
}

// NewNodeLayout groups the ranks by their nodes.
func NewNodeLayout(ranks int, nodeOf func(rank int) int) *NodeLayout {
	l := &NodeLayout{node: make([]int32, ranks), localRank: make([]int32, ranks)}
	numbers := map[int]int32{}
	for rank := range ranks {
		node := nodeOf(rank)
		number, seen := numbers[node]
		if !seen {
			number = int32(len(l.ranks))
			numbers[node], l.ranks = number, append(l.ranks, nil)
		}
		l.node[rank], l.localRank[rank] = number, int32(len(l.ranks[number]))
		l.ranks[number] = append(l.ranks[number], int32(rank))
	}
	return l
}

// Nodes returns the number of nodes, and so of leaders.
func (l *NodeLayout) Nodes() int { return len(l.ranks) }

// HasTwoLevels reports whether there are several nodes, and several ranks on one of them.
func (l *NodeLayout) HasTwoLevels() bool { return l.Nodes() > 1 && l.Nodes() < len(l.node) }

// Plan wraps the leaders' algorithm for a barrier, a broadcast or a reduction in binomial trees on the nodes.
func (l *NodeLayout) Plan(collective Collective, amongLeaders Algorithm) Plan {
	plan := Plan{Algorithm: amongLeaders, Parts: parts(amongLeaders, l.Nodes())}
	in, out := CombineWhole, PassWhole
	if collective == Barrier {
		in, out = Signal, Signal
	} else if plan.Parts > 0 {
		out = PassAllBlocks
	}
	if collective != Bcast {
		plan.Phases = append(plan.Phases, Phase{l.onEachNode(binomialIn), in})
	}
	for _, p := range phasesOf[collective][amongLeaders] {
		plan.Phases = append(plan.Phases, Phase{l.amongLeaders(p.Steps), p.Action})
	}
	if collective != Reduce {
		plan.Phases = append(plan.Phases, Phase{l.onEachNode(binomialOut), out})
	}
	return plan
}

// localLeader is the local rank of a node's leader: the root on its own node, and the first on any other.
func (l *NodeLayout) localLeader(node, root int) int {
	if node == int(l.node[root]) {
		return int(l.localRank[root])
	}
	return 0
}

// onEachNode runs a pattern among the ranks of every node, with its leader as the root.
func (l *NodeLayout) onEachNode(steps Pattern) Pattern {
	return func(at Position, k int) (Step, bool) {
		node := int(l.node[at.Rank])
		ranks := l.ranks[node]
		next, ok := steps(Position{int(l.localRank[at.Rank]), len(ranks), l.localLeader(node, at.Root)}, k)
		if !ok {
			return idle, false
		}
		return next.renamed(func(localRank int) int { return int(ranks[localRank]) }), true
	}
}

// amongLeaders runs a pattern as if the leaders were the whole communicator.
func (l *NodeLayout) amongLeaders(steps Pattern) Pattern {
	return func(at Position, k int) (Step, bool) {
		node := int(l.node[at.Rank])
		if int(l.localRank[at.Rank]) != l.localLeader(node, at.Root) {
			return idle, false
		}
		next, ok := steps(Position{node, l.Nodes(), int(l.node[at.Root])}, k)
		if !ok {
			return idle, false
		}
		return next.renamed(func(node int) int { return int(l.ranks[node][l.localLeader(node, at.Root)]) }), true
	}
}

func (s Step) renamed(rank func(int) int) Step {
	if s.To != Nobody {
		s.To = rank(s.To)
	}
	if s.From != Nobody {
		s.From = rank(s.From)
	}
	return s
}
