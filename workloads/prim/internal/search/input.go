package search

import (
	"hpcsim/machine/mpi"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/workloads/prim/internal/harness"
	"hpcsim/workloads/prim/internal/timeseries"
)

// bytesOf returns what some values take in the file: a generated one is a 32-bit integer, and a user's a 64-bit float.
func (w *workload) bytesOf(values int) sim.Bytes {
	if w.ts.Series.Exact != nil {
		return 8 * sim.Bytes(values)
	}
	return 4 * sim.Bytes(values)
}

func (w *workload) fileSize() sim.Bytes { return w.bytesOf(w.ts.Elements) }

func (w *workload) blocks() int { return harness.CeilDiv(int(w.fileSize()), int(w.reading.BufferSize)) }

// share returns the values that a rank reads. It examines the windows that start among them, so it needs those up to reach too.
func (w *workload) share(rank int) (first, end, reach int) {
	first, count := harness.EvenShare(w.ts.Elements, w.ts.Hosts, rank)
	return first, first + count, min(first+count+len(w.ts.Series.Query)-1, w.ts.Elements)
}

// withInput returns the problem with the whole series. A generated one is noise in the
// range of PrIM's, whose own repeats itself so that a match could not be told from the first.
func (w *workload) withInput() *timeseries.Problem {
	o := w.ts
	if o.Series.Values != nil {
		return &o
	}
	draw := func(purpose string, n int) []int32 {
		values, source := make([]int32, n), o.Noise(purpose, 0)
		for i := range values {
			values[i] = int32(source.Below(timeseries.Period, i))
		}
		return values
	}
	series, query := draw("series", o.Elements), draw("query", len(o.Series.Query))
	query[1] = (query[0] + timeseries.Period/2) % timeseries.Period // so that the shortest is not flat
	copy(series[w.matchAt:], query)
	o.Series.Values, o.Series.Query = series, query
	return &o
}

func encode(s *timeseries.Input) storage.Data {
	if s.Exact != nil {
		return mpi.Pack(s.Exact.Values)
	}
	return mpi.Pack(s.Values)
}

// A query is what the front end sends to the ranks. Exact is nil for a generated one.
type query struct {
	integers []int32
	exact    []float64
}

func queryOf(s *timeseries.Input) query {
	if s.Exact != nil {
		return query{s.Query, s.Exact.Query}
	}
	return query{integers: s.Query}
}

func (q query) size() sim.Bytes { return sim.Bytes(4*len(q.integers) + 8*len(q.exact)) }

// decode returns the problem of the part of the file, from value first on, that a rank has received.
func (w *workload) decode(first int, part storage.Data, q query) *timeseries.Problem {
	o, own := w.ts, *w.ts.Options
	o.Options = &own
	if s := &o.Series; s.Exact != nil {
		s.Exact, s.Values = s.Exact.Part(first, mpi.Unpack[float64](part), q.exact)
	} else {
		s.Values = mpi.Unpack[int32](part)
	}
	o.Series.Query, o.Elements = q.integers, len(o.Series.Values)
	return &o
}
