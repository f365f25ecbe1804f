package pim

import (
	"fmt"

	"hpcsim/internal/base/warnings"
	"hpcsim/machine/pim/internal/dpucode"
)

// A misalignment is the first DMA of a launch, at one place in a compiled kernel, whose low bits were dropped.
type misalignment struct {
	place   dpucode.Place
	warning string
}

// dma carries out mram_read or mram_write. A real DPU silently drops the low three bits of both addresses and of the
// size. That is nearly always a mistake, so it is a fault, unless the machine says otherwise or the transfer is of the
// 8 bytes around an address of MRAM, which working programs do on purpose.
func (t *compiledTasklet) dma(move func(*Tasklet, int, []byte), wram, mram, size uint32) {
	const low = dmaAlignment - 1
	if (wram|mram|size)&low != 0 || size-1 >= MaxDMA {
		if t.dpu.config.dma.dropsLowBits || size == dmaAlignment && wram&low == 0 {
			t.noteMisalignment(wram, mram, size)
			wram, mram, size = wram&^low, mram&^low, movedBytes(size)
		} else {
			t.fail(badDMA, "%s: the size must be from 8 to %d, and it and both addresses multiples of 8. A real DPU drops the low bits without a word; "+
				`machine.misaligned_dma = "warn" does that too`, t.describeDMA(wram, mram, size), MaxDMA)
		}
	}
	move(t.Tasklet, t.mramOffset(mram), t.inWRAM(badDMA, wram, size))
}

// movedBytes is what a DPU makes of any size. The instruction holds the number of words, less one, in a byte.
func movedBytes(size uint32) uint32 {
	return (size&^(dmaAlignment-1)-dmaAlignment)%MaxDMA + dmaAlignment
}

func (t *compiledTasklet) describeDMA(wram, mram, size uint32) string {
	kind := "a misaligned"
	if size > MaxDMA {
		kind = "an oversized"
	}
	return fmt.Sprintf("%s transfer of %d bytes at MRAM address %#x and WRAM address %#x", kind, size, t.mramOffset(mram), wram)
}

func (t *compiledTasklet) noteMisalignment(wram, mram, size uint32) {
	place := t.thread.Place()
	for _, known := range t.dpu.misalignments {
		if known.place == place {
			return
		}
	}
	t.dpu.misalignments = append(t.dpu.misalignments, misalignment{place, fmt.Sprintf("DPU %d, tasklet %d, at %s: %s: %s; the low bits were dropped, as a real DPU does, and %d bytes moved",
		t.dpu.index, t.id, t.kernelPlace(), badDMA, t.describeDMA(wram, mram, size), movedBytes(size))})
}

// warnOfMisalignments warns once of each line, by the first DPU on which it happened.
func (s *server) warnOfMisalignments(dpus []*dpu) {
	for _, d := range dpus {
		for _, m := range d.misalignments {
			c := d.image.compiled
			if line := c.name + "\n" + c.code.Line(m.place).String(); !s.misalignedLines[line] {
				s.misalignedLines[line] = true
				warnings.Add(s.ctx, m.warning)
			}
		}
		d.misalignments = nil
	}
}
