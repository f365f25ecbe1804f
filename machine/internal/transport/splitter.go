package transport

import (
	"slices"

	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// maxQuanta is the number of equal parts in which a transfer is dealt to paths.
// Transfers that share an interface share the number too: together they still
// spread as widely, and each crosses fewer links, which the solver pays for.
const maxQuanta = 16

// A Splitter divides transfers among paths. The split is made at the end of the
// instant in which a transfer starts, and then stays. A nil Splitter splits nothing.
type Splitter struct {
	fabric             *Fabric
	loads              []linkLoad
	sending, receiving []int32 // transfers under way, by port
	starting           []*Split

	paths []Path
	dealt []int
}

// A Split is the share of one transfer on each link between the routers.
type Split struct {
	Links    []flow.Use // by the topology's numbers
	from, to int32
	out, in  int32   // ports
	demand   float64 // in bytes a second; 0 if it is not counted as load
	owner    Launcher
}

// A Launcher is a transfer that waits for its Split. It is told the hops of the path that carries most.
type Launcher interface{ Launch(hops int) }

func (t *Split) addShare(path []flow.Link, share float64) {
	for _, link := range path {
		if i := slices.IndexFunc(t.Links, func(use flow.Use) bool { return use.Link == link }); i >= 0 {
			t.Links[i].Share += share
		} else {
			t.Links = append(t.Links, flow.Use{Link: link, Share: share})
		}
	}
}

type linkLoad struct {
	asked  float64 // by the transfers under way, as a share of the capacity
	weight float64 // the share that one byte a second takes; 0 until first needed, and below 0 for no limit
}

// NewSplitter returns nil if every transfer takes its fixed route.
func NewSplitter(f *Fabric) *Splitter {
	if f.Paths == nil {
		return nil
	}
	s := &Splitter{fabric: f}
	if f.ByLoad {
		s.loads, s.sending, s.receiving = make([]linkLoad, f.Links()), make([]int32, f.Ports.Count), make([]int32, f.Ports.Count)
	}
	return s
}

// Splits reports whether a transfer has paths to choose from.
func (s *Splitter) Splits(t *Transfer) bool {
	return s != nil && s.fabric.RouterOf(t.From.Node) != s.fabric.RouterOf(t.To.Node)
}

func (s *Splitter) candidates(t *Split, quanta int) []Path {
	s.paths = s.fabric.Candidates(int(t.from), int(t.to), quanta)
	s.dealt = append(s.dealt[:0], make([]int, len(s.paths))...)
	return s.paths
}

// Start fills in the split of a transfer between two ports within this instant, and then launches its owner.
func (s *Splitter) Start(t *Split, transfer *Transfer, out, in int, owner Launcher) {
	*t = Split{Links: t.Links[:0], from: int32(transfer.From.Node), to: int32(transfer.To.Node), out: int32(out), in: int32(in), owner: owner}
	if !s.fabric.ByLoad {
		paths := s.candidates(t, maxQuanta)
		for i := range paths {
			s.dealt[i] = 1
		}
		t.owner.Launch(s.takeDeal(t, len(paths)))
		return
	}
	s.sending[t.out]++
	s.receiving[t.in]++
	s.starting = append(s.starting, t)
	if len(s.starting) == 1 {
		s.fabric.Engine.AtInstantEnd(s)
	}
}

// Fire splits the transfers of one instant. All are first booked on their fixed
// routes, or the early ones would take detours over links that the later ones need.
func (s *Splitter) Fire() {
	f := s.fabric
	for _, t := range s.starting {
		// It asks for its share of the busier interface.
		rate := (f.InjectionBandwidth / sim.Rate(s.sharers(t))).Min(f.TransferBandwidth)
		t.demand = float64(rate)
		if rate == sim.Unlimited {
			t.demand = float64(sim.GB) // any figure will do, as all ask the same
		}
		t.addShare(f.Fixed(int(t.from), int(t.to)), 1)
		s.book(t, t.demand)
	}
	for _, t := range s.starting {
		hops := len(t.Links)
		if s.isOverloaded(t) {
			s.book(t, -t.demand)
			t.Links = t.Links[:0]
			quanta := (maxQuanta + s.sharers(t) - 1) / s.sharers(t)
			s.dealByLoad(t, quanta)
			hops = s.takeDeal(t, quanta)
		}
		t.owner.Launch(hops)
	}
	s.starting = s.starting[:0]
}

// sharers returns the transfers under way at the busier of a transfer's two interfaces.
func (s *Splitter) sharers(t *Split) int { return int(max(s.sending[t.out], s.receiving[t.in])) }

// room is the load that a link can take. Where interfaces have no limit, any load is an overload.
func (s *Splitter) room() float64 {
	if s.fabric.InjectionBandwidth.Min(s.fabric.TransferBandwidth) == sim.Unlimited {
		return 0
	}
	return 1
}

func (s *Splitter) isOverloaded(t *Split) bool {
	room := s.room()
	for _, use := range t.Links {
		if s.loads[use.Link].asked > room {
			return true
		}
	}
	return false
}

// takeDeal sets the transfer's share of each link, and returns the hops of the path that carries most.
func (s *Splitter) takeDeal(t *Split, quanta int) (hops int) {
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
func (s *Splitter) dealByLoad(t *Split, quanta int) {
	paths, quantum, room := s.candidates(t, quanta), t.demand/float64(quanta), s.room()
	overload := func(path Path) (sum float64) {
		for _, link := range path.Links {
			if excess := s.loads[link].asked + quantum*s.weight(link) - room; excess > 0 {
				sum += eighthPower(excess)
			}
		}
		if path.Detour {
			sum *= eighthPower(1 + s.fabric.Bias)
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

func (s *Splitter) weight(link flow.Link) float64 {
	load := &s.loads[link]
	if load.weight == 0 {
		load.weight = -1
		if capacity := s.fabric.Model.Capacity(s.fabric.Base + link); capacity != sim.Unlimited {
			load.weight = 1 / float64(capacity)
		}
	}
	return max(load.weight, 0)
}

// book adds a demand, or takes one back, along a transfer's links.
func (s *Splitter) book(t *Split, demand float64) {
	for _, use := range t.Links {
		change, load := demand*use.Share*s.weight(use.Link), &s.loads[use.Link]
		// What rounding leaves behind must not tip a later tie.
		if load.asked += change; load.asked < -change*1e-9 {
			load.asked = 0
		}
	}
}

// Withdraw takes the load of a transfer that has ended off its links.
func (s *Splitter) Withdraw(t *Split) {
	if t.demand > 0 {
		s.sending[t.out]--
		s.receiving[t.in]--
		s.book(t, -t.demand)
		t.demand = 0
	}
}

// Rescaled keeps the load of a link true when its capacity changes.
func (s *Splitter) Rescaled(link flow.Link, before, after sim.Rate) {
	if s != nil && s.loads != nil {
		s.loads[link] = linkLoad{asked: s.loads[link].asked * float64(before/after)}
	}
}
