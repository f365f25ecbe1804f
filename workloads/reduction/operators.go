package reduction

import (
	"math"

	"hpcsim/machine/mpi"
)

// operators are all the arithmetic that combines the data of different ranks.
type operators struct {
	passes     []pass            // of collate
	statistics operator[moments] // the tree's statistics filter
	histograms operator[int]     // the tree's histogram filter, and collate's sum
}

// A pass reduces one figure of a column for every event.
type pass struct {
	operator[counted]
	// TAU marks absent events, so three of its four passes need operators of its own,
	// which network hardware cannot run and MPI libraries do not cut into parts.
	builtIn bool
	squares bool // of each value's distance from the mean that the pass before gave every rank, which is stable
	figure  func(*statistic) *float64
}

// Absent is each operator's identity, not -1.
func newOperators() operators {
	least := operator[counted]{counted{figure: math.Inf(1)}, func(a, b counted) counted { return counted{min(a.figure, b.figure), a.count + b.count} }}
	greatest := operator[counted]{counted{figure: math.Inf(-1)}, func(a, b counted) counted { return counted{max(a.figure, b.figure), a.count + b.count} }}
	sum := operator[counted]{merge: func(a, b counted) counted { return counted{a.figure + b.figure, a.count + b.count} }}
	return operators{
		passes: []pass{
			{operator: least, figure: func(s *statistic) *float64 { return &s.min }},
			{operator: greatest, builtIn: true, figure: func(s *statistic) *float64 { return &s.max }},
			{operator: sum, figure: func(s *statistic) *float64 { return &s.sum }},
			{operator: sum, squares: true, figure: func(s *statistic) *float64 { return &s.squares }},
		},
		statistics: operator[moments]{merge: mergeMoments},
		histograms: operator[int]{merge: func(a, b int) int { return a + b }},
	}
}

// A buffer is an array with the size that TAU's has.
type buffer[T any] = mpi.Sized[*array[T]]

func builtInOp[T any](name string, o *operator[T]) mpi.Op[buffer[T]] {
	return mpi.OnSized(mpi.NewBuiltInOp(name, o.combine))
}

func (p *pass) op() mpi.Op[buffer[counted]] {
	if p.builtIn {
		return builtInOp("max", &p.operator)
	}
	return mpi.NewOp("skip absent", true, func(a, b buffer[counted]) buffer[counted] {
		return buffer[counted]{Value: p.combine(a.Value, b.Value), Size: a.Size}
	})
}
