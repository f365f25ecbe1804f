package reduction

import (
	"fmt"

	"hpcsim/machine/overlay"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads/internal/shared"
)

// A code travels on the control stream.
type code int32

const (
	broadcastsResults code = 1
	shutDown          code = 101
	dataReady         code = 102
	dumpOver          code = 103
	baseStatistics    code = 105
)

func signal(c code) overlay.Packet[code] { return overlay.Packet[code]{Value: c, Size: 4} }

// A contribution is the base statistics of some back ends.
type contribution struct {
	share[moments]
	events, threads int
}

// An announcement is what rank 0 tells the front end, which unification leaves out.
type announcement struct {
	names      *nameList
	userEvents int
}

// A treeTool is TAU over MRNet: a front end, and what each rank does as a back end.
type treeTool struct {
	*run
	network *overlay.Network

	attaching  *overlay.Stream[code, int]
	control    *overlay.Stream[code, code]
	names      *overlay.Stream[code, announcement]
	statistics *overlay.Stream[code, contribution]
	results    *overlay.Stream[*bounds, code]
	histograms *overlay.Stream[[]int, share[int]]

	load     overlay.Load // of the dumps
	tornDown sim.Time
}

func newTreeTool(r *run, p *platform.Platform) *treeTool {
	network := overlay.NewNetwork(r.world.Network(), r.layout, shared.TreeCosts(p, r.shape.header))
	everyone, all := network.Everyone(), overlay.WaitForAll()
	t := &treeTool{
		run: r, network: network,
		attaching: overlay.NewStream[code]("attach", everyone, all, overlay.Sum[int]()),
		control:   overlay.NewStream[code]("control", everyone, all, overlay.Filter[code]{Transform: sameCode}),
		names:     overlay.NewStream[code]("names", network.Communicator(0), all, overlay.Filter[announcement]{}),
		statistics: overlay.NewStream[code]("statistics", everyone, all, overlay.Fold(func(a, b contribution) contribution {
			if a.events != b.events {
				panic(fmt.Sprintf("children report %d and %d events", a.events, b.events))
			}
			return contribution{r.operators.statistics.join(a.share, b.share), a.events, a.threads + b.threads}
		})),
		results:    overlay.NewStream[*bounds]("results", everyone, all, overlay.Filter[code]{}),
		histograms: overlay.NewStream[[]int]("histograms", everyone, all, overlay.Fold(r.operators.histograms.join)),
	}
	network.StartFrontEnd(t.frontEnd)
	return t
}

// sameCode is TAU's sync filter, which makes one signal of all the children's. Unlike TAU's, it checks that they agree.
func sameCode(wave []overlay.Packet[code]) ([]overlay.Packet[code], error) {
	for _, packet := range wave {
		if packet.Value != wave[0].Value {
			return nil, fmt.Errorf("back ends disagree: some sent the code %d, and others %d", wave[0].Value, packet.Value)
		}
	}
	return wave[:1], nil
}

func (t *treeTool) frontEnd(f overlay.FrontEnd) {
	t.attaching.Gather(f)
	f.Sleep(sim.Second - f.Now()%sim.Second) // it looks once a second
	t.control.Multicast(f, signal(broadcastsResults))
	for dump := 0; t.control.Gather(f).Value == dataReady; dump++ {
		t.serve(f, &t.log[dump])
	}
	t.tornDown = f.Now()
}

func (t *treeTool) serve(f overlay.FrontEnd, log *dumpLog) {
	t.statistics.Multicast(f, signal(baseStatistics))
	announced, base := t.names.Gather(f).Value, t.statistics.Gather(f).Value
	s := &summary{names: announced.names.names, userEvents: announced.userEvents, columns: t.columns, threads: base.threads}
	for _, m := range valuesOnAllCores(t.arithmetic.ctx, func() recipe[moments] { return t.baseStatistics(base.events) }, base.whole()) {
		s.statistics = append(s.statistics, m.statistic())
	}
	f.StopIfCancelled()
	s.keep(t.threshold)
	log.summary, log.reduced = s, f.Now()

	cells, kept := sim.Bytes(len(s.statistics)), s.keptCells(0, base.events)
	t.results.Multicast(f, overlay.Packet[*bounds]{Value: &s.statistics, Size: 32 * cells})
	t.histograms.Multicast(f, overlay.Packet[[]int]{Value: kept, Size: 4*cells + 8})
	t.takeHistograms(s, kept, t.histograms.Gather(f).Value.whole())
	t.control.Multicast(f, signal(dumpOver))
}
