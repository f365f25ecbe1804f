package dpucode

import (
	"math"

	"hpcsim/machine/pim/internal/wasm"
)

func toFloat(bits uint64) float32  { return math.Float32frombits(uint32(bits)) }
func toDouble(bits uint64) float64 { return math.Float64frombits(bits) }
func ofFloat(f float32) uint64     { return uint64(math.Float32bits(f)) }
func ofDouble(f float64) uint64    { return math.Float64bits(f) }

// saturated truncates towards zero. C leaves a value that does not fit undefined; a DPU's library gives the nearest.
func saturated[T int32 | uint32 | int64 | uint64](f float64, least, most T) uint64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f <= float64(least):
		return uint64(least)
	case f >= float64(most):
		return uint64(most)
	}
	return uint64(T(f))
}

// conversions are those to and from floating point, by their opcodes in WebAssembly.
var conversions = map[wasm.Opcode]func(uint64) uint64{
	0xB2:   func(v uint64) uint64 { return ofFloat(float32(int32(v))) },
	0xB3:   func(v uint64) uint64 { return ofFloat(float32(uint32(v))) },
	0xB4:   func(v uint64) uint64 { return ofFloat(float32(int64(v))) },
	0xB5:   func(v uint64) uint64 { return ofFloat(float32(v)) },
	0xB6:   func(v uint64) uint64 { return ofFloat(float32(toDouble(v))) },
	0xB7:   func(v uint64) uint64 { return ofDouble(float64(int32(v))) },
	0xB8:   func(v uint64) uint64 { return ofDouble(float64(uint32(v))) },
	0xB9:   func(v uint64) uint64 { return ofDouble(float64(int64(v))) },
	0xBA:   func(v uint64) uint64 { return ofDouble(float64(v)) },
	0xBB:   func(v uint64) uint64 { return ofDouble(float64(toFloat(v))) },
	0xFC00: func(v uint64) uint64 { return saturated[int32](float64(toFloat(v)), math.MinInt32, math.MaxInt32) },
	0xFC01: func(v uint64) uint64 { return saturated[uint32](float64(toFloat(v)), 0, math.MaxUint32) },
	0xFC02: func(v uint64) uint64 { return saturated[int32](toDouble(v), math.MinInt32, math.MaxInt32) },
	0xFC03: func(v uint64) uint64 { return saturated[uint32](toDouble(v), 0, math.MaxUint32) },
	0xFC04: func(v uint64) uint64 { return saturated[int64](float64(toFloat(v)), math.MinInt64, math.MaxInt64) },
	0xFC05: func(v uint64) uint64 { return saturated[uint64](float64(toFloat(v)), 0, math.MaxUint64) },
	0xFC06: func(v uint64) uint64 { return saturated[int64](toDouble(v), math.MinInt64, math.MaxInt64) },
	0xFC07: func(v uint64) uint64 { return saturated[uint64](toDouble(v), 0, math.MaxUint64) },
}
