package shortest

// A Search finds distances without visiting the whole graph, where few links are down and the distances
// without faults are known. It tries the paths of that length first, and then ever longer ones.
type Search struct {
	graph  *Graph
	lowest func(from, to int) int
	to     int32
	// known holds what the present search has learnt of each router.
	known  []bounds
	search uint32
	visits int
}

// bounds are on a router's distance.
type bounds struct {
	search      uint32
	least, most int32
}

// NewSearch takes the distances between routers while no link is down.
func NewSearch(g *Graph, lowest func(from, to int) int) *Search {
	return &Search{graph: g, lowest: lowest, known: make([]bounds, len(g.out))}
}

// Between returns the distance between two routers, and the test that [Graph.Walk] needs. It gives up, as a nil
// Search does, where [Distances] would be quicker.
func (s *Search) Between(from, to int) (hops int, within func(router int32, hops int) bool, found bool) {
	const mostExtraHops, mostHops = 8, 1 << 12
	if s == nil {
		return 0, nil, false
	}
	s.to, s.search, s.visits = int32(to), s.search+1, 0
	lowest := s.lowest(from, to)
	for hops = lowest; hops <= min(lowest+mostExtraHops, mostHops) && s.visits <= len(s.known); hops++ {
		if s.within(int32(from), hops) {
			return hops, s.within, true
		}
	}
	return 0, nil, false
}

func (s *Search) within(router int32, hops int) bool {
	b := &s.known[router]
	if b.search != s.search {
		*b = bounds{s.search, int32(s.lowest(int(router), int(s.to))), 1<<31 - 1}
	}
	if int32(hops) < b.least || int32(hops) >= b.most || router == s.to {
		return int32(hops) >= b.least
	}
	s.visits++
	for _, next := range s.graph.out[router] {
		if !s.graph.down[next.Link] && s.within(next.Router, hops-1) {
			b.most = int32(hops)
			return true
		}
	}
	b.least = int32(hops) + 1
	return false
}
