package prim

import (
	"fmt"

	"hpcsim/machine/pim"
	"hpcsim/sim/settings"
)

// transpose is TRNS. Each DPU gets a strip of n columns, row by row. It transposes
// each m × n tile of the strip, and then the grid of m-element pieces, both in place.
func transpose() benchmark {
	const usualCols = 512
	return benchmark{
		name: "trns", stored: 16, elements: 4096 * usualCols, keys: []string{"rows", "cols", "tile_rows", "tile_cols"},
		estimated: "those under its mutexes, which are fitted",
		prepare: func(o *options, keys *settings.Table) {
			if bytes := 8 * o.tileRows * o.tileCols; bytes > pim.MaxDMA {
				keys.Reject(keys.FirstGiven("tile_rows", "tile_cols"), fmt.Sprintf("makes a tile of %d × %d × 8 B = %d B, and one DMA transfer moves %d", o.tileRows, o.tileCols, bytes, pim.MaxDMA),
					fmt.Sprintf("the nearest that fits is tile_rows = %d", pim.MaxDMA/8/o.tileCols))
			}
			o.shapeMatrix(keys, usualCols)
		},
		program: func(o *options) (*pim.Program, heapUse) {
			return o.newProgram(4, runTransposeStep, pim.InWRAM[uint32](counterSymbol, 1)), heapUse{perTasklet: 2*8*o.tileRows*o.tileCols + 8}
		},
		mram: func(o *options) sum {
			return sum{{roundUp(o.rows, o.tileRows), 8 * o.tileCols, "row"}, {1, o.flagBytes(), "flags"}}
		},
		run: runTranspose,
	}
}

const counterSymbol = "counter"

// The steps that run on the DPUs. The first is the transfer itself.
const (
	tileStep = 2 + iota
	gridStep
)

func (o *options) flagBytes() int { return roundUp(ceilDiv(o.rows, o.tileRows)*o.tileCols, 8) }

func runTranspose(s *session) outcome {
	const hostPerElement = 18
	m, n, values := s.tileRows, s.tileCols, s.noise("trns", 0)
	rows, strips := roundUp(s.rows, m), ceilDiv(s.cols, n)
	element := func(row, col int) int64 { return int64(values.at(row*strips*n + col)) }
	for firstStrip := 0; firstStrip < strips; firstStrip += s.dpus {
		active := min(s.dpus, strips-firstStrip)
		onActive := func(bufferOf func(dpu int) pim.Buffer) func(int) pim.Buffer {
			return func(dpu int) pim.Buffer {
				if dpu >= active {
					return pim.Buffer{}
				}
				return bufferOf(dpu)
			}
		}
		line := make([]int64, active*n)
		for row := range rows {
			for i := range line {
				line[i] = element(row, firstStrip*n+i)
			}
			s.push(pim.ToDPU, pim.MRAMHeap, 8*row*n, 8*n, onActive(func(dpu int) pim.Buffer { return pim.Slice(line[dpu*n:][:n]) }))
		}
		s.host.Must(s.set.CopyTo(pim.MRAMHeap, 8*rows*n, pim.Slice(make([]uint8, s.flagBytes()))))
		for _, step := range []int{tileStep, gridStep} {
			s.pushArguments(func(dpu int) []int {
				if dpu >= active {
					return []int{step, 0, m, n}
				}
				return []int{step, rows / m, m, n}
			})
			s.launch()
		}
		got := make([]int64, active*n*rows)
		s.push(pim.FromDPU, pim.MRAMHeap, 0, 8*n*rows, onActive(func(dpu int) pim.Buffer { return pim.Slice(got[dpu*n*rows:][:n*rows]) }))
		expectAll(s, "the transposed strips", got, inSlicesOf(n*rows), func(i int) int64 { return element(i%rows, firstStrip*n+i/rows) })
	}
	return outcome{check: "every element is where the host's transpose has it", padded: rows * strips * n, hostOperations: hostPerElement * s.elements}
}

func runTransposeStep(t *pim.Tasklet) {
	if t.ID() == 0 {
		pim.Global[uint32](t, counterSymbol)[0] = 0
	}
	arguments := begin(t)
	if tiles, m, n := arguments[1], arguments[2], arguments[3]; arguments[0] == tileStep {
		transposeTiles(t, tiles, m, n)
	} else {
		transposeGrid(t, tiles, m, n)
	}
}

// transposedPlace returns where element i of a matrix goes when that is transposed, and charges for the arithmetic.
func transposedPlace(t *pim.Tasklet, i, rows, cols int) int {
	row := pim.Div(t, uint32(i), uint32(cols))
	return int(pim.Mul(t, uint32(i), uint32(rows)) - pim.Mul(t, uint32(rows*cols-1), row))
}

func transposeTiles(t *pim.Tasklet, tiles, m, n int) {
	const perElement, perTile = 20 - 3*pim.CallCost, 30 // the second is estimated
	tile, transposed := pim.Alloc[int64](t, m*n), pim.Alloc[int64](t, m*n)
	for i := t.ID(); i < tiles; i += t.Count() {
		t.Charge(perTile)
		pim.Read(t, 8*i*m*n, tile)
		for from, value := range tile {
			transposed[transposedPlace(t, from, m, n)] = value
		}
		t.Charge(perElement * m * n)
		pim.Write(t, 8*i*m*n, transposed)
	}
}

// transposeGrid follows the cycles of the permutation. Several tasklets may work along one; a flag for each piece says that it has been filled.
func transposeGrid(t *pim.Tasklet, tiles, m, n int) {
	const perMove, perCopied = 35 - 4*pim.CallCost, 6
	const toCount, toTest, toSet = 4, 5, 3 // estimated, and the last two then fitted to set S1
	carried, displaced, flags := pim.Alloc[int64](t, m), pim.Alloc[int64](t, m), pim.Alloc[uint8](t, 8)
	counter, counterLock, flagLock := pim.Global[uint32](t, counterSymbol), t.Mutex(counterSymbol), t.Mutex("flags")
	nextStart := func() int {
		counterLock.Lock(t)
		start := counter[0]
		counter[0]++
		t.Charge(toCount)
		counterLock.Unlock(t)
		return int(start)
	}
	filled := func(piece int, set bool) (was bool) {
		address := 8*tiles*m*n + piece&^7
		flagLock.Lock(t)
		pim.Read(t, address, flags)
		t.Charge(toTest)
		if was = flags[piece%8] != 0; set {
			flags[piece%8] = 1
			t.Charge(toSet)
			pim.Write(t, address, flags)
		}
		flagLock.Unlock(t)
		return was
	}
	addressOf := func(piece int) int { return 8 * int(pim.Mul(t, uint32(piece), uint32(m))) }
	for start := nextStart(); start < tiles*n-1; start = nextStart() {
		next := transposedPlace(t, start, tiles, n)
		if next == start {
			continue
		}
		pim.Read(t, addressOf(start), carried)
		for done := filled(start, false); !done; next = transposedPlace(t, next, tiles, n) {
			address := addressOf(next)
			pim.Read(t, address, displaced)
			if done = filled(next, true); !done {
				pim.Write(t, address, carried)
			}
			copy(carried, displaced)
			t.Charge(perMove + perCopied*m)
		}
	}
}
