package mpi

import (
	"fmt"

	"hpcsim/machine/internal/schedule"
)

// A communicator exists once, whatever its size.
type communicator struct {
	world *World
	id    int
	size  int
	ranks []int32 // in the world; nil if they are consecutive there
	first int     // of consecutive ones

	topology topology // or nil

	calls       []int32 // how many collectives each member has entered
	open        []*call // those that some member has not left, oldest first
	firstOpen   int
	shared      []*sharedValue // those that some member has not taken, oldest first
	firstShared int
	forming     map[uint64]*formation
	hardware    *hardwareTree
	layout      *schedule.NodeLayout
	routers     int // 0 until blockingRouters counts them
}

func (w *World) newCommunicator(size int, ranks []int32) *communicator {
	group := &communicator{world: w, id: len(w.communicators), size: size, ranks: ranks, calls: make([]int32, size)}
	if isConsecutive(ranks) {
		group.first, group.ranks = int(ranks[0]), nil
	}
	w.communicators = append(w.communicators, group)
	return group
}

func isConsecutive(ranks []int32) bool {
	for i, rank := range ranks {
		if rank != ranks[0]+int32(i) {
			return false
		}
	}
	return len(ranks) > 0
}

func (g *communicator) worldRank(index int) int {
	if g.ranks == nil {
		return g.first + index
	}
	return int(g.ranks[index])
}

func (g *communicator) nodeOf(index int) int { return g.world.job.NodeOf(g.worldRank(index)) }

func (g *communicator) nodeLayout() *schedule.NodeLayout {
	if g.layout == nil {
		g.layout = schedule.NewNodeLayout(g.size, g.nodeOf)
	}
	return g.layout
}

func (g *communicator) String() string {
	if g.id == 0 {
		return "the world"
	}
	return fmt.Sprintf("communicator %d", g.id)
}
