package pim

import (
	"math"

	"hpcsim/sim/settings"
)

const dmaAlignment = 8

// dmaCosts are in cycles.
type dmaCosts struct {
	readSetup, writeSetup, perByte float64
	busySetup, busyPerByte         float64
	dropsLowBits                   bool
}

func readDMACosts(keys *settings.Table) dmaCosts {
	cycles := func(name, help string, fallback float64) float64 {
		return settings.Number(name, help).Default(fallback).AtLeast(0).AtMost(10_000).Read(keys)
	}
	return dmaCosts{
		readSetup:   cycles("dma_read_cycles", "that a tasklet waits for any read of MRAM", 77),
		writeSetup:  cycles("dma_write_cycles", "that it waits for any write", 61),
		perByte:     cycles("dma_cycles_per_byte", "that it waits more for each byte", 0.5),
		busySetup:   cycles("dma_busy_cycles", "for which any transfer keeps the engine from the next", 48),
		busyPerByte: cycles("dma_busy_cycles_per_byte", "that each byte adds to that", 0.515),
		dropsLowBits: settings.Choice("misaligned_dma", "what a misaligned transfer of a kernel in C does; after a warning it drops the low bits, as a real DPU does",
			"fault", "warn").Default("fault").Read(keys) == "warn",
	}
}

// A dmaEngine serves transfers in the order of their issue. Its times are in ticks.
type dmaEngine struct {
	queue [slots]struct {
		tasklet *Tasklet
		finish  int64
	}
	head, tail             uint
	free, lastFinish, busy int64
}

func (e *dmaEngine) submit(t *Tasklet, now int64) {
	start := max(now, e.free)
	e.free, e.busy = start+t.occupancy, e.busy+t.occupancy
	e.lastFinish = max(e.lastFinish, e.free, start+t.latency)
	entry := &e.queue[e.tail%slots]
	entry.tasklet, entry.finish = t, e.lastFinish
	e.tail++
}

func (e *dmaEngine) oldest() (*Tasklet, int64) {
	if e.head == e.tail {
		return nil, 0
	}
	entry := &e.queue[e.head%slots]
	return entry.tasklet, entry.finish
}

func (e *dmaEngine) retire() { e.head++ }

// Read fills a buffer in WRAM from an address of the MRAM, and waits for it. The
// size is 8 to 2,048 bytes; it and both addresses are multiples of 8.
func Read[T Element](t *Tasklet, address int, into []T) {
	d, buffer := t.pipe.dpu, bytesOf(into)
	t.transfer("read", address, buffer, d.config.dma.readSetup)
	d.mram.read(address, buffer)
}

// Write is Read in the other direction.
func Write[T Element](t *Tasklet, address int, from []T) {
	d, buffer := t.pipe.dpu, bytesOf(from)
	t.transfer("write", address, buffer, d.config.dma.writeSetup)
	d.mram.write(address, buffer)
}

func (t *Tasklet) transfer(verb string, address int, buffer []byte, setup float64) {
	d, size := t.pipe.dpu, len(buffer)
	offset, inWRAM := d.wramAddress(buffer)
	switch {
	case size < dmaAlignment || size > MaxDMA || size%dmaAlignment != 0:
		t.fail(badDMA, "a %s of %d bytes at MRAM address %#x: the size must be a multiple of 8, from 8 to %d", verb, size, address, MaxDMA)
	case address%dmaAlignment != 0:
		t.fail(badDMA, "a %s at MRAM address %#x, which is not a multiple of 8", verb, address)
	case address < 0 || address > int(d.config.MRAM)-size:
		t.fail(badDMA, "a %s of %d bytes at MRAM address %#x, outside the %v of MRAM", verb, size, address, d.config.MRAM)
	case !inWRAM:
		t.fail(badDMA, "a %s at MRAM address %#x with a buffer that is not in this DPU's WRAM: get it from pim.Alloc or pim.Global", verb, address)
	case offset%dmaAlignment != 0:
		t.fail(badDMA, "a %s at MRAM address %#x with WRAM address %#x, which is not a multiple of 8", verb, address, offset)
	}
	t.awaitDMA(size, setup)
}

// awaitDMA issues a transfer, and lets its time pass.
func (t *Tasklet) awaitDMA(size int, setup float64) {
	costs := &t.pipe.dpu.config.dma
	ticks := func(setup, perByte float64) int64 {
		return int64(math.Round((setup + float64(perByte*float64(size))) * ticksPerCycle))
	}
	t.wantsDMA, t.latency, t.occupancy = true, ticks(setup, costs.perByte), ticks(costs.busySetup, costs.busyPerByte)
	t.spend(1)
}
