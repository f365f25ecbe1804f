package pim

import (
	"fmt"
	"sync"
)

// A Buffer is the host's side of a transfer.
type Buffer struct {
	size  int
	bytes []byte
	// fill makes the bytes of a generated buffer, from a multiple of 8 on, in aligned memory.
	fill func(offset int, into []byte)
	// remote copies some bytes to or from a buffer in another process.
	remote func(direction Direction, offset int, bytes []byte)
}

// Slice makes a buffer of some values. A transfer from a DPU overwrites them.
func Slice[T Element](values []T) Buffer {
	return Buffer{size: len(values) * sizeOf[T](), bytes: bytesOf(values)}
}

// Generated makes a buffer of n values that are stored nowhere, for inputs larger than the
// computer's memory. Fill writes the values from index first on. It is called whenever a DPU
// reads them, from any goroutine, and must always give the same. The time is that of a [Slice].
func Generated[T Element](n int, fill func(first int, into []T)) Buffer {
	if n < 0 {
		panic(fmt.Sprintf("pim: a buffer cannot have %d values", n))
	}
	return Buffer{size: n * sizeOf[T](), fill: func(offset int, into []byte) { fill(offset/sizeOf[T](), valuesOf[T](into)) }}
}

// snapshot returns a buffer of the first size bytes as they are now, which DPUs can share.
func (b Buffer) snapshot(size int) Buffer {
	if b.fill != nil {
		return b
	}
	bytes := make([]byte, size)
	if b.remote != nil {
		b.remote(ToDPU, 0, bytes)
	} else {
		copy(bytes, b.bytes)
	}
	return Buffer{size: size, fill: func(offset int, into []byte) { copy(into, bytes[offset:]) }}
}

// move copies between a buffer and one of the DPU's memories.
func (d *dpu) move(direction Direction, inMRAM bool, address, size int, b Buffer) {
	switch {
	case b.remote != nil && inMRAM:
		d.moveRemote(direction, address, size, b)
	case b.remote != nil:
		b.remote(direction, 0, d.wram[address:][:size])
	case direction == FromDPU && inMRAM:
		d.mram.read(address, b.bytes[:size])
	case direction == FromDPU:
		copy(b.bytes[:size], d.wram[address:])
	case inMRAM && b.fill != nil:
		d.mram.attach(source{address, address + size, b.fill})
	case inMRAM:
		d.mram.write(address, b.bytes[:size])
	case b.fill != nil:
		made := alignedBytes(min(roundUp(size, 8), b.size))
		b.fill(0, made)
		copy(d.wram[address:], made[:size])
	default:
		copy(d.wram[address:], b.bytes[:size])
	}
}

// A piece is small enough to stay in the processor's cache on its way between a process and the pages of an MRAM.
type piece [256 << 10]byte

var pieces = sync.Pool{New: func() any { return new(piece) }}

func (d *dpu) moveRemote(direction Direction, address, size int, b Buffer) {
	through := pieces.Get().(*piece)
	defer pieces.Put(through)
	for offset := 0; offset < size; offset += len(through) {
		if bytes := through[:min(len(through), size-offset)]; direction == ToDPU {
			b.remote(ToDPU, offset, bytes)
			d.mram.write(address+offset, bytes)
		} else {
			d.mram.read(address+offset, bytes)
			b.remote(FromDPU, offset, bytes)
		}
	}
}
