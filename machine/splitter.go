package machine

import (
	"math/rand/v2"
	"slices"

	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// maxQuanta is the number of equal parts in which a transfer is dealt to paths.
// Transfers that share an interface share the number too: together they still
// spread as widely, and each crosses fewer links, which the solver pays for.
const maxQuanta = 16

// A splitter divides transfers among paths. The split is made at the end of the
// instant in which a transfer starts, and then stays.
type splitter struct {
	Spreading
	topology Spreader
	network  *Network
	seed     int64
	streams  []*rand.Rand // by sending node

	loads              []linkLoad
	sending, receiving []int32 // transfers under way, by port
	starting           []*tracked

	paths []Path
	dealt []int
}

type linkLoad struct {
	asked  float64 // by the transfers under way, as a share of the capacity
	weight float64 // the share that one byte a second takes; 0 until first needed, and below 0 for no limit
}

func newSplitter(n *Network, seed int64) *splitter {
	topology, ok := n.topology.(Spreader)
	if !ok || topology.Spreading() == (Spreading{}) {
		return nil
	}
	nodes := n.topology.Nodes()
	s := &splitter{Spreading: topology.Spreading(), topology: topology, network: n, seed: seed, streams: make([]*rand.Rand, nodes)}
	if s.ByLoad {
		s.loads, s.sending, s.receiving = make([]linkLoad, n.topology.Links()), make([]int32, n.ports.count), make([]int32, n.ports.count)
	}
	return s
}

func (s *splitter) candidates(from, to, quanta int) []Path {
	if s.streams[from] == nil {
		s.streams[from] = sim.NewStream(s.seed, "routing", from)
	}
	s.paths = s.topology.Paths(s.paths[:0], from, to, quanta, s.streams[from])
	if d := s.network.detours; d != nil {
		s.paths = slices.DeleteFunc(s.paths, func(p Path) bool { return d.blocks(p.Links) })
		if len(s.paths) == 0 {
			s.paths = append(s.paths, Path{Links: slices.Clone(s.network.routeOf(from, to))})
		}
	}
	s.dealt = append(s.dealt[:0], make([]int, len(s.paths))...)
	return s.paths
}

func (s *splitter) start(t *tracked) {
	if !s.ByLoad {
		paths := s.candidates(t.from, t.to, maxQuanta)
		for i := range paths {
			s.dealt[i] = 1
		}
		t.launch(s.takeDeal(t, len(paths)))
		return
	}
	s.sending[t.out]++
	s.receiving[t.in]++
	s.starting = append(s.starting, t)
	if len(s.starting) == 1 {
		s.network.engine.AtInstantEnd(s)
	}
}

// Fire splits the transfers of one instant. All are first booked on their fixed
// routes, or the early ones would take detours over links that the later ones need.
func (s *splitter) Fire() {
	n := s.network
	for _, t := range s.starting {
		// It asks for its share of the busier interface.
		rate := (n.spec.InjectionBandwidth / sim.Rate(s.sharers(t))).Min(n.spec.TransferBandwidth)
		t.demand = float64(rate)
		if rate == sim.Unlimited {
			t.demand = float64(sim.GB) // any figure will do, as all ask the same
		}
		t.addShare(n.routeOf(t.from, t.to), 1)
		s.book(t, t.demand)
	}
	for _, t := range s.starting {
		hops := len(t.links)
		if s.isOverloaded(t) {
			s.book(t, -t.demand)
			t.links = t.links[:0]
			quanta := (maxQuanta + s.sharers(t) - 1) / s.sharers(t)
			s.dealByLoad(t, quanta)
			hops = s.takeDeal(t, quanta)
		}
		t.launch(hops)
	}
	s.starting = s.starting[:0]
}

// sharers returns the transfers under way at the busier of a transfer's two interfaces.
func (s *splitter) sharers(t *tracked) int { return int(max(s.sending[t.out], s.receiving[t.in])) }

// room is the load that a link can take. Where interfaces have no limit, any load is an overload.
func (s *splitter) room() float64 {
	if spec := &s.network.spec; spec.InjectionBandwidth.Min(spec.TransferBandwidth) == sim.Unlimited {
		return 0
	}
	return 1
}

func (s *splitter) isOverloaded(t *tracked) bool {
	room := s.room()
	for _, use := range t.links {
		if s.loads[use.Link].asked > room {
			return true
		}
	}
	return false
}

// takeDeal sets the transfer's share of each link, and returns the hops of the path that carries most.
func (s *splitter) takeDeal(t *tracked, quanta int) (hops int) {
	most := 0
	for i, path := range s.paths {
		if s.dealt[i] > most {
			most, hops = s.dealt[i], len(path.Links)
		}
		if s.dealt[i] > 0 {
			t.addShare(path.Links, float64(s.dealt[i])/float64(quanta))
		}
	}
	return hops
}

// dealByLoad gives each quantum to the path that it overloads least, the first
// on a tie. So a transfer stays on its shortest path for as long as that has room.
func (s *splitter) dealByLoad(t *tracked, quanta int) {
	paths, quantum, room := s.candidates(t.from, t.to, quanta), t.demand/float64(quanta), s.room()
	overload := func(path Path) (sum float64) {
		for _, link := range path.Links {
			if excess := s.loads[link].asked + quantum*s.weight(link) - room; excess > 0 {
				sum += eighthPower(excess)
			}
		}
		if path.Detour {
			sum *= eighthPower(1 + s.Bias)
		}
		return sum
	}
	for range quanta {
		best, least := 0, overload(paths[0])
		for i := 1; i < len(paths) && least > 0; i++ {
			if excess := overload(paths[i]); excess < least*(1-1e-9) {
				best, least = i, excess
			}
		}
		s.dealt[best]++
		for _, link := range paths[best].Links {
			s.loads[link].asked += quantum * s.weight(link)
		}
	}
}

// eighthPower makes a path's worst link count most, while a longer path still costs more.
func eighthPower(x float64) float64 {
	x *= x
	x *= x
	return x * x
}

func (s *splitter) weight(link flow.Link) float64 {
	load := &s.loads[link]
	if load.weight == 0 {
		load.weight = -1
		if capacity := s.network.flows.Capacity(s.network.base + link); capacity != sim.Unlimited {
			load.weight = 1 / float64(capacity)
		}
	}
	return max(load.weight, 0)
}

// book adds a demand, or takes one back, along a transfer's links.
func (s *splitter) book(t *tracked, demand float64) {
	for _, use := range t.links {
		change, load := demand*use.Share*s.weight(use.Link), &s.loads[use.Link]
		// What rounding leaves behind must not tip a later tie.
		if load.asked += change; load.asked < -change*1e-9 {
			load.asked = 0
		}
	}
}

func (s *splitter) withdraw(t *tracked) {
	s.sending[t.out]--
	s.receiving[t.in]--
	s.book(t, -t.demand)
}
