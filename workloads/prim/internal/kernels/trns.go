package kernels

import (
	"fmt"

	"hpcsim/machine/pim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/prim/internal/harness"
)

func readTile(keys *settings.Table) shape {
	return shape{
		rows: harness.CountKey("tile_rows", "trns: rows of a tile", 256).Default(16).Read(keys),
		cols: harness.CountKey("tile_cols", "trns: columns of a tile, and of the strip that a DPU gets", 256).Default(8).Read(keys),
	}
}

// transpose is TRNS. Each DPU gets a strip of n columns, row by row. It transposes
// each m × n tile of the strip, and then the grid of m-element pieces, both in place.
func transpose(o *harness.Options, matrix, tile shape) harness.Benchmark {
	const usualCols = 512
	return harness.Benchmark{
		Name: "trns", Stored: 16, UsualElements: 4096 * usualCols, Keys: []string{"rows", "cols", "tile_rows", "tile_cols"},
		Estimated: "those under its mutexes, which are fitted", Multiplies: true, Divides: true,
		Prepare: func(keys *settings.Table) {
			if bytes := 8 * tile.rows * tile.cols; bytes > pim.MaxDMA {
				keys.Reject(keys.FirstGiven("tile_rows", "tile_cols"), fmt.Sprintf("makes a tile of %d × %d × 8 B = %d B, and one DMA transfer moves %d", tile.rows, tile.cols, bytes, pim.MaxDMA),
					fmt.Sprintf("the nearest that fits is tile_rows = %d", pim.MaxDMA/8/tile.cols))
			}
			matrix.complete(keys, o, usualCols)
		},
		Program: func() (*pim.Program, harness.HeapUse) {
			return o.NewProgram(4, runTransposeStep, pim.InWRAM[uint32](counterSymbol, 1)), harness.HeapUse{PerTasklet: 2*8*tile.rows*tile.cols + 8}
		},
		MRAM: func() harness.Sum {
			return harness.Bytes(harness.RoundUp(matrix.rows, tile.rows), 8*tile.cols, "row").Plus(1, flagBytes(matrix, tile), "flags")
		},
		WRAMKnobs: []harness.Knob{{Key: "tile_rows", Value: &tile.rows, Bound: 1}},
		MRAMKnobs: matrix.knobs,
		Repeat:    func(s *harness.Session) harness.Outcome { return runTranspose(s, matrix, tile) },
	}
}

const counterSymbol = "counter"

// The steps that run on the DPUs. The first is the transfer itself.
const (
	tileStep = 2 + iota
	gridStep
)

func flagBytes(matrix, tile shape) int {
	return harness.RoundUp(harness.CeilDiv(matrix.rows, tile.rows)*tile.cols, 8)
}

func runTranspose(s *harness.Session, matrix, tile shape) harness.Outcome {
	const hostPerElement = 18
	m, n, values := tile.rows, tile.cols, s.Noise("trns", 0)
	rows, strips := harness.RoundUp(matrix.rows, m), harness.CeilDiv(matrix.cols, n)
	element := func(row, col int) int64 { return int64(values.At(row*strips*n + col)) }
	for firstStrip := 0; firstStrip < strips; firstStrip += s.DPUs {
		active := min(s.DPUs, strips-firstStrip)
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
			s.Push(pim.ToDPU, pim.MRAMHeap, 8*row*n, 8*n, onActive(func(dpu int) pim.Buffer { return pim.Slice(line[dpu*n:][:n]) }))
		}
		s.Host.Must(s.Set.CopyTo(pim.MRAMHeap, 8*rows*n, pim.Slice(make([]uint8, flagBytes(matrix, tile)))))
		for _, step := range []int{tileStep, gridStep} {
			s.PushArguments(func(dpu int) []int {
				if dpu >= active {
					return []int{step, 0, m, n}
				}
				return []int{step, rows / m, m, n}
			})
			s.Launch()
		}
		got := make([]int64, active*n*rows)
		s.Push(pim.FromDPU, pim.MRAMHeap, 0, 8*n*rows, onActive(func(dpu int) pim.Buffer { return pim.Slice(got[dpu*n*rows:][:n*rows]) }))
		harness.ExpectAll(s, "the transposed strips", got, harness.InSlicesOf(n*rows), func(i int) int64 { return element(i%rows, firstStrip*n+i/rows) })
	}
	return harness.Outcome{Check: "every element is where the host's transpose has it", Padded: rows * strips * n, HostOperations: hostPerElement * s.Elements}
}

func runTransposeStep(t *pim.Tasklet) {
	if t.ID() == 0 {
		pim.Global[uint32](t, counterSymbol)[0] = 0
	}
	arguments := harness.Begin(t)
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
