package storage

import (
	"bytes"
	"slices"

	"hpcsim/internal/base/private"
	"hpcsim/sim"
)

// Data is a run of bytes that never changes. Each part of it is either real or
// size-only; both take the same virtual time. Size-only bytes carry consecutive
// labels instead of values, so a large run can still prove that each of them
// reached its place. The zero Data is empty.
type Data struct {
	door[privateData]
	size sim.Bytes
	// Most data is one size-only part. That has only its label here, and so needs no allocation.
	label sim.Bytes
	parts []part
}

type part struct {
	size  sim.Bytes
	real  []byte
	label sim.Bytes // of the first byte, if size-only; unwritten for a hole
}

const unwritten = -1

// Real returns a copy of b as Data.
func Real(b []byte) Data { return Data{}.with(part{size: sim.Bytes(len(b)), real: bytes.Clone(b)}) }

// SizeOnly returns size bytes labelled from firstLabel up, usually with their offsets in a file.
func SizeOnly(size, firstLabel sim.Bytes) Data {
	if size < 0 || firstLabel < 0 {
		panic("storage: size-only data cannot have a negative size or label")
	}
	if size == 0 {
		return Data{}
	}
	return Data{size: size, label: firstLabel}
}

// Join returns the pieces one after another.
func Join(pieces ...Data) Data {
	var whole Data
	for _, piece := range pieces {
		if private.Of(piece).Continues(whole) {
			whole.size += piece.size // the usual case, made quick
			continue
		}
		for p := range piece.eachPart {
			whole = whole.with(p)
		}
	}
	return whole
}

func (d Data) eachPart(yield func(part) bool) {
	if d.parts == nil && d.size > 0 {
		yield(part{size: d.size, label: d.label})
	}
	for _, p := range d.parts {
		if !yield(p) {
			return
		}
	}
}

// with appends a part in place, so it is only for Data that is still being built.
func (d Data) with(p part) Data {
	only, last := part{size: d.size, label: d.label}, len(d.parts)-1
	switch {
	case p.size <= 0:
		return d
	case d.size == 0 && p.real == nil:
		d.label = p.label
	case last >= 0 && d.parts[last].continuesInto(p):
		d.parts[last].size += p.size
	case last >= 0 || d.size == 0:
		d.parts = append(d.parts, p)
	case !only.continuesInto(p):
		d.parts, d.label = []part{only, p}, 0
	}
	d.size += p.size
	return d
}

func (p part) continuesInto(next part) bool {
	return p.real == nil && next.real == nil && next.label == p.labelAt(p.size)
}

func (p part) labelAt(offset sim.Bytes) sim.Bytes {
	if p.label == unwritten {
		return unwritten
	}
	return p.label + offset
}

func (p part) slice(from, to sim.Bytes) part {
	if p.real != nil {
		return part{size: to - from, real: p.real[from:to]}
	}
	return part{size: to - from, label: p.labelAt(from)}
}

// Continues reports whether both are a single run of size-only bytes, and its labels follow those of the other.
func (of privateData) Continues(before Data) bool {
	d := of.Owner
	return d.parts == nil && before.parts == nil && before.size > 0 && before.label != unwritten && d.label == before.label+before.size
}

// Size returns the number of bytes.
func (d Data) Size() sim.Bytes { return d.size }

// WireSize lets Data travel as a message.
func (d Data) WireSize() sim.Bytes { return d.Size() }

// Slice returns the bytes from one offset up to another.
func (d Data) Slice(from, to sim.Bytes) Data {
	if size := d.Size(); from == 0 && to == size {
		return d
	} else if from < 0 || to < from || to > size {
		panic("storage: the slice lies outside the data")
	}
	var slice Data
	for p := range d.eachPart {
		if from < p.size && to > 0 {
			slice = slice.with(p.slice(max(from, 0), min(to, p.size)))
		}
		from, to = from-p.size, to-p.size
	}
	return slice
}

// Bytes returns a copy of the values. Size-only and unwritten bytes read as zero.
func (d Data) Bytes() []byte {
	values := make([]byte, d.Size())
	rest := values
	for _, p := range d.parts {
		copy(rest, p.real)
		rest = rest[p.size:]
	}
	return values
}

// Equal reports whether both have the same values where they are real, and the same labels where they are not.
func (d Data) Equal(other Data) bool {
	mine, theirs := slices.Collect(d.eachPart), slices.Collect(other.eachPart)
	advance := func(parts []part, n sim.Bytes) []part {
		if parts[0].size == n {
			return parts[1:]
		}
		parts[0] = parts[0].slice(n, parts[0].size)
		return parts
	}
	for len(mine) > 0 && len(theirs) > 0 {
		n := min(mine[0].size, theirs[0].size)
		if a, b := mine[0].slice(0, n), theirs[0].slice(0, n); a.label != b.label || !bytes.Equal(a.real, b.real) {
			return false
		}
		mine, theirs = advance(mine, n), advance(theirs, n)
	}
	return len(mine) == len(theirs)
}
