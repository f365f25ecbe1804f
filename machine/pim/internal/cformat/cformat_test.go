package cformat

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

type words []uint64

func (w *words) Next(bytes int) (next uint64) {
	if len(*w) > 0 {
		next, *w = (*w)[0], (*w)[1:]
	}
	return next << (64 - 8*bytes) >> (64 - 8*bytes)
}

func (*words) String(_ uint32, longest int) string { return "hello"[:min(5, longest)] }

// The answers are glibc's.
func TestFormatsAgreeWithC(t *testing.T) {
	const minusOne = math.MaxUint64
	bits := math.Float64bits
	for _, c := range []struct {
		format, want string
		arguments    words
	}{
		{"%d %u %ld %lu %hhd %hx", "-1 4294967295 -1 18446744073709551615 -1 ffff", words{minusOne, minusOne, minusOne, minusOne, 255, minusOne}},
		{"[%5d|%-5d|%05d|%+d|% d|%.3d|%.0d]", "[   42|42   |-0001|+42| 42|042|]", words{42, 42, minusOne, 42, 42, 42, 0}},
		{"%#x %#X %#o %#010x %#x %lld", "0xff 0XFF 010 0x000000ff 0 -9223372036854775808", words{255, 255, 8, 255, 0, 1 << 63}},
		{"%*d|%.*s|%7s|%c%%", "7  |he|  hello|x%", words{minusOne - 2, 7, 2, 0, 0, 'x'}},
		{"%f %.2e %g %g %08.2f %G", "1.500000 1.23e+04 100000 1e+06 -0001.50 INF", words{bits(1.5), bits(12345), bits(1e5), bits(1e6), bits(-1.5), bits(math.Inf(1))}},
	} {
		assert.Equal(t, c.want, Format(c.format, &c.arguments, 1000))
	}
}

func FuzzFormat(f *testing.F) {
	f.Add("%999999999999d %-*.*f %s %y %", uint64(1<<31))
	f.Fuzz(func(t *testing.T, format string, value uint64) {
		assert.Less(t, len(Format(format, &words{value, value, value}, 100)), len(format)+100+2*widest)
	})
}
