package wasm

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// A cursor reads a part of a file. It shares its first error with the cursors of all the other parts, and reads only
// zeros after that.
type cursor struct {
	rest []byte
	err  *error
}

var errShort = errors.New("it is cut short or damaged")

func (c *cursor) fail(err error) {
	if c.rest = nil; *c.err == nil {
		*c.err = err
	}
}

func (c *cursor) refuse(format string, args ...any) { c.fail(fmt.Errorf(format, args...)) }

func (c *cursor) more() bool { return len(c.rest) > 0 && *c.err == nil }

func (c *cursor) bytes(n uint32) []byte {
	if uint64(n) > uint64(len(c.rest)) {
		c.fail(errShort)
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

// fixed reads a number of 1 to 8 bytes.
func (c *cursor) fixed(n uint32) uint64 {
	var padded [8]byte
	copy(padded[:], c.bytes(n))
	return binary.LittleEndian.Uint64(padded[:])
}

func (c *cursor) byte() byte { return byte(c.fixed(1)) }

func (c *cursor) number() uint32 {
	value, n := binary.Uvarint(c.rest)
	if n <= 0 || value>>32 != 0 {
		c.fail(errShort)
		return 0
	}
	c.rest = c.rest[n:]
	return uint32(value)
}

func (c *cursor) signed() (value uint64) {
	for shift := 0; shift < 70; shift += 7 {
		next := c.byte()
		if value |= uint64(next&0x7F) << shift; next < 0x80 {
			unused := max(64-shift-7, 0)
			return uint64(int64(value<<unused) >> unused)
		}
	}
	c.fail(errShort)
	return 0
}

// part reads a length, and returns that many bytes.
func (c *cursor) part() *cursor { return &cursor{c.bytes(c.number()), c.err} }

func (c *cursor) name() string { return string(c.bytes(c.number())) }

// items reads a count, and yields the number of each item.
func (c *cursor) items(yield func(int) bool) {
	const mostItems = 1 << 18
	count := c.number()
	if count > mostItems {
		c.refuse("it has a list of %d items, and %d are the most", count, mostItems)
	}
	for i := 0; i < int(count) && *c.err == nil && yield(i); i++ {
	}
}

// index reads a number that must be below a count.
func (c *cursor) index(count int) (int, bool) {
	i := c.number()
	if uint64(i) >= uint64(count) {
		c.fail(errShort)
	}
	return int(i), *c.err == nil
}
