package reduction

import (
	"math"

	"hpcsim/machine/mpi"
	"hpcsim/sim"
	"hpcsim/workloads"
)

type array = mpi.Sized[*partial]

func combineArrays(a, b array) array { return array{Value: combine(a.Value, b.Value), Size: a.Size} }

// TAU marks absent events, so three of its four passes need operators of its own,
// which network hardware cannot run and MPI libraries do not cut into parts.
var (
	userOperator = mpi.NewOp("skip absent", true, combineArrays)
	builtInMax   = mpi.OnSized(mpi.NewBuiltInOp("max", combine))
	builtInSum   = mpi.OnSized(mpi.NewBuiltInOp("sum", combine))
)

// A pass reduces one figure of a column for every event.
type pass struct {
	op       mpi.Op[array]
	identity float64
	merge    func(a, b float64) float64
	// term is a value's part in the figure, given what earlier passes found.
	term   func(value float64, sofar *statistic) float64
	figure func(*statistic) *float64
}

func add(a, b float64) float64                   { return a + b }
func itself(value float64, _ *statistic) float64 { return value }

// Absent is each operator's identity, not -1. The last pass sums squared
// distances from the mean that the one before gave every rank, which is stable.
var passes = []pass{
	{userOperator, math.Inf(1), math.Min, itself, func(s *statistic) *float64 { return &s.min }},
	{builtInMax, math.Inf(-1), math.Max, itself, func(s *statistic) *float64 { return &s.max }},
	{userOperator, 0, add, itself, func(s *statistic) *float64 { return &s.sum }},
	{userOperator, 0, add, func(value float64, s *statistic) float64 { return (value - s.mean()) * (value - s.mean()) }, func(s *statistic) *float64 { return &s.squares }},
}

// A counted figure carries the number of values in it.
type counted struct {
	figure float64
	count  int
}

// collate is one dump by MPI collectives, after unification.
func (r *run) collate(c *mpi.Comm, log *dumpLog, mine *partial, events, users unified) {
	s := mpi.Shared(c, func() *summary {
		return &summary{columns: r.columns, statistics: make([]statistic, events.count*len(r.columns))}
	})
	threads := mpi.Reduce(c, 0, mpi.Sized[int]{Value: r.source.threads(c.Rank()), Size: 4}, mpi.OnSized(mpi.Sum[int]()))
	if c.Rank() == 0 {
		log.summary, s.names, s.userEvents, s.threads = s, events.all.names, users.count, threads.Value
	}
	for p := range passes {
		for place := range r.columns {
			r.reduceColumn(c, s, &passes[p], place, mine, events)
		}
	}
	log.reduced = max(log.reduced, c.Now())
	r.reduceHistograms(c, s, mine, events.count)
}

func (r *run) reduceColumn(c *mpi.Comm, s *summary, p *pass, place int, mine *partial, events unified) {
	each := sim.Bytes(8)
	if r.columns[place].metric == "" {
		each = 4 // TAU sends counts as 32-bit integers
	}
	r.spendOnValues(c, len(events.mapping))
	all := mpi.Allreduce(c, array{Value: mine, Size: each * sim.Bytes(events.count)}, p.op).Value
	if int(all.ranks) != c.Size() {
		c.Abort(workloads.WrongAnswer("an allreduce gave it the data of %d ranks", all.ranks))
	}
	mpi.Shared(c, func() bool { r.evaluateColumn(c, s, p, place, all); return true })
}

func (r *run) evaluateColumn(c *mpi.Comm, s *summary, p *pass, place int, all *partial) {
	width := len(r.columns)
	figures := (&folding[counted]{
		length: len(s.statistics) / width, identity: counted{figure: p.identity},
		merge: func(a, b counted) counted { return counted{p.merge(a.figure, b.figure), a.count + b.count} },
		add: func(into []counted, rank int) {
			c.StopIfCancelled()
			r.eachValue(rank, r.columns[place], func(event int, value float64) {
				into[event] = counted{p.merge(into[event].figure, p.term(value, &s.statistics[event*width+place])), into[event].count + 1}
			})
		},
	}).evaluate(all)
	for event, result := range figures {
		statistic := &s.statistics[event*width+place]
		*p.figure(statistic), statistic.contributors = result.figure, result.count
	}
}

// reduceHistograms makes one reduce for each event that is kept, or one for all of them.
func (r *run) reduceHistograms(c *mpi.Comm, s *summary, mine *partial, events int) {
	batches := mpi.Shared(c, func() (batches [][]int) {
		s.keep(r.threshold)
		step := 1
		if r.batched {
			step = events
		}
		for first := 0; first < events; first += step {
			if cells := s.keptCells(first, first+step); cells != nil {
				batches = append(batches, cells)
			}
		}
		return batches
	})
	mpi.ReduceInTurn(c, 0, len(batches), builtInSum, func(i int) array {
		r.spendOnValues(c, len(batches[i]))
		return array{Value: mine, Size: 4 * sim.Bytes(len(batches[i])*r.binning.bins)}
	}, func(i int, all array) {
		r.fillHistograms(s, batches[i], all.Value, c.StopIfCancelled)
	})
}
