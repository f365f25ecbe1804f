package kernels

import (
	"fmt"

	"hpcsim/machine/pim"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/prim/internal/harness"
)

// gemv is GEMV: a dense matrix of uint32 times a vector.
func gemv(o *harness.Options, m shape) harness.Benchmark {
	b := matrixVector(o, "gemv", &m)
	b.Repeat = func(s *harness.Session) harness.Outcome {
		const bound, hostPerElement = 50, 6
		matrix, vector := denseMatrix{s.Noise("gemv", 0), bound, m.cols}, make([]uint32, m.cols)
		denseMatrix{s.Noise("gemv", 1), bound, m.cols}.fill(0, vector)
		layout := newGEMVLayout(o, m)
		layout.pushArguments(s)
		layout.pushMatrix(s, matrix)
		layout.pushVector(s, vector)
		s.Launch()
		harness.ExpectAll(s, "the product", layout.readProduct(s), layout.dpuOf, func(row int) uint32 { return matrix.rowTimes(row, vector) })
		return harness.Outcome{Check: "every element of the product equals the host's", Padded: layout.padded(), HostOperations: hostPerElement * s.Elements}
	}
	return b
}

func readLayers(keys *settings.Table) int {
	return harness.CountKey("layers", "mlp: layers of the network", 1000).Default(3).Read(keys)
}

// mlp is MLP: layers of GEMV with weights of 0 and 1. The host applies the ReLU between them.
func mlp(o *harness.Options, m shape, layers int) harness.Benchmark {
	b := matrixVector(o, "mlp", &m)
	b.Keys = append(b.Keys, "layers")
	b.Repeat = func(s *harness.Session) harness.Outcome {
		const bound, hostPerElement = 2, 6
		vector, layout := make([]uint32, m.cols), newGEMVLayout(o, m)
		denseMatrix{s.Noise("mlp input", 0), bound, m.cols}.fill(0, vector)
		layout.pushArguments(s)
		layout.pushVector(s, vector)
		for layer := range layers {
			weights := denseMatrix{s.Noise("mlp", layer), bound, m.cols}
			layout.pushMatrix(s, weights)
			s.Launch()
			check := func(output []uint32) []uint32 {
				harness.ExpectAll(s, fmt.Sprint("layer ", layer), output, layout.dpuOf, func(row int) uint32 { return weights.rowTimes(row, vector) })
				return output
			}
			if layer == layers-1 {
				check(layout.readProduct(s))
				break
			}
			s.BetweenLaunches(func() {
				output := check(layout.readProduct(s))
				clear(vector)
				for i, value := range output[:min(m.rows, m.cols)] {
					vector[i] = uint32(max(int32(value), 0))
				}
				s.Host.Compute(m.cols)
				layout.pushVector(s, vector)
			})
		}
		return harness.Outcome{Check: "every output of every layer equals the host's", Padded: layout.padded(), HostOperations: hostPerElement * layers * s.Elements}
	}
	return b
}

func matrixVector(o *harness.Options, name string, m *shape) harness.Benchmark {
	const usualCols = 1024
	return harness.Benchmark{
		Name: name, UsualBlockSize: 1024, UsualElements: 8192 * usualCols, Keys: []string{"block_size", "rows", "cols"}, Multiplies: true,
		Prepare:    func(keys *settings.Table) { m.complete(keys, o, usualCols) },
		MRAMKnobs:  m.knobs,
		MoreMemory: func() sim.Bytes { return 16 * sim.Bytes(m.rows+m.cols) },
		Program: func() (*pim.Program, harness.HeapUse) {
			return o.NewProgram(4, func(t *pim.Tasklet) { multiplyRows(t, o.BlockSize/4) }), harness.HeapUse{PerTasklet: 2*o.BlockSize + 16}
		},
		MRAM: func() harness.Sum {
			l := newGEMVLayout(o, *m)
			return harness.Bytes(l.mostRows, 4*m.cols, "row").Plus(1, l.product-l.vector, "vector").Plus(l.mostRows, 4, "product").Plus(1, o.BlockSize+8, "overrun")
		},
	}
}

// A denseMatrix has random values below a bound, row after row.
type denseMatrix struct {
	harness.Noise
	bound uint32
	cols  int
}

func (m denseMatrix) fill(first int, into []uint32) {
	for i := range into {
		into[i] = m.Below(m.bound, first+i)
	}
}

func (m denseMatrix) rowTimes(row int, vector []uint32) (sum uint32) {
	for col, value := range vector {
		sum += m.Below(m.bound, row*m.cols+col) * value
	}
	return sum
}

// A gemvLayout deals the rows to the DPUs. Each has room for mostRows, an even number, then the vector and the product.
type gemvLayout struct {
	shape
	dpus            int
	mostRows        int
	vector, product int
}

func newGEMVLayout(o *harness.Options, m shape) gemvLayout {
	l := gemvLayout{shape: m, dpus: o.DPUs, mostRows: harness.RoundUp(harness.CeilDiv(m.rows, o.DPUs), 2)}
	l.vector = 4 * l.mostRows * m.cols
	l.product = l.vector + 4*harness.RoundUp(m.cols, 2)
	return l
}

func (l gemvLayout) padded() (elements int) {
	for dpu := range l.dpus {
		_, rows := harness.EvenShare(l.rows, l.dpus, dpu)
		elements += harness.RoundUp(rows, 2) * l.cols
	}
	return elements
}

func (l gemvLayout) dpuOf(row int) (dpu int) {
	for first, count := harness.EvenShare(l.rows, l.dpus, 0); row >= first+count; first, count = harness.EvenShare(l.rows, l.dpus, dpu) {
		dpu++
	}
	return dpu
}

func (l gemvLayout) pushArguments(s *harness.Session) {
	s.PushArguments(func(dpu int) []int {
		_, rows := harness.EvenShare(l.rows, l.dpus, dpu)
		return []int{rows, l.cols, l.vector, l.product}
	})
}

func (l gemvLayout) pushMatrix(s *harness.Session, m denseMatrix) {
	s.Push(pim.ToDPU, pim.MRAMHeap, 0, l.vector, func(dpu int) pim.Buffer {
		firstRow, _ := harness.EvenShare(l.rows, l.dpus, dpu)
		return pim.Generated(l.mostRows*l.cols, func(first int, into []uint32) { m.fill(firstRow*l.cols+first, into) })
	})
}

func (l gemvLayout) pushVector(s *harness.Session, vector []uint32) {
	even := make([]uint32, harness.RoundUp(len(vector), 2))
	copy(even, vector)
	s.Host.Must(s.Set.CopyTo(pim.MRAMHeap, l.vector, pim.Slice(even)))
}

func (l gemvLayout) readProduct(s *harness.Session) (product []uint32) {
	parts := harness.Gather[uint32](s, pim.MRAMHeap, l.product, l.mostRows)
	for dpu := range l.dpus {
		_, rows := harness.EvenShare(l.rows, l.dpus, dpu)
		product = append(product, parts[dpu*l.mostRows:][:rows]...)
	}
	return product
}

// multiplyRows gives each tasklet a range of pairs of rows, since the smallest write is 8 bytes.
func multiplyRows(t *pim.Tasklet, width int) {
	const perElement, perElementOfLast, perShifted, perBlock, perRow, perPair = 9 - pim.CallCost, 13 - pim.CallCost, 5, 13, 35, 29
	arguments := harness.Begin(t)
	rows, cols, vectorAt, productAt := arguments[0], arguments[1], arguments[2], arguments[3]
	row, vector, pair := pim.Alloc[uint32](t, width+2), pim.Alloc[uint32](t, width), pim.Alloc[uint32](t, 2)
	firstPair, pairs := harness.EvenShare(harness.CeilDiv(rows, 2), t.Count(), t.ID())
	for p := firstPair; p < firstPair+pairs; p++ {
		for half := range pair {
			start := (2*p + half) * cols
			pair[half] = 0
			t.Charge(perRow)
			for col := 0; col < cols; col += width {
				n, cost := min(width, cols-col), perElement
				t.Charge(perBlock)
				pim.Read(t, 4*(start&^1+col), row[:width])
				pim.Read(t, vectorAt+4*col, vector)
				if start%2 == 1 {
					pim.Read(t, 4*(start&^1+col+width), row[width:])
					copy(row, row[1:])
					t.Charge(perShifted * width)
				}
				if col+n == cols {
					cost = perElementOfLast
				}
				pair[half] += dot(row[:n], vector)
				t.Charge(cost*n + pim.MulCosts(t, row[:n], vector))
			}
		}
		t.Charge(perPair)
		pim.Write(t, productAt+8*p, pair)
	}
}

func dot(a, b []uint32) (sum uint32) {
	for i, value := range b[:len(a)] {
		sum += a[i] * value
	}
	return sum
}
