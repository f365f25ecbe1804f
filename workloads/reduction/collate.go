package reduction

import (
	"context"

	"hpcsim/machine/mpi"
	"hpcsim/sim"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/script"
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

// A member is a rank of the application under collate.
type member struct {
	rank
	summary *summary
	batches [][]int // the cells of each reduce of histograms
	calls   int     // allreduces so far

	threads             mpi.Sized[int]
	figures, allFigures buffer[counted]
}

// dump is a rank's part in one dump, after unification.
func (t *collator) dump() script.Script[*member] {
	return script.Of(
		script.Do(t.reduceThreads, t.beginStatistics),
		script.While(func(m *member) bool { return m.calls < len(t.passOps)*len(t.columns) }, script.Do(t.reduceColumn, t.takeColumn)),
		script.Do(t.beginHistograms, t.reduceHistograms),
	)
}

// derive works something out from what a rank has received. If the data is deferred, the first rank does it for all.
func derive[T any](r *run, c *mpi.Comm, compute func() T) T {
	if r.carriesData {
		return compute()
	}
	return mpi.Shared(c, compute)
}

func (t *collator) reduceThreads(m *member) {
	mpi.ReduceInto(m.Comm, 0, mpi.Sized[int]{Value: t.source.threads(m.Rank()), Size: 4}, t.sumThreads, &m.threads)
}

func (t *collator) beginStatistics(m *member) {
	s := derive(t.run, m.Comm, func() *summary {
		return &summary{columns: t.columns, statistics: make(bounds, m.events*len(t.columns))}
	})
	if log := &t.log[m.dump]; m.Rank() == 0 {
		log.summary, s.names, s.userEvents, s.threads = s, log.names.names, log.userEvents, m.threads.Value
	}
	t.known[m.Rank()].bounds, m.summary, m.calls, m.figures.Value = &s.statistics, s, 0, deferredArray[counted](m.Rank())
}

// turn returns the pass and the column of a rank's present allreduce.
func (t *collator) turn(m *member) (pass, place int) {
	return m.calls / len(t.columns), m.calls % len(t.columns)
}

func (t *collator) reduceColumn(m *member) {
	pass, place := t.turn(m)
	if m.figures.Size = 8 * sim.Bytes(m.events); t.columns[place].metric == "" {
		m.figures.Size /= 2 // TAU sends counts as 32-bit integers
	}
	if t.spendOnValues(m.Comm, len(t.known[m.Rank()].mapping)); t.carriesData {
		m.figures.Value = t.figures(&t.operators.passes[pass], place, m.events).arrayOf(m.Rank())
	}
	mpi.AllreduceInto(m.Comm, m.figures, t.passOps[pass], &m.allFigures)
}

func (t *collator) takeColumn(m *member) {
	all := m.allFigures.Value
	if int(all.ranks) != m.Size() {
		m.Abort(workloads.WrongAnswer("an allreduce gave it the data of %d ranks", all.ranks))
	}
	derive(t.run, m.Comm, func() bool {
		pass, place := t.turn(m)
		p, statistics := &t.operators.passes[pass], m.summary.statistics
		figures := t.figures(p, place, m.events)
		t.arithmetic.do(func(ctx context.Context) {
			for event, result := range figures.valuesOf(ctx, all) {
				statistic := &statistics[event*len(t.columns)+place]
				*p.figure(statistic), statistic.contributors = result.figure, result.count
			}
		})
		return true
	})
	m.calls++
}

// beginHistograms plans one reduce for each event that is kept, or one for all of them.
func (t *collator) beginHistograms(m *member) {
	t.log[m.dump].reduced = max(t.log[m.dump].reduced, m.Now())
	m.batches = derive(t.run, m.Comm, func() (batches [][]int) {
		t.arithmetic.wait(m.Process())
		m.summary.keep(t.threshold)
		step := 1
		if t.batched {
			step = m.events
		}
		for first := 0; first < m.events; first += step {
			if cells := m.summary.keptCells(first, first+step); cells != nil {
				batches = append(batches, cells)
			}
		}
		return batches
	})
}

func (t *collator) reduceHistograms(m *member) {
	// A rank calls this for each event, so it reads only what it has captured.
	deferred, batches, process, threads := deferredArray[int](m.Rank()), m.batches, m.Process(), t.source.threads(m.Rank())
	mpi.ReduceInTurn(m.Comm, 0, len(batches), t.sumCounts, func(i int) buffer[int] {
		mine := deferred
		if process.Charge(t.timeForValues(len(batches[i]), threads)); t.carriesData {
			mine = t.counters(batches[i]).arrayOf(m.Rank())
		}
		return buffer[int]{Value: mine, Size: 4 * sim.Bytes(len(batches[i])*t.binning.bins)}
	}, func(i int, all buffer[int]) {
		t.takeHistograms(m.summary, batches[i], all.Value)
	})
}
