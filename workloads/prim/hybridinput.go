package prim

import (
	"hpcsim/machine/mpi"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// bytesOf returns what some values take in the file: a generated one is a 32-bit integer, and a user's a 64-bit float.
func (w *hybrid) bytesOf(values int) sim.Bytes {
	if w.ts.series.exact != nil {
		return 8 * sim.Bytes(values)
	}
	return 4 * sim.Bytes(values)
}

func (w *hybrid) fileSize() sim.Bytes { return w.bytesOf(w.ts.elements) }

func (w *hybrid) blocks() int { return ceilDiv(int(w.fileSize()), int(w.reading.BufferSize)) }

// share returns the values that a rank reads. It examines the windows that start among them, so it needs those up to reach too.
func (w *hybrid) share(rank int) (first, end, reach int) {
	first, count := evenShare(w.ts.elements, w.ts.hosts, rank)
	return first, first + count, min(first+count+len(w.ts.series.query)-1, w.ts.elements)
}

// withInput returns TS's options with the whole series. A generated one is noise in the
// range of PrIM's, whose own repeats itself so that a match could not be told from the first.
func (w *hybrid) withInput() *options {
	o := w.ts
	if o.series.values != nil {
		return &o
	}
	draw := func(purpose string, n int) []int32 {
		values, source := make([]int32, n), o.noise(purpose, 0)
		for i := range values {
			values[i] = int32(source.below(period, i))
		}
		return values
	}
	series, query := draw("series", o.elements), draw("query", len(o.series.query))
	query[1] = (query[0] + period/2) % period // so that the shortest is not flat
	copy(series[w.matchAt:], query)
	o.series.values, o.series.query = series, query
	return &o
}

func (s *seriesOptions) encode() storage.Data {
	if s.exact != nil {
		return mpi.Pack(s.exact.values)
	}
	return mpi.Pack(s.values)
}

// A query is what the front end sends to the ranks. Exact is nil for a generated one.
type query struct {
	integers []int32
	exact    []float64
}

func (s *seriesOptions) asQuery() query {
	if s.exact != nil {
		return query{s.query, s.exact.query}
	}
	return query{integers: s.query}
}

func (q query) size() sim.Bytes { return sim.Bytes(4*len(q.integers) + 8*len(q.exact)) }

// decode returns TS's options for the part of the file, from value first on, that a rank has received.
func (w *hybrid) decode(first int, part storage.Data, q query) *options {
	o := w.ts
	if s := &o.series; s.exact != nil {
		s.exact, s.values = s.exact.part(first, mpi.Unpack[float64](part), q.exact)
	} else {
		s.values = mpi.Unpack[int32](part)
	}
	o.series.query, o.elements = q.integers, len(o.series.values)
	return &o
}
