package flow

import (
	"sort"

	"hpcsim/sim"
)

const pageSize = 64

// A linkState is what every link that is used has. It fills one cache line, and neighbours in
// number are neighbours in memory.
type linkState struct {
	capacity, carried float64
	// starting is the shares of the transfers that started in a round.
	starting float64
	round    uint32
	// loner is the number of the one flow on a link that the solver leaves out, or 0. Rate is then its share.
	loner int32
	// The transfers of a cohort hold the link at one rate until one time.
	cohort *cohort
	rate   float64
	until  sim.Time
	// inSolver is nil until the solver first needs the link.
	inSolver *link
}

// A block is a run of links that were added together.
type block struct {
	first    Link
	capacity func(i int) sim.Rate
}

// AddLinks adds count links with consecutive numbers and returns the first.
// The capacity of the i-th is asked for when it, or a link near it in number, is first used.
func (n *Network) AddLinks(count int, capacity func(i int) sim.Rate) Link {
	first := n.count
	n.count += Link(count)
	n.blocks = append(n.blocks, block{first, capacity})
	n.pages = append(n.pages, make([]*[pageSize]linkState, (int(n.count)+pageSize-1)/pageSize-len(n.pages))...)
	if first%pageSize != 0 && n.pages[first/pageSize] != nil {
		n.fillPage(first)
	}
	return first
}

func (n *Network) state(id Link) *linkState {
	number := uint32(id) / pageSize
	if n.pages[number] == nil {
		n.pages[number] = new([pageSize]linkState)
		n.fillPage(id - id%pageSize)
	}
	return &n.pages[number][uint32(id)%pageSize]
}

// fillPage sets the capacities from a link to the end of its page.
func (n *Network) fillPage(from Link) {
	page := n.pages[from/pageSize]
	after := sort.Search(len(n.blocks), func(i int) bool { return n.blocks[i].first > from })
	for id := from; id < n.count && id/pageSize == from/pageSize; id++ {
		for after < len(n.blocks) && n.blocks[after].first <= id {
			after++
		}
		b := n.blocks[after-1]
		page[id%pageSize].capacity = float64(b.capacity(int(id - b.first)))
	}
}

func (n *Network) solverLink(s *linkState) *link {
	if s.inSolver == nil {
		l := n.freshLinks.Get()
		l.capacity, l.slot, l.crossings = s.capacity, notQueued, l.firstCrossing[:0]
		s.inSolver, l.state = l, s
	}
	return s.inSolver
}

// Capacity returns the capacity of a link.
func (n *Network) Capacity(id Link) sim.Rate { return sim.Rate(n.state(id).capacity) }

// Carried returns the bytes of all the flows that have begun to cross a link.
func (n *Network) Carried(id Link) float64 {
	if page := n.pages[id/pageSize]; page != nil {
		return page[id%pageSize].carried
	}
	return 0
}
