package pim

import (
	"fmt"
	"maps"
	"slices"

	"hpcsim/sim"
)

// MRAMHeap is the symbol of all the MRAM after the program's own variables.
const MRAMHeap = "__sys_used_mram_end"

// runtimeWRAM is the bytes of WRAM that the DPU's runtime keeps for itself.
const runtimeWRAM = 256

// A Program is what a DPU runs.
type Program struct {
	Tasklets int
	// Kernel is run by every tasklet at each launch.
	Kernel func(*Tasklet)
	// Symbols are the variables that the host can reach by name.
	Symbols []Symbol
	// CodeSize is the bytes that the compiled kernel would take in IRAM, 6 an instruction.
	// It sets the time of loading. Zero stands for 3 KiB.
	CodeSize sim.Bytes

	// compiled is nil unless the program is from [ReadProgram].
	compiled *compiledProgram
}

// A Symbol is a global variable of a program. It starts as zeros in WRAM, and keeps its value between launches.
type Symbol struct {
	name               string
	inMRAM             bool
	elementSize, count int
}

// InWRAM declares n elements in WRAM. A kernel reaches them with [Global].
func InWRAM[T Element](name string, n int) Symbol { return Symbol{name, false, sizeOf[T](), n} }

// InMRAM declares n elements in MRAM. A kernel finds them with [Tasklet.Address].
func InMRAM[T Element](name string, n int) Symbol { return Symbol{name, true, sizeOf[T](), n} }

// StaticWRAM returns the bytes of WRAM that the runtime and the program's symbols take.
func (p *Program) StaticWRAM() int {
	if p.compiled != nil {
		return p.compiled.wramEnd
	}
	size := runtimeWRAM
	for _, s := range p.Symbols {
		if !s.inMRAM {
			size += roundUp(s.count*s.elementSize, dmaAlignment)
		}
	}
	return size
}

// An image is a program laid out in the memories of a DPU. The stacks of a kernel in Go are at the top of the WRAM, and hold nothing.
type image struct {
	program         *Program
	kernel          func(*Tasklet)
	tasklets        int
	codeSize        sim.Bytes
	symbols         map[string]placedSymbol
	globals, stacks int
	heapStart       int
	compiled        *compiledImage
}

type placedSymbol struct {
	Symbol
	address, size int
}

func (p *Program) link(c *Config) (*image, error) {
	switch {
	case p == nil || p.Kernel == nil || p.Tasklets < 1 || p.CodeSize < 0:
		return nil, ErrInvalidProgram.because("a program needs a Kernel, and 1 to %d Tasklets", MaxTasklets)
	case p.Tasklets > MaxTasklets:
		return nil, ErrTooManyTasklets.because("the program has %d tasklets, and a DPU %d", p.Tasklets, MaxTasklets)
	case p.compiled != nil:
		return p.compiled.link(p, c)
	}
	im := &image{program: p, kernel: p.Kernel, tasklets: p.Tasklets, codeSize: p.CodeSize, symbols: map[string]placedSymbol{}, globals: runtimeWRAM, stacks: p.Tasklets * int(c.StackSize)}
	if im.codeSize == 0 {
		im.codeSize = min(3*sim.KiB, c.IRAM)
	}
	mramUsed := 0
	for _, s := range p.Symbols {
		if _, twice := im.symbols[s.name]; twice || s.name == MRAMHeap || s.count < 1 || s.count > int(max(c.MRAM, c.WRAM)) {
			return nil, ErrInvalidProgram.because("the symbol %q, of %d elements, needs a name of its own and a size that fits its memory", s.name, s.count)
		}
		used := &im.globals
		if s.inMRAM {
			used = &mramUsed
		}
		im.symbols[s.name] = placedSymbol{s, *used, s.count * s.elementSize}
		*used += roundUp(s.count*s.elementSize, dmaAlignment)
	}
	im.heapStart = im.globals
	im.symbols[MRAMHeap] = placedSymbol{Symbol{name: MRAMHeap, inMRAM: true}, mramUsed, int(c.MRAM) - mramUsed}
	switch {
	case im.codeSize > c.IRAM:
		return nil, ErrIRAMAccess.because("the code takes %d B, and the IRAM holds %d", im.codeSize, c.IRAM)
	case mramUsed > int(c.MRAM):
		return nil, ErrInvalidProgram.because("the symbols in MRAM take %d B, and it holds %d", mramUsed, c.MRAM)
	case im.globals+im.stacks > int(c.WRAM):
		return nil, ErrInvalidProgram.because("%d B of globals + %d stacks × %d B = %d B, and the WRAM holds %d", im.globals, p.Tasklets, c.StackSize, im.globals+im.stacks, c.WRAM)
	}
	return im, nil
}

func (im *image) unknown(name string) string {
	return fmt.Sprintf("the program has no symbol %q; it has %q", name, slices.Sorted(maps.Keys(im.symbols)))
}
