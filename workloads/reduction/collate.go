package reduction

import (
	"hpcsim/machine/mpi"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A collator is TAU's reduction by MPI collectives.
type collator struct {
	*run
	passOps    []mpi.Op[buffer[counted]]
	sumThreads mpi.Op[mpi.Sized[int]]
	sumCounts  mpi.Op[buffer[int]]
}

func newCollator(r *run) *collator {
	t := &collator{run: r, sumThreads: mpi.OnSized(mpi.Sum[int]()), sumCounts: builtInOp("sum", &r.operators.histograms)}
	for p := range r.operators.passes {
		t.passOps = append(t.passOps, r.operators.passes[p].op())
	}
	return t
}

// dump is a rank's part in one dump, after unification.
func (t *collator) dump(c *mpi.Comm, log *dumpLog, events, users unified) {
	s := derive(t.run, c, func() *summary {
		return &summary{columns: t.columns, statistics: make(bounds, events.count*len(t.columns))}
	})
	t.known[c.Rank()].bounds = &s.statistics
	threads := mpi.Reduce(c, 0, mpi.Sized[int]{Value: t.source.threads(c.Rank()), Size: 4}, t.sumThreads)
	if c.Rank() == 0 {
		log.summary, s.names, s.userEvents, s.threads = s, events.all.names, users.count, threads.Value
	}
	mine := deferredArray[counted](c.Rank())
	for p := range t.passOps {
		for place := range t.columns {
			t.reduceColumn(c, s, p, place, mine, events)
		}
	}
	log.reduced = max(log.reduced, c.Now())
	t.reduceHistograms(c, s, events.count)
}

// derive works something out from what a rank has received. If the data is deferred, the first rank does it for all.
func derive[T any](r *run, c *mpi.Comm, compute func() T) T {
	if r.carriesData {
		return compute()
	}
	return mpi.Shared(c, compute)
}

func (t *collator) reduceColumn(c *mpi.Comm, s *summary, pass, place int, mine *array[counted], events unified) {
	p, each := &t.operators.passes[pass], sim.Bytes(8)
	if t.columns[place].metric == "" {
		each = 4 // TAU sends counts as 32-bit integers
	}
	if t.spendOnValues(c, len(events.mapping)); t.carriesData {
		mine = t.figures(p, place, events.count).arrayOf(c.Rank())
	}
	all := mpi.Allreduce(c, buffer[counted]{Value: mine, Size: each * sim.Bytes(events.count)}, t.passOps[pass]).Value
	if int(all.ranks) != c.Size() {
		c.Abort(workloads.WrongAnswer("an allreduce gave it the data of %d ranks", all.ranks))
	}
	derive(t.run, c, func() bool {
		for event, result := range t.figures(p, place, events.count).valuesOf(all, c.StopIfCancelled) {
			statistic := &s.statistics[event*len(t.columns)+place]
			*p.figure(statistic), statistic.contributors = result.figure, result.count
		}
		return true
	})
}

// reduceHistograms makes one reduce for each event that is kept, or one for all of them.
func (t *collator) reduceHistograms(c *mpi.Comm, s *summary, events int) {
	batches := derive(t.run, c, func() (batches [][]int) {
		s.keep(t.threshold)
		step := 1
		if t.batched {
			step = events
		}
		for first := 0; first < events; first += step {
			if cells := s.keptCells(first, first+step); cells != nil {
				batches = append(batches, cells)
			}
		}
		return batches
	})
	mine := deferredArray[int](c.Rank())
	mpi.ReduceInTurn(c, 0, len(batches), t.sumCounts, func(i int) buffer[int] {
		if t.spendOnValues(c, len(batches[i])); t.carriesData {
			mine = t.counters(batches[i]).arrayOf(c.Rank())
		}
		return buffer[int]{Value: mine, Size: 4 * sim.Bytes(len(batches[i])*t.binning.bins)}
	}, func(i int, all buffer[int]) {
		s.setHistograms(batches[i], t.counters(batches[i]).valuesOf(all.Value, c.StopIfCancelled))
	})
}
