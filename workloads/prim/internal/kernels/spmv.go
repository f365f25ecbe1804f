package kernels

import (
	"math"

	"hpcsim/machine/pim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/prim/internal/harness"
)

// spmv is SpMV: a sparse matrix of float32 in compressed rows, times a vector. All its transfers are serial.
func spmv(o *harness.Options, in sparseInput) harness.Benchmark {
	const usualEntries = 64
	return harness.Benchmark{
		Name: "spmv", Stored: 40, UsualBlockSize: 256, UsualElements: 1 << 21, Keys: []string{"block_size", "matrix", "rows", "cols", "row_entries"},
		Estimated: "all, the floating-point multiply included", UsesOtherTypes: true,
		Prepare: func(keys *settings.Table) { in.prepare(keys, o, usualEntries, (*sparseInput).bandedEntries) },
		Program: func() (*pim.Program, harness.HeapUse) {
			return o.NewProgram(4, func(t *pim.Tasklet) { multiplySparse(t, o.BlockSize/4) }), harness.HeapUse{PerTasklet: 4 * o.BlockSize}
		},
		MRAM: func() harness.Sum {
			perDPU := spmvRows(in.matrix, o.DPUs)
			return harness.Bytes(in.matrix.fullest(perDPU), 8, "non-zeros").Plus(2*perDPU+2, 4, "row starts and product").Plus(harness.RoundUp(in.cols, 2), 4, "vector").Plus(1, o.BlockSize, "overrun")
		},
		MRAMKnobs: in.knobs,
		Repeat:    func(s *harness.Session) harness.Outcome { return runSparseProduct(s, in.matrix) },
	}
}

func spmvRows(m *sparseMatrix, dpus int) int {
	return harness.RoundUp(harness.CeilDiv(m.rows, dpus), 2)
}

func runSparseProduct(s *harness.Session, m *sparseMatrix) harness.Outcome {
	const hostPerNonZero = 6
	perDPU, draws := spmvRows(m, s.DPUs), s.Noise("spmv vector", 0)
	input := func(col int) float32 { return float32(draws.Below(2001, col))/1000 - 1 }
	vectorAt := 4 * (perDPU + 2)
	productAt := vectorAt + 4*harness.RoundUp(m.cols, 2)
	entriesAt := productAt + 4*perDPU
	rowsOf := func(dpu int) int { return harness.RoundUp(min(max(m.rows-dpu*perDPU, 0), perDPU), 2) }
	for i, dpu := range s.Set.DPUs() {
		first := i * perDPU
		s.Host.Must(dpu.CopyTo(harness.ArgumentsSymbol, 0, harness.ArgumentBuffer(rowsOf(i), vectorAt, productAt, entriesAt)))
		if rowsOf(i) == 0 {
			continue
		}
		entries := m.between(first, first+perDPU)
		s.Host.Must(dpu.CopyTo(pim.MRAMHeap, 0, harness.Generated(first, rowsOf(i)+2, func(row int) uint32 { return m.start(row) - m.start(first) })))
		s.Host.Must(dpu.CopyTo(pim.MRAMHeap, vectorAt, harness.Generated(0, harness.RoundUp(m.cols, 2), input)))
		s.Host.Must(dpu.CopyTo(pim.MRAMHeap, entriesAt, harness.Generated(0, 2*len(entries), func(word int) uint32 {
			if word%2 == 0 {
				return entries[word/2].col
			}
			return math.Float32bits(entries[word/2].value)
		})))
	}
	s.Launch()
	product := make([]float32, s.DPUs*perDPU)
	for i, dpu := range s.Set.DPUs() {
		s.Host.Must(dpu.CopyFrom(pim.MRAMHeap, productAt, pim.Slice(product[i*perDPU:][:rowsOf(i)])))
	}
	harness.ExpectAll(s, "the product", product[:m.rows], harness.InSlicesOf(perDPU), func(row int) (sum float32) {
		for _, e := range m.between(row, row+1) {
			sum += float32(e.value * input(int(e.col)))
		}
		return sum
	})
	return harness.Outcome{Check: "every element of the product equals the host's", Padded: s.Elements, HostOperations: hostPerNonZero * len(m.entries)}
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
		pim.Read(w.t, w.address+w.first*harness.SizeOf[T](), w.block)
	}
	return w.block[i-w.first]
}

func multiplySparse(t *pim.Tasklet, width int) {
	const perNonZero, perRow = 20, 20
	arguments := harness.Begin(t)
	firstPair, pairs := harness.EvenShare(arguments[0]/2, t.Count(), t.ID())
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
