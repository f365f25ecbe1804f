package program

import (
	encoding "encoding/binary"
	"errors"

	"hpcsim/sim"
)

// The link to a host carries words in the computer's own order. The runtime's link.c describes the messages.
const word = 8

var errDamaged = errors.New("it sent a damaged message, so it has probably overwritten the MPI library's memory")

// A block is packed data. Nobody changes it, so ranks may share it.
type block []byte

func (b block) WireSize() sim.Bytes { return sim.Bytes(len(b)) }

func padded(size int) int { return (size + word - 1) / word * word }

// A reader takes apart what a rank sent. It panics with errDamaged at its end.
type reader struct{ rest []byte }

func (r *reader) next(size int) []byte {
	if size < 0 || size > len(r.rest) {
		panic(errDamaged)
	}
	taken := r.rest[:size:size]
	if r.rest = r.rest[min(padded(size), len(r.rest)):]; len(r.rest) == 0 {
		r.rest = nil // so that a waiting rank does not keep the batch
	}
	return taken
}

func (r *reader) more() bool { return len(r.rest) > 0 }
func (r *reader) int() int   { return int(encoding.NativeEndian.Uint64(r.next(word))) }
func (r *reader) bool() bool { return r.int() != 0 }

// A call is one of those that a rank sends.
type call struct {
	kind int
	work int // what the rank has computed since its last call
	in   reader
}

func (r *reader) call() (c call) {
	c.in.rest = r.next(r.int() - word)
	c.kind, c.work = c.in.int(), c.in.int()
	return c
}

// block copies a small one, which would otherwise keep its whole batch in memory.
func (r *reader) block() block {
	const small = 1024
	b := r.next(r.int())
	if len(b) <= small {
		return append(make(block, 0, len(b)), b...)
	}
	return b
}

func (r *reader) ints(count int) []int {
	if count < 0 || count > len(r.rest)/word {
		panic(errDamaged)
	}
	values := make([]int, count)
	for i := range values {
		values[i] = r.int()
	}
	return values
}

// blocks returns all that are left.
func (r *reader) blocks() (all []block) {
	for r.more() {
		all = append(all, r.block())
	}
	return all
}

// A writer puts together a message for a rank.
type writer struct{ bytes []byte }

func (w *writer) ints(values ...int) {
	for _, value := range values {
		w.bytes = encoding.NativeEndian.AppendUint64(w.bytes, uint64(value))
	}
}

// block writes some parts as one.
func (w *writer) block(parts ...block) {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	w.ints(size)
	for _, part := range parts {
		w.bytes = append(w.bytes, part...)
	}
	w.bytes = append(w.bytes, make([]byte, padded(size)-size)...)
}

func number(truth bool) int {
	if truth {
		return 1
	}
	return 0
}
