package prim

import (
	"math"

	"hpcsim/machine/pim"
	"hpcsim/sim/settings"
)

// spmv is SpMV: a sparse matrix of float32 in compressed rows, times a vector. All its transfers are serial.
func spmv() benchmark {
	const usualEntries = 64
	return benchmark{
		name: "spmv", stored: 40, blockSize: 256, elements: 1 << 21, keys: []string{"block_size", "matrix", "rows", "cols", "row_entries"},
		estimated: "all, the floating-point multiply included",
		prepare:   func(o *options, keys *settings.Table) { o.prepareSparse(keys, usualEntries, bandedEntries) },
		program: func(o *options) (*pim.Program, heapUse) {
			return o.newProgram(4, func(t *pim.Tasklet) { multiplySparse(t, o.blockSize/4) }), heapUse{perTasklet: 4 * o.blockSize}
		},
		mram: func(o *options) sum {
			perDPU := o.spmvRows()
			return sum{{o.matrix.fullest(perDPU), 8, "non-zeros"}, {2*perDPU + 2, 4, "row starts and product"}, {roundUp(o.cols, 2), 4, "vector"}, {1, o.blockSize, "overrun"}}
		},
		run: runSparseProduct,
	}
}

func (o *options) spmvRows() int { return roundUp(ceilDiv(o.rows, o.dpus), 2) }

func runSparseProduct(s *session) outcome {
	const hostPerNonZero = 6
	m, perDPU, draws := s.matrix, s.spmvRows(), s.noise("spmv vector", 0)
	input := func(col int) float32 { return float32(draws.below(2001, col))/1000 - 1 }
	vectorAt := 4 * (perDPU + 2)
	productAt := vectorAt + 4*roundUp(m.cols, 2)
	entriesAt := productAt + 4*perDPU
	rowsOf := func(dpu int) int { return roundUp(min(max(m.rows-dpu*perDPU, 0), perDPU), 2) }
	for i, dpu := range s.set.DPUs() {
		first := i * perDPU
		s.host.Must(dpu.CopyTo(argumentsSymbol, 0, argumentBuffer(rowsOf(i), vectorAt, productAt, entriesAt)))
		if rowsOf(i) == 0 {
			continue
		}
		entries := m.between(first, first+perDPU)
		s.host.Must(dpu.CopyTo(pim.MRAMHeap, 0, generated(first, rowsOf(i)+2, func(row int) uint32 { return m.start(row) - m.start(first) })))
		s.host.Must(dpu.CopyTo(pim.MRAMHeap, vectorAt, generated(0, roundUp(m.cols, 2), input)))
		s.host.Must(dpu.CopyTo(pim.MRAMHeap, entriesAt, generated(0, 2*len(entries), func(word int) uint32 {
			if word%2 == 0 {
				return entries[word/2].col
			}
			return math.Float32bits(entries[word/2].value)
		})))
	}
	s.launch()
	product := make([]float32, s.dpus*perDPU)
	for i, dpu := range s.set.DPUs() {
		s.host.Must(dpu.CopyFrom(pim.MRAMHeap, productAt, pim.Slice(product[i*perDPU:][:rowsOf(i)])))
	}
	expectAll(s, "the product", product[:m.rows], inSlicesOf(perDPU), func(row int) (sum float32) {
		for _, e := range m.between(row, row+1) {
			sum += float32(e.value * input(int(e.col)))
		}
		return sum
	})
	return outcome{check: "every element of the product equals the host's", padded: s.elements, hostOperations: hostPerNonZero * len(m.entries)}
}

// A window holds one aligned block of an array in MRAM, and reads another when an index leaves it.
type window[T pim.Element] struct {
	t              *pim.Tasklet
	address, first int
	block          []T
}

func newWindow[T pim.Element](t *pim.Tasklet, address, width int) *window[T] {
	return &window[T]{t, address, -width, pim.Alloc[T](t, width)}
}

func (w *window[T]) at(i int) T {
	const perRefill = 8
	if i < w.first || i >= w.first+len(w.block) {
		w.first = i - i%len(w.block)
		w.t.Charge(perRefill)
		pim.Read(w.t, w.address+w.first*sizeOf[T](), w.block)
	}
	return w.block[i-w.first]
}

func multiplySparse(t *pim.Tasklet, width int) {
	const perNonZero, perRow = 20, 20
	arguments := begin(t)
	firstPair, pairs := evenShare(arguments[0]/2, t.Count(), t.ID())
	starts, vector, entries := newWindow[uint32](t, 0, width), newWindow[float32](t, arguments[1], width), newWindow[uint32](t, arguments[3], width)
	product := pim.Alloc[float32](t, width)
	for first, end := 2*firstPair, 2*(firstPair+pairs); first < end; first += width {
		tile := product[:min(width, end-first)]
		for i := range tile {
			var sum float32
			t.Charge(perRow)
			for e, last := int(starts.at(first+i)), int(starts.at(first+i+1)); e < last; e++ {
				col, value := entries.at(2*e), math.Float32frombits(entries.at(2*e+1))
				sum = pim.Add(t, sum, float32(pim.Mul(t, value, vector.at(int(col)))))
				t.Charge(perNonZero)
			}
			tile[i] = sum
		}
		pim.Write(t, arguments[2]+4*first, tile)
	}
}
