package pim

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"hpcsim/machine/pim/internal/cformat"
	"hpcsim/machine/pim/internal/dpucode"
)

// Instructions of the runtime's routines that touch memory, with their calls. They are assumed from its source.
const (
	// directAccess finds the tasklet's 8 bytes of cache and the place in them, besides the DMA and the load or store.
	directAccess = 4
	// memcpy and memset go through WRAM by words if all is aligned, or else by bytes, and through MRAM 8 bytes at a time.
	beforeCopying, copyStep, fillStep = 12, 5, 3
	// printf writes its format and its arguments to MRAM a byte at a time, and the host does the formatting.
	beforePrinting, printStep = 60, 18
)

// mramOffset takes an address of a variable, or else a bare offset, which is what a pointer holds on a real DPU.
func (t *compiledTasklet) mramOffset(address uint32) int {
	if address >= mramStart {
		address -= mramStart
	}
	return int(address)
}

func (t *compiledTasklet) isInWRAM(address, size uint32) bool {
	return address >= dpucode.NullPage && uint64(address)+uint64(size) <= uint64(len(t.dpu.wram))
}

func (t *compiledTasklet) isInMRAM(address, size uint32) bool {
	return address >= mramStart && uint64(address-mramStart)+uint64(size) <= uint64(t.dpu.config.MRAM)&^(dmaAlignment-1)
}

// inWRAM returns some bytes, or stops the DPU.
func (t *compiledTasklet) inWRAM(cause string, address, size uint32) []byte {
	if !t.isInWRAM(address, size) {
		where := fmt.Sprintf("outside the %v of WRAM", t.dpu.config.WRAM)
		switch {
		case address < dpucode.NullPage:
			where = "which is through a null pointer"
		case t.isInMRAM(address, size):
			where = "which is in MRAM, where WRAM is needed"
		case address >= mramStart:
			where += fmt.Sprintf(" and the %v of MRAM at %#x", t.dpu.config.MRAM, mramStart)
		case cause == dpucode.BadAccess:
			where += "; a pointer into MRAM must come from DPU_MRAM_HEAP_POINTER or from a variable"
		}
		t.fail(cause, "%d bytes at address %#x, %s", size, address, where)
	}
	return t.dpu.wram[address:][:size]
}

// Access reaches MRAM through a pointer. A DPU's code moves the 8 bytes around the place by DMA.
func (t *compiledTasklet) Access(address uint32, bytes []byte, store bool) {
	if profile := t.pipe.profile; profile != nil {
		defer profile.chargeSince(t.Tasklet, t.charged())
	}
	t.reach(address, bytes, store)
}

// check stops the DPU unless some bytes lie in one of its memories.
func (t *compiledTasklet) check(address, size uint32) (inMRAM bool) {
	if inMRAM = t.isInMRAM(address, size); !inMRAM {
		t.inWRAM(dpucode.BadAccess, address, size)
	}
	return inMRAM
}

// reach loads or stores bytes in either memory, and charges for those in MRAM.
func (t *compiledTasklet) reach(address uint32, bytes []byte, store bool) {
	if inMRAM := t.check(address, uint32(len(bytes))); !inMRAM && store {
		copy(t.dpu.wram[address:], bytes)
		return
	} else if !inMRAM {
		copy(bytes, t.dpu.wram[address:])
		return
	}
	costs, memory := &t.dpu.config.dma, &t.dpu.mram
	for offset := t.mramOffset(address); len(bytes) > 0; {
		var word [dmaAlignment]byte
		within := offset % dmaAlignment
		part := bytes[:min(len(bytes), dmaAlignment-within)]
		// Part of a word is stored by reading and writing all of it, so two tasklets can undo each other, as on a DPU.
		if t.Charge(directAccess); !store || len(part) < dmaAlignment {
			t.awaitDMA(dmaAlignment, costs.readSetup)
			memory.read(offset-within, word[:])
		}
		if store {
			copy(word[within:], part)
			t.awaitDMA(dmaAlignment, costs.writeSetup)
			memory.write(offset-within, word[:])
		} else {
			copy(part, word[within:])
		}
		offset, bytes = offset+len(part), bytes[len(part):]
	}
}

// chargeLoop charges for a loop over some bytes.
func (t *compiledTasklet) chargeLoop(step int, size, addresses uint32, inMRAM bool) {
	turns := size
	if inMRAM && addresses%dmaAlignment == 0 {
		turns = size/dmaAlignment + size%dmaAlignment
	} else if addresses%4 == 0 {
		turns = size/4 + size%4
	}
	t.Charge(step * int(turns))
}

// inPieces yields the parts of some bytes, so that a copy within MRAM needs little of the computer's memory.
func inPieces(size uint32, backwards bool, do func(offset uint32, piece []byte)) {
	var buffer [256]byte
	pieces := (size + uint32(len(buffer)) - 1) / uint32(len(buffer))
	for i := range pieces {
		if backwards {
			i = pieces - 1 - i
		}
		offset := i * uint32(len(buffer))
		do(offset, buffer[:min(size-offset, uint32(len(buffer)))])
	}
}

// copyBytes is memmove or memcpy. A DPU's memcpy goes forwards, so onto its own source it repeats the first
// bytes, and decompressors rely on that.
func (t *compiledTasklet) copyBytes(to, from, size uint32, moves bool) {
	if t.Charge(beforeCopying); size == 0 {
		return
	}
	fromMRAM, toMRAM := t.check(from, size), t.check(to, size)
	inPieces(size, moves && to > from, func(offset uint32, piece []byte) {
		t.reach(from+offset, piece, false)
		for i := to - from; !moves && to > from && i < uint32(len(piece)); i++ {
			piece[i] = piece[i-(to-from)]
		}
		t.reach(to+offset, piece, true)
		t.chargeLoop(copyStep, uint32(len(piece)), to|from, fromMRAM || toMRAM)
	})
}

func (t *compiledTasklet) fillBytes(to uint32, value byte, size uint32) {
	if t.Charge(beforeCopying); size == 0 {
		return
	}
	inMRAM := t.check(to, size)
	inPieces(size, false, func(offset uint32, piece []byte) {
		for i := range piece {
			piece[i] = value
		}
		t.reach(to+offset, piece, true)
		t.chargeLoop(fillStep, uint32(len(piece)), to, inMRAM)
	})
}

// text returns a string in WRAM.
func (t *compiledTasklet) text(address uint32, longest int) string {
	t.inWRAM(dpucode.BadAccess, address, 1)
	rest := t.dpu.wram[address:]
	text, _, _ := bytes.Cut(rest[:min(len(rest), longest)], []byte{0})
	return string(text)
}

// printfArguments lie one after another on the caller's stack, each at a multiple of its size.
type printfArguments struct {
	*compiledTasklet
	next uint32
	// bytes counts what a DPU would send to the host for them.
	bytes int
}

func (a *printfArguments) Next(size int) uint64 {
	var word [8]byte
	address := (a.next + uint32(size) - 1) &^ uint32(size-1)
	copy(word[:], a.inWRAM(dpucode.BadAccess, address, uint32(size)))
	a.next, a.bytes = address+uint32(size), a.bytes+size
	return binary.LittleEndian.Uint64(word[:])
}

func (a *printfArguments) String(address uint32, longest int) string {
	text := a.text(address, longest)
	a.bytes += len(text)
	return text
}

func (t *compiledTasklet) printf(formatAt, argumentsAt uint32) (length uint64) {
	format, arguments := t.text(formatAt, len(t.dpu.wram)), printfArguments{compiledTasklet: t, next: argumentsAt}
	text := cformat.Format(format, &arguments, logSize)
	t.print(text, len(format)+arguments.bytes)
	return uint64(len(text))
}

// print adds to the log, and takes the time of sending some bytes to MRAM, or else of sending the text.
func (t *compiledTasklet) print(text string, sent int) {
	if sent == 0 {
		sent = len(text)
	}
	t.printing.Lock(t.Tasklet)
	t.Charge(beforePrinting)
	for ; sent > 0; sent -= dmaAlignment {
		t.Charge(printStep * min(sent, dmaAlignment))
		t.awaitDMA(dmaAlignment, t.dpu.config.dma.writeSetup)
	}
	t.Printf("%s", text)
	t.printing.Unlock(t.Tasklet)
}
