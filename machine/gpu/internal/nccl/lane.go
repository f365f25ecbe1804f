package nccl

import "slices"

// A Route is the way of one ring through a communicator: for each node in turn, its ranks in the order of the ring.
type Route [][]int32

// A Lane is the channels that take one route in step, and so can be moved as one.
type Lane struct {
	Channels int
	// Ring is the number of its route, which says by which interface it enters and leaves a node.
	Ring int
	// Every connection carries the same number of pieces, each with Bytes of data for each channel.
	Connections []Connection
	Stages      []Stage
	Pieces      int
	Bytes       float64
	// Lag is how many pieces a stage sends before it needs its first input. It is 0 except in a closed ring, where it is the slices of a chunk.
	Lag int
	// Window is how many pieces fit the buffer of a connection.
	Window int

	op Op
}

// A Connection carries pieces from one stage to another, which adds them to what it has, or else keeps them.
type Connection struct {
	From, To int32
	Adds     bool
}

// A Stage is a rank's work in one direction. It sends a piece on all its outputs once it has it from all its inputs.
type Stage struct {
	Rank            int32
	Inputs, Outputs []int32
}

// Lanes returns those of a collective whose vector has some bytes. Routes has one for each of the shape's rings.
func (s Shape) Lanes(op Op, c Choice, bytes int64, routes []Route) (lanes []*Lane) {
	type course struct {
		route  int
		second bool // of the two trees
	}
	var courses []course
	for channel := range c.Channels {
		ring := channel % s.Rings
		if s.Nodes == 1 {
			ring = slices.IndexFunc(routes, func(r Route) bool { return slices.Equal(r[0], routes[ring][0]) })
		}
		next := course{ring, c.Algorithm == Tree && s.Nodes > 1 && channel >= s.Rings}
		if !slices.Contains(courses, next) {
			lane := &Lane{Ring: ring, op: op, Window: Slots}
			lane.connect(c.Algorithm, routes[ring], next.second)
			lane.cut(c, divideUp(bytes, int64(c.Channels)), s.chunk(op, c, bytes))
			courses, lanes = append(courses, next), append(lanes, lane)
		}
		lanes[slices.Index(courses, next)].Channels++
	}
	return lanes
}

func (l *Lane) connect(algorithm Algorithm, nodes [][]int32, second bool) {
	if algorithm == Tree {
		l.connectTree(nodes, second)
		return
	}
	order := slices.Concat(nodes...)
	first := 0
	if l.op.isChain() { // the root is rank 0: a broadcast begins there, and a reduce ends there
		if first = slices.Index(order, 0); l.op == Reduce {
			first++
		}
	}
	for i := range order {
		l.Stages = append(l.Stages, Stage{Rank: order[(first+i)%len(order)]})
	}
	for i := range int32(len(order)) {
		if next := (i + 1) % int32(len(order)); next > 0 || !l.op.isChain() {
			l.join(i, next, l.op == Reduce)
		}
	}
}

func (l *Lane) join(from, to int32, adds bool) {
	number := int32(len(l.Connections))
	l.Connections = append(l.Connections, Connection{from, to, adds})
	l.Stages[from].Outputs, l.Stages[to].Inputs = append(l.Stages[from].Outputs, number), append(l.Stages[to].Inputs, number)
}

// connectTree gives each rank a stage that reduces upwards and one that broadcasts downwards. At the root they are the same.
func (l *Lane) connectTree(nodes [][]int32, second bool) {
	ranks := 0
	for _, node := range nodes {
		ranks += len(node)
	}
	l.Stages = make([]Stage, 2*ranks)
	for i := range l.Stages {
		l.Stages[i].Rank = int32(i / 2)
	}
	root := nodes[rootOfTree(len(nodes), second)][0]
	hang := func(child, parent int32) {
		down := 2*parent + 1
		if parent == root {
			down--
		}
		l.join(2*child, 2*parent, true)
		l.join(down, 2*child+1, false)
	}
	for i, node := range nodes {
		if node[0] != root {
			hang(node[0], nodes[parentInTree(i, len(nodes), second)][0])
		}
		for place := 1; place < len(node); place++ {
			hang(node[place], node[place-1])
		}
	}
}

func rootOfTree(nodes int, second bool) int { return relabel(0, nodes, second, 1) }

// relabel turns the first tree into the second, or back with a step of -1. An inner node of one is a leaf of the other.
func relabel(node, nodes int, second bool, step int) int {
	switch {
	case !second:
		return node
	case nodes%2 == 0:
		return nodes - 1 - node
	}
	return (node + step + nodes) % nodes
}

// parentInTree returns that of a node other than the root. In the first tree a node's height is its number of trailing zeros.
func parentInTree(node, nodes int, second bool) int {
	node = relabel(node, nodes, second, -1)
	lowest := node & -node
	parent := node&^lowest | lowest<<1
	if parent >= nodes {
		parent = node &^ lowest
	}
	return relabel(parent, nodes, second, 1)
}

// cut divides a channel's bytes into pieces of equal size.
func (l *Lane) cut(c Choice, bytes, chunk int64) {
	if c.Algorithm == Tree || l.op.isChain() {
		l.Pieces = int(max(1, divideUp(bytes, chunk)))
		l.Bytes = float64(bytes) / float64(l.Pieces)
		return
	}
	ranks := int64(len(l.Stages))
	loops := max(1, divideUp(bytes, ranks*chunk))
	if l.Lag = 1; c.Protocol == Simple {
		l.Lag, l.Window = 2, Slots/2
	}
	l.Pieces = int(loops) * l.op.steps(int(ranks)) * l.Lag
	l.Bytes = float64(bytes) / float64(loops*ranks) / float64(l.Lag)
}

// blocks returns how many parts of the vector the lane handles.
func (l *Lane) blocks() int {
	if l.Lag == 0 {
		return l.Pieces
	}
	return l.Pieces / l.op.steps(len(l.Stages)) * len(l.Stages)
}

// carries returns the block that a piece on a connection holds, and whether its receiver adds it.
func (l *Lane) carries(connection, piece int) (block int, adds bool) {
	if l.Lag == 0 {
		return piece, l.Connections[connection].Adds
	}
	ranks := len(l.Stages)
	steps := l.op.steps(ranks)
	slice, step, loop := piece%l.Lag, piece/l.Lag%steps, piece/l.Lag/steps
	owner := connection - step + 2*ranks
	if l.op != Allgather { // a sum must end at its owner, so it begins just behind
		owner--
	}
	return (loop*l.Lag+slice)*ranks + owner%ranks, l.op != Allgather && step < ranks-1
}
