package pim

import "unsafe"

func bytesOf[T Element](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*sizeOf[T]())
}

// valuesOf views bytes that start on a multiple of T's size.
func valuesOf[T Element](bytes []byte) []T {
	if len(bytes) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), len(bytes)/sizeOf[T]())
}

// alignedBytes returns zeroed memory that any Element can be laid over.
func alignedBytes(size int) []byte { return bytesOf(make([]uint64, ceilDiv(size, 8)))[:size] }

func (d *dpu) wramAddress(buffer []byte) (address int, inside bool) {
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(buffer))) - uintptr(unsafe.Pointer(unsafe.SliceData(d.wram)))
	return int(offset), offset < uintptr(len(d.wram))
}

// Alloc takes n elements from the WRAM heap. They hold whatever was there before.
// The heap keeps growing from launch to launch until [Tasklet.ResetHeap].
func Alloc[T Element](t *Tasklet, n int) []T {
	start := t.allocate(n, sizeOf[T](), dmaAlignment)
	return valuesOf[T](t.pipe.dpu.wram[start : start+n*sizeOf[T]()])
}

// allocate returns the address of n elements of some size.
func (t *Tasklet) allocate(n, size, alignment int) (start int) {
	const beforeLock, underLock, afterLock = 3, 10, 2
	d, lock := t.pipe.dpu, &t.pipe.objects.heap
	t.Charge(beforeLock)
	lock.Lock(t)
	start = roundUp(d.heapTop, alignment)
	if free := len(d.wram) - start; n < 0 || n > free/size {
		t.fail(heapFull, "%d × %d B do not fit at WRAM address %#x, where %d B are free: of %d B, the globals take %d, the stacks %d × %d, and the heap %d so far",
			n, size, start, max(free, 0), int(d.config.WRAM), d.image.globals, t.Count(), d.image.stacks/t.Count(), start-d.image.heapStart)
	}
	d.heapTop = start + roundUp(n*size, dmaAlignment)
	t.Charge(underLock - 1)
	lock.Unlock(t)
	t.Charge(afterLock)
	return start
}

// ResetHeap frees the whole WRAM heap. One tasklet calls it, before a barrier that the others wait at.
func (t *Tasklet) ResetHeap() {
	t.spend(6)
	t.pipe.dpu.heapTop = t.pipe.dpu.image.heapStart
}

// Global returns a variable that the program declares with [InWRAM].
func Global[T Element](t *Tasklet, name string) []T {
	s := t.symbol(name, false)
	if s.elementSize != sizeOf[T]() {
		t.fail(badSymbol, "%q, at WRAM address %#x, has elements of %d bytes, not %d", name, s.address, s.elementSize, sizeOf[T]())
	}
	return valuesOf[T](t.pipe.dpu.wram[s.address : s.address+s.size])
}

// Address returns where [MRAMHeap], or a variable declared with [InMRAM], starts in the MRAM.
func (t *Tasklet) Address(name string) int { return t.symbol(name, true).address }

func (t *Tasklet) symbol(name string, inMRAM bool) placedSymbol {
	image := t.pipe.dpu.image
	s, ok := image.symbols[name]
	if !ok {
		t.fail(badSymbol, "%s", image.unknown(name))
	} else if s.inMRAM != inMRAM {
		t.fail(badSymbol, "%q is in the other memory: pim.Global reaches WRAM, and Address with pim.Read reaches MRAM", name)
	}
	return s
}
