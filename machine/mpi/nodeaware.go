package mpi

// A node-aware collective gathers each node's ranks at a leader, runs an ordinary algorithm among
// the leaders, and spreads the result on each node. Only one rank of a node uses the network.

// A seating says which members of a communicator share a node. Nodes are numbered as they first appear.
type seating struct {
	node, seat []int32   // by member; a seat is its place on its node
	members    [][]int32 // by node
}

func (g *communicator) seating() *seating {
	if g.seats != nil {
		return g.seats
	}
	s := &seating{node: make([]int32, g.size), seat: make([]int32, g.size)}
	numbers := map[int]int32{}
	for index := range g.size {
		node := g.world.job.NodeOf(g.worldRank(index))
		number, seen := numbers[node]
		if !seen {
			number = int32(len(s.members))
			numbers[node], s.members = number, append(s.members, nil)
		}
		s.node[index], s.seat[index] = number, int32(len(s.members[number]))
		s.members[number] = append(s.members[number], int32(index))
	}
	g.seats = s
	return s
}

// hasTwoLevels reports whether there are several nodes, and several members on one of them.
func (s *seating) hasTwoLevels() bool { return len(s.members) > 1 && len(s.members) < len(s.node) }

// leaderSeat is the root's seat on its own node, and the first on any other.
func (s *seating) leaderSeat(node, root int) int {
	if node == int(s.node[root]) {
		return int(s.seat[root])
	}
	return 0
}

// onEachNode runs a schedule among the members of every node, with its leader as the root.
func (s *seating) onEachNode(steps schedule) schedule {
	return func(at position, k int) (step, bool) {
		node := int(s.node[at.rank])
		members := s.members[node]
		next, ok := steps(position{int(s.seat[at.rank]), len(members), s.leaderSeat(node, at.root)}, k)
		if !ok {
			return idle, false
		}
		return next.renamed(func(seat int) int { return int(members[seat]) }), true
	}
}

// amongLeaders runs a schedule as if the leaders were the whole communicator.
func (s *seating) amongLeaders(steps schedule) schedule {
	return func(at position, k int) (step, bool) {
		node := int(s.node[at.rank])
		if int(s.seat[at.rank]) != s.leaderSeat(node, at.root) {
			return idle, false
		}
		next, ok := steps(position{node, len(s.members), int(s.node[at.root])}, k)
		if !ok {
			return idle, false
		}
		return next.renamed(func(node int) int { return int(s.members[node][s.leaderSeat(node, at.root)]) }), true
	}
}

func (s step) renamed(rank func(int) int) step {
	if s.to != nobody {
		s.to = rank(s.to)
	}
	if s.from != nobody {
		s.from = rank(s.from)
	}
	return s
}

// phases wraps the algorithm of the leaders in binomial trees on the nodes.
func (s *seating) phases(collective Collective, leaders core) (phases []phase) {
	in, out := combineWhole, passWhole
	if collective == OpBarrier {
		in, out = signal, signal
	} else if leaders.blocks() > 0 {
		out = passAllBlocks
	}
	if collective != OpBcast {
		phases = append(phases, phase{s.onEachNode(binomialIn), in})
	}
	for _, p := range plans[collective][leaders.algorithm] {
		phases = append(phases, phase{s.amongLeaders(p.steps), p.action})
	}
	if collective != OpReduce {
		phases = append(phases, phase{s.onEachNode(binomialOut), out})
	}
	return phases
}
