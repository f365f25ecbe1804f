package pim

import (
	"cmp"
	"encoding/binary"
	"maps"

	"hpcsim/machine/pim/internal/dpucode"
	"hpcsim/sim"
)

// A compiledImage is what an image has besides if its kernel is in C. As on a real DPU, the WRAM holds the globals, then
// the stacks, and then the heap.
type compiledImage struct {
	*compiledProgram
	config *Config
	code   *dpucode.Code
	stacks []dpucode.Stack
}

func (a *arithmeticCosts) forCompiledCode() dpucode.Costs {
	floats := func(c class) dpucode.FloatCosts {
		return dpucode.FloatCosts{Add: a.add[c], Subtract: a.subtract[c], Compare: a.compare[c], Multiply: a.multiply[c], Divide: a.divide[c]}
	}
	return dpucode.Costs{
		Multiply: a.multiply[narrowInteger] - a.multiplyStep*CallCost, SoftwareMultiplier: a.multiplyStep > 0,
		Divide: a.divide[narrowInteger], SoftwareDivider: a.softwareDivider,
		Multiply64: a.multiply[wideInteger], Divide64: a.divide[wideInteger],
		Float: floats(singleFloat), Double: floats(doubleFloat), Convert: a.convert,
	}
}

func (c *compiledProgram) link(p *Program, config *Config) (*image, error) {
	c.guard.Lock()
	defer c.guard.Unlock()
	if p.Tasklets != len(c.stackSizes) {
		return nil, ErrInvalidProgram.because("%s was built for %d tasklets, and cannot run with %d: build it with another -DNR_TASKLETS", c.name, len(c.stackSizes), p.Tasklets)
	} else if im := c.latest; im != nil && im.program == p && im.compiled.config == config {
		return im, nil
	}
	code, err := dpucode.Translate(c.module, config.costs.forCompiledCode())
	if err != nil {
		return nil, ErrInvalidProgram.because("%s cannot run on a DPU: %v", c.name, err)
	}
	im := &image{
		program: p, kernel: runCompiled, tasklets: p.Tasklets, codeSize: sim.Bytes(code.Instructions) * instructionSize, symbols: maps.Clone(c.symbols),
		globals: c.wramEnd, compiled: &compiledImage{compiledProgram: c, config: config, code: code},
	}
	for _, size := range c.stackSizes {
		size = cmp.Or(size, roundUp(int(config.StackSize), dmaAlignment))
		im.compiled.stacks = append(im.compiled.stacks, dpucode.Stack{Start: im.globals + im.stacks, Size: size})
		im.stacks += size
	}
	im.heapStart = im.globals + im.stacks
	im.symbols[MRAMHeap] = placedSymbol{Symbol{name: MRAMHeap, inMRAM: true}, c.mramEnd, int(config.MRAM) - c.mramEnd}
	switch {
	case im.codeSize > config.IRAM:
		return nil, ErrIRAMAccess.because("%s would take about %d instructions of a DPU, and the IRAM holds %d: unroll less, or build with -Os; the largest function is %s",
			c.name, code.Instructions, config.IRAM/instructionSize, code.Largest())
	case c.mramEnd > int(config.MRAM):
		return nil, ErrInvalidProgram.because("the variables of %s in MRAM take %d B, and it holds %d%s", c.name, c.mramEnd, config.MRAM, c.largest(true))
	case im.heapStart > int(config.WRAM)&^(dmaAlignment-1):
		return nil, ErrInvalidProgram.because("%s needs %d B for globals + %d B for %d stacks = %d B, and the WRAM holds %d%s",
			c.name, im.globals, im.stacks, im.tasklets, im.heapStart, config.WRAM, c.largest(false))
	}
	c.latest = im
	return im, nil
}

// largest ends a message by naming the largest variable in a memory.
func (c *compiledProgram) largest(inMRAM bool) string {
	var most placedSymbol
	for _, s := range c.symbols {
		if s.inMRAM == inMRAM && cmp.Or(cmp.Compare(s.size, most.size), cmp.Compare(most.name, s.name)) > 0 {
			most = s
		}
	}
	if most.size == 0 {
		return ""
	}
	return "; the largest variable is " + most.name + ", of " + sim.Bytes(most.size).String()
}

// load gives a DPU's variables their first values. Those declared __mram_noinit keep what was there.
func (c *compiledImage) load(d *dpu) {
	d.wram = alignedBytes(int(d.config.WRAM) &^ (dmaAlignment - 1))
	for _, s := range c.module.Segments {
		if s.Address < mramStart {
			copy(d.wram[s.Address:], s.Data)
		} else if len(s.Data) > 0 {
			d.mram.attach(sourceOf(int(s.Address-mramStart), s.Data))
		}
	}
	if s := c.symbols["CLOCKS_PER_SEC"]; s.size == 4 && !s.inMRAM {
		binary.LittleEndian.PutUint32(d.wram[s.address:], uint32(min(d.config.Frequency, 1<<32-1)))
	}
}
