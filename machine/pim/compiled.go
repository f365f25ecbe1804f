package pim

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"hpcsim/machine/pim/internal/dpucode"
	"hpcsim/machine/pim/internal/wasm"
	"hpcsim/sim"
)

const (
	// mramStart is the address at which a compiled kernel sees the MRAM, as in a real DPU's binary.
	mramStart = 0x0800_0000
	// instructionSize is the bytes of one in IRAM.
	instructionSize = 6
	// kernelLockBits are those of a DPU's 256 that the SDK's linker leaves to a kernel and its runtime.
	kernelLockBits = 56
	// largestProgram has room for variables that fill the MRAM of a real DPU.
	largestProgram = 128 * sim.MiB
)

// A compiledProgram is a kernel in C, as its file describes it.
type compiledProgram struct {
	name   string
	module *wasm.Module
	// stackSizes has one for each tasklet. Zero stands for the machine's.
	stackSizes []int
	// wramEnd and mramEnd are the addresses after the variables in each memory.
	wramEnd, mramEnd int
	symbols          map[string]placedSymbol

	// latest is kept since a host may load one DPU at a time.
	guard  sync.Mutex
	latest *image
}

// ReadProgram returns the program in a file that the dpu-upmem-dpurte-clang of `hpcsim sdk` built. The name stands in
// messages. Any other file is an [ErrInvalidProgram]. The program's fields describe it, and must not be changed.
func ReadProgram(name string, file []byte) (*Program, error) {
	const remedy = "build its source again with the dpu-upmem-dpurte-clang that `hpcsim sdk` writes"
	switch {
	case isForRealDPUs(file):
		return nil, ErrInvalidProgram.because("%s was built by UPMEM's compiler for real DPUs, whose instructions hpcsim cannot decode: %s", name, remedy)
	case !bytes.HasPrefix(file, []byte(wasm.Magic)):
		return nil, ErrInvalidProgram.because("%s is not a DPU program: %s", name, remedy)
	case sim.Bytes(len(file)) > largestProgram:
		return nil, ErrInvalidProgram.because("%s is larger than %v: declare its large variables __mram_noinit", name, largestProgram)
	}
	module, err := wasm.Read(bytes.Clone(file))
	if err != nil {
		return nil, ErrInvalidProgram.because("%s is not a DPU program, as %v: %s", name, err, remedy)
	}
	c := &compiledProgram{name: name, module: module}
	p, err := c.program()
	if err != nil {
		return nil, ErrInvalidProgram.because("%s cannot run on a DPU: %v", name, err)
	}
	return p, nil
}

func isForRealDPUs(file []byte) bool {
	const machineAt, dpuMachine = 18, 0xF5
	return bytes.HasPrefix(file, []byte("\x7fELF")) && len(file) >= machineAt+2 && binary.LittleEndian.Uint16(file[machineAt:]) == dpuMachine
}

// program checks all that does not depend on the machine.
func (c *compiledProgram) program() (*Program, error) {
	code, err := dpucode.Translate(c.module, dpucode.Costs{Multiply: multiplyRoutine, SoftwareMultiplier: true, SoftwareDivider: true})
	if err != nil {
		return nil, err
	} else if err := cmp.Or(c.placeVariables(), c.readStacks(), c.countLockBits(code.LockBits)); err != nil {
		return nil, err
	}
	p := &Program{Tasklets: len(c.stackSizes), Kernel: runCompiled, CodeSize: sim.Bytes(code.Instructions * instructionSize), compiled: c}
	for _, s := range c.symbols {
		p.Symbols = append(p.Symbols, s.Symbol)
	}
	slices.SortFunc(p.Symbols, func(a, b Symbol) int { return cmp.Compare(a.name, b.name) })
	return p, nil
}

var errForeign = errors.New("it was not linked by the dpu-upmem-dpurte-clang that `hpcsim sdk` writes")

func (c *compiledProgram) placeVariables() error {
	const largest = 1 << 30 // which keeps every sum within an int
	c.wramEnd, c.symbols = dpucode.NullPage, map[string]placedSymbol{}
	if c.module.MRAMEnd-mramStart > largest || c.module.MRAMEnd%dmaAlignment != 0 {
		return errForeign
	}
	c.mramEnd = int(c.module.MRAMEnd - mramStart)
	place := func(address uint32, size uint64) (inMRAM, inside bool) {
		end := uint64(address) + size
		if address < mramStart && end <= mramStart {
			c.wramEnd = max(c.wramEnd, roundUp(int(end), dmaAlignment))
			return false, true
		}
		return true, address >= mramStart && end <= uint64(c.module.MRAMEnd)
	}
	for _, s := range c.module.Segments {
		if _, inside := place(s.Address, uint64(len(s.Data))); !inside {
			return errForeign
		}
	}
	for _, v := range c.module.Variables {
		inMRAM, inside := place(v.Address, uint64(v.Size))
		if !inside {
			return errForeign
		} else if inMRAM && !strings.HasPrefix(v.Section, ".mram") && !strings.HasPrefix(v.Section, ".bss") {
			return fmt.Errorf("the variable %s is in the section %q, which hpcsim cannot place: declare it without one, or with __host or __mram", v.Name, v.Section)
		}
		address := int(v.Address)
		if inMRAM {
			address -= mramStart
		}
		if _, twice := c.symbols[v.Name]; !twice || !v.Local {
			c.symbols[v.Name] = placedSymbol{Symbol{v.Name, inMRAM, 1, int(v.Size)}, address, int(v.Size)}
		}
	}
	return nil
}

// firstWord returns what a word of a variable in WRAM starts as, or 0 if there is none.
func (c *compiledProgram) firstWord(name string, index int) uint32 {
	var word [4]byte
	if s := c.symbols[name]; !s.inMRAM && s.size >= 4*(index+1) {
		for _, segment := range c.module.Segments {
			source := sourceOf(int(segment.Address), segment.Data)
			source.overlay(s.address+4*index, word[:])
		}
	}
	return binary.LittleEndian.Uint32(word[:])
}

func sourceOf(address int, data []byte) source {
	return source{address, address + len(data), func(offset int, into []byte) { copy(into, data[offset:]) }}
}

func (c *compiledProgram) readStacks() error {
	tasklets := c.firstWord("__sys_tasklets", 0)
	if tasklets < 1 || tasklets > MaxTasklets {
		return errForeign
	}
	for id := range int(tasklets) {
		size := c.firstWord("__sys_stack_sizes", id)
		if size%dmaAlignment != 0 || size > uint32(MaxWRAM) {
			return fmt.Errorf("the stack of tasklet %d has %d bytes: give STACK_SIZE_DEFAULT or STACK_SIZE_TASKLET_%[1]d a multiple of 8 that fits in WRAM", id, int32(size))
		}
		c.stackSizes = append(c.stackSizes, int(size))
	}
	return nil
}

func (c *compiledProgram) countLockBits(ofRuntime int) error {
	var declared int64
	for _, v := range c.module.Variables {
		if v.Section == ".atomic" {
			declared += int64(v.Size)
		}
	}
	if all := declared + int64(ofRuntime); all > kernelLockBits {
		return fmt.Errorf("section '.atomic' will not fit in region 'atomic': overflowed by %d bytes. A kernel has %d lock bits. This one's mutexes, barriers and semaphores take %d, "+
			"and the runtime %d (24 for handshakes, and 1 each for the heap and printf): use fewer, or those of <vmutex.h>", all-kernelLockBits, kernelLockBits, declared, ofRuntime)
	}
	return nil
}

// nameAt returns the name in C of the variable at an address of WRAM.
func (c *compiledProgram) nameAt(address uint32) string {
	for _, v := range c.module.Variables {
		if offset := address - v.Address; offset < v.Size {
			name := strings.TrimPrefix(strings.TrimPrefix(v.Name, "__atomic_bit_"), "mutex_")
			if offset > 0 {
				name += fmt.Sprintf(" + %d B", offset)
			}
			return name
		}
	}
	return fmt.Sprintf("at %#x", address)
}
