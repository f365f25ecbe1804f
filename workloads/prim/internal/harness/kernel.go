package harness

import (
	"iter"
	"slices"

	"hpcsim/machine/pim"
)

// The symbols of most kernels, in WRAM.
const (
	ArgumentsSymbol = "arguments"
	ResultsSymbol   = "results"
)

// NewProgram declares a kernel with some 32-bit arguments. No kernel has variables in MRAM, so its heap starts at 0.
func (o *Options) NewProgram(arguments int, kernel func(t *pim.Tasklet), symbols ...pim.Symbol) *pim.Program {
	return &pim.Program{Tasklets: o.Tasklets, Kernel: kernel, Symbols: append(symbols, pim.InWRAM[uint32](ArgumentsSymbol, arguments))}
}

// Begin is the start of every kernel: one tasklet resets the heap, and all wait for it. It returns the arguments.
func Begin(t *pim.Tasklet) (arguments [8]int) {
	const setUp = 25 // estimated
	if t.ID() == 0 {
		t.ResetHeap()
	}
	t.Barrier()
	t.Charge(setUp)
	for i, word := range pim.Global[uint32](t, ArgumentsSymbol) {
		arguments[i] = int(word)
	}
	return arguments
}

// Blocks yields the start and the length of a tasklet's blocks, when those of count elements are dealt to the tasklets in turn.
func Blocks(t *pim.Tasklet, count, width int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for first := t.ID() * width; first < count; first += t.Count() * width {
			if !yield(first, min(width, count-first)) {
				return
			}
		}
	}
}

// WriteLong writes a buffer that may be too long for one DMA transfer.
func WriteLong[T pim.Element](t *pim.Tasklet, address int, from []T) {
	const perTransfer = 6 // estimated
	for piece := range slices.Chunk(from, pim.MaxDMA/SizeOf[T]()) {
		t.Charge(perTransfer)
		pim.Write(t, address, piece)
		address += pim.MaxDMA
	}
}
