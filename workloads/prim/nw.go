package prim

import (
	"cmp"
	"fmt"
	"math"

	"hpcsim/machine/pim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

const (
	gapPenalty = 1
	// margin is the columns left of a block. The second holds its neighbour's scores, and the first keeps rows aligned for DMA.
	margin = 2
)

// needlemanWunsch is NW: the score matrix of a global alignment of two sequences. Its blocks are
// filled an anti-diagonal a launch, and within a block the tasklets share each anti-diagonal of tiles.
func needlemanWunsch() benchmark {
	return benchmark{
		name: "nw", stored: 14, elements: 1024 * 1024, keys: []string{"block_length", "tile_length"}, estimated: "all",
		prepare: func(o *options, keys *settings.Table) {
			length := int(math.Ceil(math.Sqrt(float64(cmp.Or(o.elements, o.benchmark.elements)))))
			o.rows, o.elements = length, length*length
			if o.tileLength%2 != 0 {
				keys.Reject("tile_length", fmt.Sprintf("cannot be %d: a DMA transfer moves scores in pairs", o.tileLength), fmt.Sprint("use ", o.tileLength+1))
			} else if o.blockLength%o.tileLength != 0 {
				keys.Reject("block_length", fmt.Sprintf("cannot be %d: it must be whole tiles of %d", o.blockLength, o.tileLength), fmt.Sprint("use ", roundUp(o.blockLength, o.tileLength)))
			}
		},
		program: func(o *options) (*pim.Program, heapUse) {
			k := o.tileLength
			return o.newProgram(2, func(t *pim.Tasklet) { fillBlocks(t, k) }), heapUse{perTasklet: 4 * ((k+1)*(k+margin) + k*k)}
		},
		mram: func(o *options) sum {
			side := o.blockSide()
			blocks := ceilDiv(ceilDiv(o.rows, side), o.dpus)
			return sum{{blocks * (side + 1), 4 * (side + margin), "scores"}, {blocks * side, 4 * side, "substitution values"}}
		},
		run: runAlignment,
	}
}

func (o *options) blockSide() int {
	return cmp.Or(o.blockLength, roundUp(ceilDiv(o.rows, o.dpus), o.tileLength))
}

// An nwBlock is the side of a block. In MRAM it has the scores with the row above and the margin, then the substitution values.
type nwBlock int

func (b nwBlock) scoreAt(row, col int) int        { return 4 * (row*(int(b)+margin) + col) }
func (b nwBlock) substitutionAt(row, col int) int { return b.scoreAt(int(b)+1, 0) + 4*(row*int(b)+col) }
func (b nwBlock) bytes() int                      { return b.substitutionAt(int(b), 0) }

// An alignment is the host's copy of the problem. Row 0 and column margin-1 of the scores are the border.
type alignment struct {
	first, second []uint32
	scores        []int32
	stride        int
}

func newAlignment(s *session, length int) *alignment {
	const letters = 10
	a := &alignment{first: make([]uint32, length), second: make([]uint32, length), stride: length + margin}
	a.scores = make([]int32, (length+1)*a.stride)
	denseMatrix{noise: s.noise("nw", 0), bound: letters}.fill(0, a.first)
	denseMatrix{noise: s.noise("nw", 1), bound: letters}.fill(0, a.second)
	for i := 1; i <= length; i++ {
		a.scores[i*a.stride+margin-1], a.scores[margin-1+i] = int32(-i*gapPenalty), int32(-i*gapPenalty)
	}
	return a
}

func (a *alignment) substitution(row, col int) int32 {
	const match, mismatch = 5, -2
	if a.first[row] == a.second[col] {
		return match
	}
	return mismatch
}

func runAlignment(s *session) outcome {
	const hostPerCell = 12
	side, block := s.blockSide(), nwBlock(s.blockSide())
	perSide := ceilDiv(s.rows, side)
	a := newAlignment(s, perSide*side)
	for diagonal := range 2*perSide - 1 {
		firstRow, count := antiDiagonal(diagonal, perSide)
		// moveRows moves the same row of each DPU's block in one transfer, as PrIM does.
		moveRows := func(direction pim.Direction, from, to, size int, addressOf func(row int) int, bufferOf func(row, col int) pim.Buffer) {
			for slot := range ceilDiv(count, s.dpus) {
				for row := from; row < to; row++ {
					s.push(direction, pim.MRAMHeap, slot*block.bytes()+addressOf(row), size, func(dpu int) pim.Buffer {
						if i := slot*s.dpus + dpu; i < count {
							return bufferOf((firstRow+i)*side+row, (diagonal-firstRow-i)*side)
						}
						return pim.Buffer{}
					})
				}
			}
		}
		scores := func(skip int) func(row, col int) pim.Buffer {
			return func(row, col int) pim.Buffer { return pim.Slice(a.scores[row*a.stride+col:][skip : margin+side]) }
		}
		s.pushArguments(func(dpu int) []int { return []int{ceilDiv(max(count-dpu, 0), s.dpus), side} })
		s.betweenLaunches(func() {
			moveRows(pim.ToDPU, 0, side+1, 4*(margin+side), func(row int) int { return block.scoreAt(row, 0) }, scores(0))
		})
		moveRows(pim.ToDPU, 0, side, 4*side, func(row int) int { return block.substitutionAt(row, 0) }, func(row, col int) pim.Buffer {
			values := make([]int32, side)
			for i := range values {
				values[i] = a.substitution(row, col+i)
			}
			return pim.Slice(values)
		})
		s.launch()
		moveRows(pim.FromDPU, 1, side+1, 4*side, func(row int) int { return block.scoreAt(row, margin) }, scores(margin))
	}
	// By induction from the border, this is the serial recurrence.
	expectAll(s, "the scores", a.scores[a.stride:], func(i int) int { return a.dpuOf(s, i) }, func(i int) int32 {
		row, col, at := i/a.stride, i%a.stride-margin, i+a.stride
		if col < 0 {
			return int32(-(row + 1) * gapPenalty * (col + margin))
		}
		return max(a.scores[at-a.stride-1]+a.substitution(row, col), a.scores[at-1]-gapPenalty, a.scores[at-a.stride]-gapPenalty)
	})
	score := a.scores[s.rows*a.stride+margin-1+s.rows]
	return outcome{
		check: "every score equals the host's", padded: perSide * side * perSide * side, hostOperations: hostPerCell * s.elements,
		describe: func(r *workloads.Result) {
			workloads.SetDetail(r, "sequence_length", s.rows)
			workloads.SetDetail(r, "score", score)
		},
	}
}

func (a *alignment) dpuOf(s *session, cell int) int {
	row, col := cell/a.stride/s.blockSide(), max(cell%a.stride-margin, 0)/s.blockSide()
	firstRow, _ := antiDiagonal(row+col, len(a.first)/s.blockSide())
	return (row - firstRow) % s.dpus
}

// antiDiagonal returns the top row and the length of an anti-diagonal of a square.
func antiDiagonal(number, side int) (firstRow, count int) {
	firstRow = max(number-side+1, 0)
	return firstRow, min(number, side-1) - firstRow + 1
}

func fillBlocks(t *pim.Tasklet, k int) {
	const perCell, perTransfer, perTile, perDiagonal = 12, 8, 20, 20
	arguments := begin(t)
	block, tiles, stride := nwBlock(arguments[1]), arguments[1]/k, k+margin
	scores, substitutions := pim.Alloc[int32](t, (k+1)*stride), pim.Alloc[int32](t, k*k)
	fillTile := func(base, top, left int) {
		t.Charge(perTile + perTransfer*(1+2*k))
		pim.Read(t, base+block.scoreAt(top, left), scores[:stride])
		for row := range k {
			pim.Read(t, base+block.scoreAt(top+1+row, left), scores[(row+1)*stride:][:margin])
			pim.Read(t, base+block.substitutionAt(top+row, left), substitutions[row*k:][:k])
		}
		for row := range k {
			for col := range k {
				at := (row+1)*stride + margin + col
				scores[at] = max(scores[at-stride-1]+substitutions[row*k+col], scores[at-1]-gapPenalty, scores[at-stride]-gapPenalty)
			}
		}
		t.Charge(perCell*k*k + perTransfer*k)
		for row := range k {
			pim.Write(t, base+block.scoreAt(top+1+row, left+margin), scores[(row+1)*stride+margin:][:k])
		}
	}
	for slot := range arguments[0] {
		for diagonal := range 2*tiles - 1 {
			firstRow, count := antiDiagonal(diagonal, tiles)
			t.Charge(perDiagonal)
			for row := firstRow + t.ID(); row < firstRow+count; row += t.Count() {
				fillTile(slot*block.bytes(), row*k, (diagonal-row)*k)
			}
			t.Barrier()
		}
	}
}
