package prim

import (
	"fmt"

	"hpcsim/machine/pim"
	"hpcsim/sim/settings"
)

// gemv is GEMV: a dense matrix of uint32 times a vector.
func gemv() benchmark {
	b := matrixVector("gemv")
	b.run = func(s *session) outcome {
		const bound, hostPerElement = 50, 6
		matrix, vector := denseMatrix{s.noise("gemv", 0), bound, s.cols}, make([]uint32, s.cols)
		denseMatrix{s.noise("gemv", 1), bound, s.cols}.fill(0, vector)
		layout := s.gemvLayout()
		layout.pushArguments(s)
		layout.pushMatrix(s, matrix)
		layout.pushVector(s, vector)
		s.launch()
		expectAll(s, "the product", layout.readProduct(s), layout.dpuOf, func(row int) uint32 { return matrix.rowTimes(row, vector) })
		return outcome{check: "every element of the product equals the host's", padded: layout.padded(), hostOperations: hostPerElement * s.elements}
	}
	return b
}

// mlp is MLP: layers of GEMV with weights of 0 and 1. The host applies the ReLU between them.
func mlp() benchmark {
	b := matrixVector("mlp")
	b.keys = append(b.keys, "layers")
	b.run = func(s *session) outcome {
		const bound, hostPerElement = 2, 6
		vector, layout := make([]uint32, s.cols), s.gemvLayout()
		denseMatrix{s.noise("mlp input", 0), bound, s.cols}.fill(0, vector)
		layout.pushArguments(s)
		layout.pushVector(s, vector)
		for layer := range s.layers {
			weights := denseMatrix{s.noise("mlp", layer), bound, s.cols}
			layout.pushMatrix(s, weights)
			s.launch()
			check := func(output []uint32) []uint32 {
				expectAll(s, fmt.Sprint("layer ", layer), output, layout.dpuOf, func(row int) uint32 { return weights.rowTimes(row, vector) })
				return output
			}
			if layer == s.layers-1 {
				check(layout.readProduct(s))
				break
			}
			s.betweenLaunches(func() {
				output := check(layout.readProduct(s))
				clear(vector)
				for i, value := range output[:min(s.rows, s.cols)] {
					vector[i] = uint32(max(int32(value), 0))
				}
				s.host.Compute(s.cols)
				layout.pushVector(s, vector)
			})
		}
		return outcome{check: "every output of every layer equals the host's", padded: layout.padded(), hostOperations: hostPerElement * s.layers * s.elements}
	}
	return b
}

func matrixVector(name string) benchmark {
	const usualCols = 1024
	return benchmark{
		name: name, blockSize: 1024, elements: 8192 * usualCols, keys: []string{"block_size", "rows", "cols"},
		prepare: func(o *options, keys *settings.Table) { o.shapeMatrix(keys, usualCols) },
		program: func(o *options) (*pim.Program, heapUse) {
			return o.newProgram(4, func(t *pim.Tasklet) { multiplyRows(t, o.blockSize/4) }), heapUse{perTasklet: 2*o.blockSize + 16}
		},
		mram: func(o *options) sum {
			l := o.gemvLayout()
			return sum{{l.mostRows, 4 * o.cols, "row"}, {1, l.product - l.vector, "vector"}, {l.mostRows, 4, "product"}, {1, o.blockSize + 8, "overrun"}}
		},
	}
}

// A denseMatrix has random values below a bound, row after row.
type denseMatrix struct {
	noise
	bound uint32
	cols  int
}

func (m denseMatrix) fill(first int, into []uint32) {
	for i := range into {
		into[i] = m.below(m.bound, first+i)
	}
}

func (m denseMatrix) rowTimes(row int, vector []uint32) (sum uint32) {
	for col, value := range vector {
		sum += m.below(m.bound, row*m.cols+col) * value
	}
	return sum
}

// A gemvLayout deals the rows to the DPUs. Each has room for mostRows, an even number, then the vector and the product.
type gemvLayout struct {
	*options
	mostRows        int
	vector, product int
}

func (o *options) gemvLayout() gemvLayout {
	l := gemvLayout{options: o, mostRows: roundUp(ceilDiv(o.rows, o.dpus), 2)}
	l.vector = 4 * l.mostRows * o.cols
	l.product = l.vector + 4*roundUp(o.cols, 2)
	return l
}

func (l gemvLayout) padded() (elements int) {
	for dpu := range l.dpus {
		_, rows := evenShare(l.rows, l.dpus, dpu)
		elements += roundUp(rows, 2) * l.cols
	}
	return elements
}

func (l gemvLayout) dpuOf(row int) (dpu int) {
	for first, count := evenShare(l.rows, l.dpus, 0); row >= first+count; first, count = evenShare(l.rows, l.dpus, dpu) {
		dpu++
	}
	return dpu
}

func (l gemvLayout) pushArguments(s *session) {
	s.pushArguments(func(dpu int) []int {
		_, rows := evenShare(l.rows, l.dpus, dpu)
		return []int{rows, l.cols, l.vector, l.product}
	})
}

func (l gemvLayout) pushMatrix(s *session, m denseMatrix) {
	s.push(pim.ToDPU, pim.MRAMHeap, 0, l.vector, func(dpu int) pim.Buffer {
		firstRow, _ := evenShare(l.rows, l.dpus, dpu)
		return pim.Generated(l.mostRows*l.cols, func(first int, into []uint32) { m.fill(firstRow*l.cols+first, into) })
	})
}

func (l gemvLayout) pushVector(s *session, vector []uint32) {
	even := make([]uint32, roundUp(len(vector), 2))
	copy(even, vector)
	s.host.Must(s.set.CopyTo(pim.MRAMHeap, l.vector, pim.Slice(even)))
}

func (l gemvLayout) readProduct(s *session) (product []uint32) {
	parts := gather[uint32](s, pim.MRAMHeap, l.product, l.mostRows)
	for dpu := range l.dpus {
		_, rows := evenShare(l.rows, l.dpus, dpu)
		product = append(product, parts[dpu*l.mostRows:][:rows]...)
	}
	return product
}

// multiplyRows gives each tasklet a range of pairs of rows, since the smallest write is 8 bytes.
func multiplyRows(t *pim.Tasklet, width int) {
	const perElement, perElementOfLast, perShifted, perBlock, perRow, perPair = 9 - pim.CallCost, 13 - pim.CallCost, 5, 13, 35, 29
	arguments := begin(t)
	rows, cols, vectorAt, productAt := arguments[0], arguments[1], arguments[2], arguments[3]
	row, vector, pair := pim.Alloc[uint32](t, width+2), pim.Alloc[uint32](t, width), pim.Alloc[uint32](t, 2)
	firstPair, pairs := evenShare(ceilDiv(rows, 2), t.Count(), t.ID())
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
