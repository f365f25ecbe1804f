package reduction

import (
	"hpcsim/machine/mpi"
	"hpcsim/machine/overlay"
	"hpcsim/sim"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/script"
)

// A backEnd is a rank of the application under the tree.
type backEnd struct {
	rank
	// While it attaches, it receives three numbers and then a host's name.
	line  [3]int32
	heard int32
}

func (b *backEnd) handle() overlay.BackEnd {
	return overlay.BackEnd{Process: b.Process(), Rank: b.Rank()}
}

func numbersOf(c overlay.Connection) [3]int32 { return [...]int32{c.Rank, c.Port, c.LeafRank} }

// attach has rank 0 send each rank its line of the connections file, one after another, and then connects.
func (t *treeTool) attach() script.Script[*backEnd] {
	const hostNameBytes = 64
	connectionOf := t.layout.Connections()
	tellAll := script.Do(func(b *backEnd) {
		b.WithStack(func() {
			for rank := 1; rank < b.Size(); rank++ {
				line := connectionOf(rank)
				for _, number := range numbersOf(line) {
					mpi.Send(b.Comm, rank, 0, number)
				}
				mpi.Send(b.Comm, rank, 0, mpi.Sized[string]{Value: line.Host, Size: hostNameBytes})
				b.Compute(0) // lets these leave, so that not all are held in memory at once
			}
		})
	})
	listen := script.Of(
		script.While(func(b *backEnd) bool { return int(b.heard) < len(b.line) }, script.Do(
			func(b *backEnd) { receive[int32](&b.unifier, 0) },
			func(b *backEnd) { b.line[b.heard], b.heard = received[int32](&b.unifier), b.heard+1 },
		)),
		script.Do(
			func(b *backEnd) { receive[mpi.Sized[string]](&b.unifier, 0) },
			func(b *backEnd) {
				if due := connectionOf(b.Rank()); received[mpi.Sized[string]](&b.unifier).Value != due.Host || b.line != numbersOf(due) {
					b.Abort(workloads.WrongAnswer("it was told another rank's connection"))
				}
			},
		),
	)
	return script.Of(
		script.Either(func(b *backEnd) bool { return b.Rank() == 0 }, tellAll, listen),
		script.Do(func(b *backEnd) { t.attaching.Send(b.handle(), overlay.Packet[int]{Value: 1, Size: 4}) }),
		upon(t.control, func(*backEnd, code) {}),
	)
}

// upon waits for a packet on a stream, and then handles it.
func upon[Down, Up any](stream *overlay.Stream[Down, Up], handle func(*backEnd, Down)) script.Script[*backEnd] {
	return script.Do(
		func(b *backEnd) { stream.Await(b.handle()) },
		func(b *backEnd) { handle(b, stream.Recv(b.handle()).Value) },
	)
}

// dump is a back end's part in one dump, after unification.
func (t *treeTool) dump() script.Script[*backEnd] {
	return script.Of(
		script.Do(func(b *backEnd) { t.control.Send(b.handle(), signal(dataReady)) }),
		upon(t.statistics, t.sendStatistics),
		upon(t.results, func(b *backEnd, all *bounds) { t.known[b.Rank()].bounds = all }),
		upon(t.histograms, t.sendHistograms),
		upon(t.control, func(*backEnd, code) {}),
	)
}

func (t *treeTool) sendStatistics(b *backEnd, _ code) {
	me, mine := b.Rank(), deferredShare[moments](b.Rank())
	if t.spendOnValues(b.Comm, len(t.operators.passes)*len(t.known[me].mapping)*len(t.columns)); t.carriesData {
		mine.array = t.baseStatistics(b.events).arrayOf(me)
	}
	t.statistics.Send(b.handle(), overlay.Packet[contribution]{
		Value: contribution{mine, b.events, t.source.threads(me)},
		Size:  sim.Bytes(12 + 32*b.events*len(t.columns) + 4*b.events),
	})
	if log := &t.log[b.dump]; me == 0 {
		t.names.Send(b.handle(), overlay.Packet[announcement]{Value: announcement{log.names, log.userEvents}, Size: log.names.wire + 4})
	}
}

func (t *treeTool) sendHistograms(b *backEnd, kept []int) {
	mine := deferredShare[int](b.Rank())
	if t.spendOnValues(b.Comm, len(kept)); t.carriesData {
		mine.array = t.counters(kept).arrayOf(b.Rank())
	}
	t.histograms.Send(b.handle(), overlay.Packet[share[int]]{Value: mine, Size: 4 * sim.Bytes(len(kept)*t.binning.bins)})
}

func (t *treeTool) detach() script.Script[*backEnd] {
	return script.Do((*backEnd).Align, func(b *backEnd) {
		t.load = mpi.Shared(b.Comm, t.network.TakeLoad)
		t.control.Send(b.handle(), signal(shutDown))
	})
}
