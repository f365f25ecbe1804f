package reduction

import (
	"fmt"

	"hpcsim/machine/mpi"
	"hpcsim/machine/overlay"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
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
	*array[moments]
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
	histograms *overlay.Stream[[]int, *array[int]]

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
			return contribution{r.operators.statistics.combine(a.array, b.array), a.events, a.threads + b.threads}
		})),
		results:    overlay.NewStream[*bounds]("results", everyone, all, overlay.Filter[code]{}),
		histograms: overlay.NewStream[[]int]("histograms", everyone, all, overlay.Fold(r.operators.histograms.combine)),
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
	for _, m := range t.baseStatistics(base.events).valuesOf(base.array, f.StopIfCancelled) {
		s.statistics = append(s.statistics, m.statistic())
	}
	s.keep(t.threshold)
	log.summary, log.reduced = s, f.Now()

	cells, kept := sim.Bytes(len(s.statistics)), s.keptCells(0, base.events)
	t.results.Multicast(f, overlay.Packet[*bounds]{Value: &s.statistics, Size: 32 * cells})
	t.histograms.Multicast(f, overlay.Packet[[]int]{Value: kept, Size: 4*cells + 8})
	s.setHistograms(kept, t.counters(kept).valuesOf(t.histograms.Gather(f).Value, f.StopIfCancelled))
	t.control.Multicast(f, signal(dumpOver))
}

func backEnd(c *mpi.Comm) overlay.BackEnd {
	return overlay.BackEnd{Process: c.Process(), Rank: c.Rank()}
}

// attach has rank 0 send each rank its line of the connections file, one after another, and then connects.
func (t *treeTool) attach(c *mpi.Comm) {
	const hostNameBytes = 64
	connectionOf := mpi.Shared(c, t.layout.Connections)
	if c.Rank() == 0 {
		for rank := 1; rank < c.Size(); rank++ {
			line := connectionOf(rank)
			for _, number := range [...]int32{line.Rank, line.Port, line.LeafRank} {
				mpi.Send(c, rank, 0, number)
			}
			mpi.Send(c, rank, 0, mpi.Sized[string]{Value: line.Host, Size: hostNameBytes})
			c.Compute(0) // lets these leave, so that not all are held in memory at once
		}
	} else if receiveConnection(c) != connectionOf(c.Rank()) {
		c.Abort(workloads.WrongAnswer("it was told another rank's connection"))
	}
	t.attaching.Send(backEnd(c), overlay.Packet[int]{Value: 1, Size: 4})
	t.control.Recv(backEnd(c))
}

func receiveConnection(c *mpi.Comm) (line overlay.Connection) {
	for _, number := range [...]*int32{&line.Rank, &line.Port, &line.LeafRank} {
		*number, _ = mpi.Recv[int32](c, 0, 0)
	}
	host, _ := mpi.Recv[mpi.Sized[string]](c, 0, 0)
	line.Host = host.Value
	return line
}

// dump is a back end's part in one dump, after unification.
func (t *treeTool) dump(c *mpi.Comm, events, users unified) {
	b, cells := backEnd(c), sim.Bytes(events.count*len(t.columns))
	t.control.Send(b, signal(dataReady))
	t.statistics.Recv(b)
	t.spendOnValues(c, len(t.operators.passes)*len(events.mapping)*len(t.columns))
	t.statistics.Send(b, overlay.Packet[contribution]{
		Value: contribution{t.ownStatistics(c.Rank(), events.count), events.count, t.source.threads(c.Rank())},
		Size:  12 + 32*cells + 4*sim.Bytes(events.count),
	})
	if c.Rank() == 0 {
		t.names.Send(b, overlay.Packet[announcement]{Value: announcement{events.all, users.count}, Size: events.all.wire + 4})
	}
	t.known[c.Rank()].bounds = t.results.Recv(b).Value
	kept := t.histograms.Recv(b).Value
	t.spendOnValues(c, len(kept))
	t.histograms.Send(b, overlay.Packet[*array[int]]{Value: t.ownCounters(c.Rank(), kept), Size: 4 * sim.Bytes(len(kept)*t.binning.bins)})
	t.control.Recv(b)
}

func (t *treeTool) ownStatistics(rank, events int) *array[moments] {
	if t.carriesData {
		return t.baseStatistics(events).arrayOf(rank)
	}
	return deferredArray[moments](rank)
}

func (t *treeTool) ownCounters(rank int, cells []int) *array[int] {
	if t.carriesData {
		return t.counters(cells).arrayOf(rank)
	}
	return deferredArray[int](rank)
}

func (t *treeTool) detach(c *mpi.Comm) {
	c.Align()
	t.load = mpi.Shared(c, t.network.TakeLoad)
	t.control.Send(backEnd(c), signal(shutDown))
}
