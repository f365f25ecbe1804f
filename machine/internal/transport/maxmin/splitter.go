package maxmin

import (
	"slices"

	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A splitter divides transfers among paths. The split is made at the end of the
// instant in which a transfer starts, and then stays.
type splitter struct {
	fabric *transport.Fabric
	transport.Dealer
	sending, receiving []int32 // transfers under way, by port
	starting           []*tracked
}

// A split is the share of one transfer on each link between the routers.
type split struct {
	links    []flow.Use // by the topology's numbers
	from, to int32
	out, in  int32   // ports
	demand   float64 // in bytes a second; 0 if it is not counted as load
}

func (t *split) addShare(path []flow.Link, share float64) {
	for _, link := range path {
		if i := slices.IndexFunc(t.links, func(use flow.Use) bool { return use.Link == link }); i >= 0 {
			t.links[i].Share += share
		} else {
			t.links = append(t.links, flow.Use{Link: link, Share: share})
		}
	}
}

// newSplitter returns nil if every transfer takes its fixed route.
func newSplitter(f *transport.Fabric) *splitter {
	if f.Paths == nil {
		return nil
	}
	s := &splitter{fabric: f, Dealer: transport.NewDealer(f)}
	s.Measure = func(paths []transport.Path) { s.weigh(paths[0].Links) }
	if f.ByLoad {
		s.sending, s.receiving = make([]int32, f.Ports.Count), make([]int32, f.Ports.Count)
	}
	return s
}

func (s *splitter) start(t *tracked) {
	if !s.fabric.ByLoad {
		paths := s.fabric.Candidates(int(t.from), int(t.to), transport.MaxQuanta)
		s.Evenly(paths)
		t.launch(s.takeDeal(t, paths, len(paths)))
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
func (s *splitter) Fire() {
	f := s.fabric
	for _, t := range s.starting {
		// It asks for its share of the busier interface.
		rate := (f.InjectionBandwidth / sim.Rate(s.sharers(t))).Min(f.TransferBandwidth)
		t.demand = float64(rate)
		if rate == sim.Unlimited {
			t.demand = float64(sim.GB) // any figure will do, as all ask the same
		}
		route := f.Fixed(int(t.from), int(t.to))
		t.addShare(route, 1)
		s.weigh(route)
		s.book(t, t.demand)
	}
	for _, t := range s.starting {
		hops := len(t.links)
		if s.isOverloaded(t) {
			s.book(t, -t.demand)
			t.links = t.links[:0]
			// Transfers that share an interface share the number of parts too: together they still
			// spread as widely, and each crosses fewer links, which the solver pays for.
			quanta := (transport.MaxQuanta + s.sharers(t) - 1) / s.sharers(t)
			paths := f.Candidates(int(t.from), int(t.to), quanta)
			s.ByLoad(paths, quanta, t.demand)
			hops = s.takeDeal(t, paths, quanta)
		}
		t.launch(hops)
	}
	s.starting = s.starting[:0]
}

// sharers returns the transfers under way at the busier of a transfer's two interfaces.
func (s *splitter) sharers(t *tracked) int { return int(max(s.sending[t.out], s.receiving[t.in])) }

func (s *splitter) isOverloaded(t *tracked) bool {
	return slices.ContainsFunc(t.links, func(use flow.Use) bool { return s.Loads[use.Link].Asked > s.Room })
}

// takeDeal sets the transfer's share of each link, and returns the hops of the path that carries most.
func (s *splitter) takeDeal(t *tracked, paths []transport.Path, quanta int) (hops int) {
	for i, path := range paths {
		if s.Dealt[i] > 0 {
			t.addShare(path.Links, float64(s.Dealt[i])/float64(quanta))
		}
	}
	return s.MainHops(paths)
}

// weigh looks up the capacities of links when they are first needed.
func (s *splitter) weigh(links []flow.Link) {
	for _, link := range links {
		if load := &s.Loads[link]; load.Weight == 0 {
			if capacity := s.fabric.Model.Capacity(s.fabric.Base + link); capacity != sim.Unlimited {
				load.Weight = 1 / float64(capacity)
			}
		}
	}
}

// book adds a demand, or takes one back, along a transfer's links.
func (s *splitter) book(t *tracked, demand float64) {
	for _, use := range t.links {
		load := &s.Loads[use.Link]
		change := demand * use.Share * load.Weight
		// What rounding leaves behind must not tip a later tie.
		if load.Asked += change; load.Asked < -change*1e-9 {
			load.Asked = 0
		}
	}
}

func (s *splitter) withdraw(t *tracked) {
	s.sending[t.out]--
	s.receiving[t.in]--
	s.book(t, -t.demand)
}

// rescale keeps the load of a link true when its capacity changes.
func (s *splitter) rescale(link flow.Link, before, after sim.Rate) {
	s.Loads[link] = transport.Load{Asked: s.Loads[link].Asked * float64(before/after), Weight: 1 / float64(after)}
}
