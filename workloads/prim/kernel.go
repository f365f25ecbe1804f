package prim

import (
	"iter"
	"slices"

	"hpcsim/internal/base/splitmix"
	"hpcsim/machine/pim"
	"hpcsim/sim"
)

// The symbols of most kernels, in WRAM.
const (
	argumentsSymbol = "arguments"
	resultsSymbol   = "results"
)

// newProgram declares a kernel with some 32-bit arguments. No kernel has variables in MRAM, so its heap starts at 0.
func (o *options) newProgram(arguments int, kernel func(t *pim.Tasklet), symbols ...pim.Symbol) *pim.Program {
	return &pim.Program{Tasklets: o.tasklets, Kernel: kernel, Symbols: append(symbols, pim.InWRAM[uint32](argumentsSymbol, arguments))}
}

// begin is the start of every kernel: one tasklet resets the heap, and all wait for it. It returns the arguments.
func begin(t *pim.Tasklet) (arguments [8]int) {
	const setUp = 25 // estimated
	if t.ID() == 0 {
		t.ResetHeap()
	}
	t.Barrier()
	t.Charge(setUp)
	for i, word := range pim.Global[uint32](t, argumentsSymbol) {
		arguments[i] = int(word)
	}
	return arguments
}

// blocks yields the start and the length of a tasklet's blocks, when those of count elements are dealt to the tasklets in turn.
func blocks(t *pim.Tasklet, count, width int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for first := t.ID() * width; first < count; first += t.Count() * width {
			if !yield(first, min(width, count-first)) {
				return
			}
		}
	}
}

// writeLong writes a buffer that may be too long for one DMA transfer.
func writeLong[T pim.Element](t *pim.Tasklet, address int, from []T) {
	const perTransfer = 6 // estimated
	for piece := range slices.Chunk(from, pim.MaxDMA/sizeOf[T]()) {
		t.Charge(perTransfer)
		pim.Write(t, address, piece)
		address += pim.MaxDMA
	}
}

// A noise is random values that can be drawn in any order, so that no input has to be stored.
type noise uint64

func (o *options) noise(purpose string, entity int) noise {
	return noise(sim.NewStream(o.seed, purpose, entity).Uint64())
}

func (n noise) at(i int) uint64 { return splitmix.Mix(uint64(n) + uint64(i)*splitmix.Gamma) }

// below returns the i-th value, from 0 to bound-1.
func (n noise) below(bound uint32, i int) uint32 { return uint32(n.at(i) >> 32 * uint64(bound) >> 32) }
