package pim

import "fmt"

// A Buffer is the host's side of a transfer.
type Buffer struct {
	size  int
	bytes []byte
	// fill makes the bytes of a generated buffer, from a multiple of 8 on, in aligned memory.
	fill func(offset int, into []byte)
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
	bytes := append([]byte(nil), b.bytes[:size]...)
	return Buffer{size: size, fill: func(offset int, into []byte) { copy(into, bytes[offset:]) }}
}

// move copies between a buffer and one of the DPU's memories.
func (d *dpu) move(direction Direction, inMRAM bool, address, size int, b Buffer) {
	switch {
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
