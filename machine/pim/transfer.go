package pim

import (
	"context"
	"slices"

	"hpcsim/sim"
)

// A Direction says which way a transfer goes.
type Direction int

// The directions.
const (
	ToDPU Direction = iota
	FromDPU
)

// Prepare attaches a buffer to each DPU of the set, for the next [Set.Push]. It takes no time.
func (s Set) Prepare(buffer Buffer) {
	for _, d := range s.dpus {
		d.prepared = buffer
	}
}

// Push moves size bytes between each prepared buffer and the same place of its DPU: an offset
// in bytes from a symbol. DPUs without a buffer are skipped. The offset and the size are
// multiples of 8 in MRAM, and of 4 in WRAM. Like any transfer, it waits for a launch on the same rank to end.
func (s Set) Push(direction Direction, symbol string, offset, size int, flags ...Flag) error {
	x := transfer{direction: direction, symbol: symbol, offset: offset, size: size, buffers: make([]Buffer, s.Len())}
	for i, d := range s.dpus {
		x.buffers[i] = d.prepared
		if !slices.Contains(flags, KeepBuffers) {
			d.prepared = Buffer{}
		}
	}
	return s.transfer(x, flags)
}

// CopyTo copies a whole buffer to one DPU, or broadcasts it to all of a set.
func (s Set) CopyTo(symbol string, offset int, buffer Buffer, flags ...Flag) error {
	return s.transfer(transfer{direction: ToDPU, symbol: symbol, offset: offset, size: buffer.size, buffers: []Buffer{buffer}, oneBuffer: true}, flags)
}

// CopyFrom fills a buffer from a set of one DPU.
func (s Set) CopyFrom(symbol string, offset int, buffer Buffer) error {
	if s.Len() > 1 {
		return ErrInvalidSet.because("CopyFrom reads one DPU, and the set has %d: use DPU(i), or Prepare and Push", s.Len())
	}
	return s.transfer(transfer{direction: FromDPU, symbol: symbol, offset: offset, size: buffer.size, buffers: []Buffer{buffer}, oneBuffer: true}, nil)
}

type transfer struct {
	direction    Direction
	symbol       string
	offset, size int
	// place, if not nil, stands for the symbol.
	place *placedSymbol
	// buffers has one for each DPU of the set, or with oneBuffer one for all.
	buffers   []Buffer
	oneBuffer bool
}

func (s Set) target(x transfer) (placedSymbol, error) {
	if x.place != nil {
		return *x.place, s.holds(*x.place)
	}
	im, err := s.program()
	if err != nil {
		return placedSymbol{}, err
	}
	target, known := im.symbols[x.symbol]
	if !known {
		return target, ErrUnknownSymbol.because("%s", im.unknown(x.symbol))
	}
	return target, nil
}

// holds checks that a place which was given by its address lies in the memory of every DPU.
func (s Set) holds(place placedSymbol) error {
	for _, d := range s.dpus {
		size, status := len(d.wram), ErrWRAMAccess
		if place.inMRAM {
			size, status = int(d.config.MRAM), ErrMRAMAccess
		} else if d.image == nil {
			return ErrNoProgram.because("DPU %d has no program, so its WRAM holds nothing", d.index)
		}
		if place.address < 0 || place.size < 0 || place.address > size-place.size {
			return status.because("%d bytes at address %#x do not lie within the %d of that memory", place.size, place.address, size)
		}
	}
	return nil
}

func (s Set) check(x transfer) (target placedSymbol, err error) {
	if err := s.enter(); err != nil {
		return target, err
	}
	if target, err = s.target(x); err != nil {
		return target, err
	}
	unit, misaligned := 4, ErrWRAMAccess
	if target.inMRAM {
		unit, misaligned = 8, ErrMRAMAccess
	}
	switch {
	case x.direction != ToDPU && x.direction != FromDPU:
		return target, ErrTransfer.because("the direction must be pim.ToDPU or pim.FromDPU")
	case x.offset < 0 || x.size < 0 || x.offset > target.size-x.size:
		return target, ErrSymbolAccess.because("%d bytes at offset %d do not lie within %q, which has %d", x.size, x.offset, x.symbol, target.size)
	case x.offset%unit != 0 || x.place != nil && target.address%unit != 0 || x.size%unit != 0:
		return target, misaligned.because("%d bytes at offset %d of %q: both must be multiples of %d", x.size, x.offset, x.symbol, unit)
	}
	for i, b := range x.buffers {
		if b.size > 0 && b.size < x.size {
			return target, ErrTransfer.because("the buffer of DPU %d has %d bytes, and the transfer %d", s.dpus[i].index, b.size, x.size)
		} else if b.fill != nil && x.direction == FromDPU {
			return target, ErrTransfer.because("the buffer of DPU %d is generated, so it cannot be written", s.dpus[i].index)
		}
	}
	return target, nil
}

func (s Set) transfer(x transfer, flags []Flag) error {
	async := slices.Contains(flags, Async)
	target, err := s.check(x)
	if err != nil || x.size == 0 {
		return err
	}
	h, serial := s.host, x.oneBuffer && s.Len() == 1
	c := h.transferCall(x.direction, target.inMRAM, serial)
	c.async = async
	bufferOf := func(p part, i int) *Buffer {
		if x.oneBuffer {
			return &x.buffers[0]
		}
		return &x.buffers[p.first+i]
	}
	c.parts = slices.DeleteFunc(s.parts(), func(p part) bool {
		return !x.oneBuffer && !slices.ContainsFunc(x.buffers[p.first:][:len(p.dpus)], func(b Buffer) bool { return b.size > 0 })
	})
	c.work = func(p part, done func(error)) {
		defer h.process.Catch() // a generated buffer is the user's code
		if x.oneBuffer && !serial {
			x.buffers[0] = x.buffers[0].snapshot(x.size)
		}
		var lines lineCounts
		for i, d := range p.dpus {
			if b := bufferOf(p, i); b.size > 0 {
				d.move(x.direction, target.inMRAM, target.address+x.offset, x.size, *b)
				// A broadcast reads its one buffer once for a whole line.
				if line := &lines[d.line()]; *line == 0 || !x.oneBuffer {
					*line++
				}
			}
		}
		h.server.copy(p.rank, x.direction, target.inMRAM, lines, sim.Bytes(x.size), func() { done(nil) })
	}
	return h.submit(c)
}

// transferCall returns a call with the fixed costs of a transfer. A serial one reaches one DPU,
// and needs no thread for its rank.
func (h *Host) transferCall(direction Direction, inMRAM, serial bool) call {
	costs := &h.server.config.host
	c := call{overhead: costs.wramPush[direction], perRank: costs.rankOverhead, account: &h.times.Write}
	if serial {
		c.overhead, c.perRank = costs.wramCopy, 0
	}
	if inMRAM {
		c.overhead = costs.mram[direction].overhead
	}
	if direction == FromDPU {
		c.account = &h.times.Read
	}
	return c
}

// TransferTime returns how long a [Set.Push] of size bytes for each of some DPUs takes on an idle
// server. It moves no data, and returns 0 if the server has too few DPUs.
func TransferTime(c *Config, dpus int, direction Direction, inMRAM bool, size int) sim.Time {
	times, _ := Run(context.Background(), c, func(h *Host) {
		set, err := h.Alloc(dpus)
		h.Must(err)
		push := h.transferCall(direction, inMRAM, false)
		push.parts, push.work = set.parts(), func(p part, done func(error)) {
			var lines lineCounts
			for _, d := range p.dpus {
				lines[d.line()]++
			}
			h.server.copy(p.rank, direction, inMRAM, lines, sim.Bytes(size), func() { done(nil) })
		}
		h.Must(h.submit(push))
	})
	return times.Write + times.Read
}
