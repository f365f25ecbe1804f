package schedule

// A node-aware collective gathers each node's ranks at a leader, runs an ordinary algorithm among
// the leaders, and spreads the result on each node. Only one rank of a node uses the network.

// A NodeLayout says which ranks of a communicator share a node. Nodes are numbered as they first appear.
type NodeLayout struct {
	node, localRank []int32   // by rank; the local rank is its place among those of its node
	ranks           [][]int32 // by node
	firstBlock      []int32   // by node: how many ranks the nodes before it have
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
	before := int32(0)
	for _, ranks := range l.ranks {
		l.firstBlock, before = append(l.firstBlock, before), before+int32(len(ranks))
	}
	return l
}

// Nodes returns the number of nodes, and so of leaders.
func (l *NodeLayout) Nodes() int { return len(l.ranks) }

// Plan wraps the leaders' plan in binomial trees on the nodes.
func (l *NodeLayout) Plan(collective Collective, leaders Plan) Plan {
	plan := leaders
	plan.Phases, plan.OncePerPair, plan.layout = nil, false, l
	in, out := CombineWhole, PassWhole
	switch {
	case collective == Barrier:
		in, out = Signal, Signal
	case collective == Allgather:
		in, out = PassBlocks, PassAllBlocks
	case plan.ResultParts > 0:
		out = PassResult
	case plan.Parts > 0:
		out = PassAllBlocks
	}
	onNodes := func(steps Pattern, action Action) {
		plan.Phases = append(plan.Phases, Phase{l.onEachNode(steps), action})
		plan.Messages += float64(len(l.node) - l.Nodes())
	}
	if collective != Bcast {
		onNodes(binomialIn, in)
	}
	for _, p := range leaders.Phases {
		steps := l.amongLeaders(p.Steps)
		if collective == Allgather {
			steps = l.withBlocksOfNodes(steps)
		}
		plan.Phases = append(plan.Phases, Phase{steps, p.Action})
	}
	if collective != Reduce {
		onNodes(binomialOut, out)
	}
	return plan
}

// BlockOf returns the block that is a rank's share. A node-aware plan numbers them node by node.
func (p *Plan) BlockOf(rank int) int {
	if l := p.layout; l != nil {
		return int(l.firstBlock[l.node[rank]] + l.localRank[rank])
	}
	return rank
}

// withBlocksOfNodes widens spans of leaders to the blocks of all their ranks.
func (l *NodeLayout) withBlocksOfNodes(steps Pattern) Pattern {
	return func(at Position, k int) (Step, bool) {
		s, ok := steps(at, k)
		first, end := l.firstBlock[s.Span.First], int(s.Span.First+s.Span.Count)
		s.Span = Span{first, int32(end/l.Nodes()*at.Size) + l.firstBlock[end%l.Nodes()] - first}
		return s, ok
	}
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
		next.Span.First += l.firstBlock[node]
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

// RanksOn returns the ranks of a node, in order.
func (l *NodeLayout) RanksOn(node int) []int32 { return l.ranks[node] }

// NodeOf returns the number that a rank's node has here.
func (l *NodeLayout) NodeOf(rank int) int { return int(l.node[rank]) }
