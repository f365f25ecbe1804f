package dpucode

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// NullPage is the bytes at the start of WRAM that nothing may reach, so that a null pointer is a fault.
const NullPage = 128

const operationSize = int(unsafe.Sizeof(operation{}))

var little = binary.LittleEndian

// A frame is the registers of a function. Translation has checked that its operations name no others.
type frame struct{ first unsafe.Pointer }

func (f frame) at(r register) *uint64 { return (*uint64)(unsafe.Add(f.first, 8*uintptr(r))) }

// A window is the WRAM after the null page.
type window struct{ first unsafe.Pointer }

// at returns 8 bytes, which must lie inside.
func (w window) at(offset uint32) []byte { return (*[8]byte)(unsafe.Add(w.first, offset))[:] }

// plus stays within the code, since every function ends with a return.
func (o *operation) plus(bytes int) *operation {
	return (*operation)(unsafe.Add(unsafe.Pointer(o), bytes))
}

func (o *operation) count(instructions int) int {
	o.tally += int64(instructions)
	return instructions
}

// execute runs operations until it has used up the instructions that are left, or meets one that is rare or would fail.
// It returns the next to run. Any offset below limit has 8 bytes of memory.
//
// It calls nothing that is not inlined, so that its variables stay in the processor's registers.
func execute(o *operation, r frame, memory window, limit uint32, left int) (next *operation, stillLeft int, usedUp bool) {
	for {
		switch o.code {
		case opMove:
			*r.at(o.d) = *r.at(o.a)
		case opAdd:
			*r.at(o.d) = *r.at(o.a) + *r.at(o.b)
		case opSub:
			*r.at(o.d) = *r.at(o.a) - *r.at(o.b)
		case opMul:
			*r.at(o.d) = *r.at(o.a) * *r.at(o.b)
		case opAnd:
			*r.at(o.d) = *r.at(o.a) & *r.at(o.b)
		case opOr:
			*r.at(o.d) = *r.at(o.a) | *r.at(o.b)
		case opXor:
			*r.at(o.d) = *r.at(o.a) ^ *r.at(o.b)
		case opShiftAdd:
			*r.at(o.d) = *r.at(o.a)<<(o.small&31) + *r.at(o.b)
		case opShl32:
			*r.at(o.d) = *r.at(o.a) << (*r.at(o.b) & 31)
		case opShrS32:
			*r.at(o.d) = uint64(int32(*r.at(o.a)) >> (*r.at(o.b) & 31))
		case opShrU32:
			*r.at(o.d) = uint64(uint32(*r.at(o.a)) >> (*r.at(o.b) & 31))
		case opRotl32:
			*r.at(o.d) = uint64(bits.RotateLeft32(uint32(*r.at(o.a)), int(*r.at(o.b))))
		case opRotr32:
			*r.at(o.d) = uint64(bits.RotateLeft32(uint32(*r.at(o.a)), -int(*r.at(o.b))))
		case opShl64:
			*r.at(o.d) = *r.at(o.a) << (*r.at(o.b) & 63)
		case opShrS64:
			*r.at(o.d) = uint64(int64(*r.at(o.a)) >> (*r.at(o.b) & 63))
		case opShrU64:
			*r.at(o.d) = *r.at(o.a) >> (*r.at(o.b) & 63)
		case opRotl64:
			*r.at(o.d) = bits.RotateLeft64(*r.at(o.a), int(*r.at(o.b)))
		case opRotr64:
			*r.at(o.d) = bits.RotateLeft64(*r.at(o.a), -int(*r.at(o.b)))
		case opClz32:
			*r.at(o.d) = uint64(bits.LeadingZeros32(uint32(*r.at(o.a))))
		case opCtz32:
			*r.at(o.d) = uint64(bits.TrailingZeros32(uint32(*r.at(o.a))))
		case opPopcount32:
			*r.at(o.d) = ones(uint64(uint32(*r.at(o.a))))
		case opClz64:
			*r.at(o.d) = uint64(bits.LeadingZeros64(*r.at(o.a)))
		case opCtz64:
			*r.at(o.d) = uint64(bits.TrailingZeros64(*r.at(o.a)))
		case opPopcount64:
			*r.at(o.d) = ones(*r.at(o.a))
		case opExtend8S:
			*r.at(o.d) = uint64(int8(*r.at(o.a)))
		case opExtend16S:
			*r.at(o.d) = uint64(int16(*r.at(o.a)))
		case opExtend32S:
			*r.at(o.d) = uint64(int32(*r.at(o.a)))
		case opExtend32U:
			*r.at(o.d) = uint64(uint32(*r.at(o.a)))
		case opSelect:
			a, b := *r.at(o.a), *r.at(o.b)
			if uint32(*r.at(o.c)) == 0 {
				a = b
			}
			*r.at(o.d) = a
		case opMultiplyBytes:
			kinds := *r.at(o.c)
			*r.at(o.d) = byteOf(*r.at(o.a), kinds) * byteOf(*r.at(o.b), kinds>>2)
		case opCompareBytes:
			*r.at(o.d) = equalBytes(*r.at(o.a), *r.at(o.b))
		case opMulSteps:
			a, b := uint32(*r.at(o.a)), uint32(*r.at(o.b))
			*r.at(o.d) = uint64(a * b)
			left -= o.count(multiplySteps(a, b))
		case opDivS32, opRemS32:
			a, b := int32(*r.at(o.a)), int32(*r.at(o.b))
			if b == 0 {
				return o, left, false
			} else if o.code == opDivS32 {
				*r.at(o.d) = uint64(a / b)
			} else {
				*r.at(o.d) = uint64(a % b)
			}
			left -= o.count(int(o.immediate) * signedDivideCost(a, b))
		case opDivU32, opRemU32:
			a, b := uint32(*r.at(o.a)), uint32(*r.at(o.b))
			if b == 0 {
				return o, left, false
			} else if o.code == opDivU32 {
				*r.at(o.d) = uint64(a / b)
			} else {
				*r.at(o.d) = uint64(a % b)
			}
			left -= o.count(int(o.immediate) * divideCost(a, b))
		case opDivS64, opRemS64:
			a, b := int64(*r.at(o.a)), int64(*r.at(o.b))
			if b == 0 {
				return o, left, false
			} else if o.code == opDivS64 {
				*r.at(o.d) = uint64(a / b)
			} else {
				*r.at(o.d) = uint64(a % b)
			}
			left -= o.count(int(o.immediate) * divide64Steps(magnitude(uint64(a)), magnitude(uint64(b))))
		case opDivU64, opRemU64:
			a, b := *r.at(o.a), *r.at(o.b)
			if b == 0 {
				return o, left, false
			} else if o.code == opDivU64 {
				*r.at(o.d) = a / b
			} else {
				*r.at(o.d) = a % b
			}
			left -= o.count(int(o.immediate) * divide64Steps(a, b))
		case opEq32:
			*r.at(o.d) = truth(uint32(*r.at(o.a)) == uint32(*r.at(o.b)))
		case opNe32:
			*r.at(o.d) = truth(uint32(*r.at(o.a)) != uint32(*r.at(o.b)))
		case opLtS32:
			*r.at(o.d) = truth(int32(*r.at(o.a)) < int32(*r.at(o.b)))
		case opLeS32:
			*r.at(o.d) = truth(int32(*r.at(o.a)) <= int32(*r.at(o.b)))
		case opLtU32:
			*r.at(o.d) = truth(uint32(*r.at(o.a)) < uint32(*r.at(o.b)))
		case opLeU32:
			*r.at(o.d) = truth(uint32(*r.at(o.a)) <= uint32(*r.at(o.b)))
		case opEq64:
			*r.at(o.d) = truth(*r.at(o.a) == *r.at(o.b))
		case opNe64:
			*r.at(o.d) = truth(*r.at(o.a) != *r.at(o.b))
		case opLtS64:
			*r.at(o.d) = truth(int64(*r.at(o.a)) < int64(*r.at(o.b)))
		case opLeS64:
			*r.at(o.d) = truth(int64(*r.at(o.a)) <= int64(*r.at(o.b)))
		case opLtU64:
			*r.at(o.d) = truth(*r.at(o.a) < *r.at(o.b))
		case opLeU64:
			*r.at(o.d) = truth(*r.at(o.a) <= *r.at(o.b))
		case opIfEq32:
			if uint32(*r.at(o.a)) == uint32(*r.at(o.b)) {
				goto taken
			}
		case opIfNe32:
			if uint32(*r.at(o.a)) != uint32(*r.at(o.b)) {
				goto taken
			}
		case opIfLtS32:
			if int32(*r.at(o.a)) < int32(*r.at(o.b)) {
				goto taken
			}
		case opIfLeS32:
			if int32(*r.at(o.a)) <= int32(*r.at(o.b)) {
				goto taken
			}
		case opIfLtU32:
			if uint32(*r.at(o.a)) < uint32(*r.at(o.b)) {
				goto taken
			}
		case opIfLeU32:
			if uint32(*r.at(o.a)) <= uint32(*r.at(o.b)) {
				goto taken
			}
		case opIfEq64:
			if *r.at(o.a) == *r.at(o.b) {
				goto taken
			}
		case opIfNe64:
			if *r.at(o.a) != *r.at(o.b) {
				goto taken
			}
		case opIfLtS64:
			if int64(*r.at(o.a)) < int64(*r.at(o.b)) {
				goto taken
			}
		case opIfLeS64:
			if int64(*r.at(o.a)) <= int64(*r.at(o.b)) {
				goto taken
			}
		case opIfLtU64:
			if *r.at(o.a) < *r.at(o.b) {
				goto taken
			}
		case opIfLeU64:
			if *r.at(o.a) <= *r.at(o.b) {
				goto taken
			}
		case opJump:
			goto taken
		case opSwitch:
			o = o.plus(int(min(uint32(*r.at(o.a)), o.immediate)) * operationSize)
		case opLoad8U:
			at := uint32(*r.at(o.a)) + o.immediate - NullPage
			if at >= limit || at&uint32(o.small) != 0 {
				return o, left, false
			}
			*r.at(o.d) = uint64(memory.at(at)[0])
		case opLoad8S:
			at := uint32(*r.at(o.a)) + o.immediate - NullPage
			if at >= limit || at&uint32(o.small) != 0 {
				return o, left, false
			}
			*r.at(o.d) = uint64(int8(memory.at(at)[0]))
		case opLoad16U:
			at := uint32(*r.at(o.a)) + o.immediate - NullPage
			if at >= limit || at&uint32(o.small) != 0 {
				return o, left, false
			}
			*r.at(o.d) = uint64(little.Uint16(memory.at(at)))
		case opLoad16S:
			at := uint32(*r.at(o.a)) + o.immediate - NullPage
			if at >= limit || at&uint32(o.small) != 0 {
				return o, left, false
			}
			*r.at(o.d) = uint64(int16(little.Uint16(memory.at(at))))
		case opLoad32U:
			at := uint32(*r.at(o.a)) + o.immediate - NullPage
			if at >= limit || at&uint32(o.small) != 0 {
				return o, left, false
			}
			*r.at(o.d) = uint64(little.Uint32(memory.at(at)))
		case opLoad32S:
			at := uint32(*r.at(o.a)) + o.immediate - NullPage
			if at >= limit || at&uint32(o.small) != 0 {
				return o, left, false
			}
			*r.at(o.d) = uint64(int32(little.Uint32(memory.at(at))))
		case opLoad64:
			at := uint32(*r.at(o.a)) + o.immediate - NullPage
			if at >= limit || at&uint32(o.small) != 0 {
				return o, left, false
			}
			*r.at(o.d) = little.Uint64(memory.at(at))
		case opStore8:
			at := uint32(*r.at(o.a)) + o.immediate - NullPage
			if at >= limit || at&uint32(o.small) != 0 {
				return o, left, false
			}
			memory.at(at)[0] = byte(*r.at(o.b))
		case opStore16:
			at := uint32(*r.at(o.a)) + o.immediate - NullPage
			if at >= limit || at&uint32(o.small) != 0 {
				return o, left, false
			}
			little.PutUint16(memory.at(at), uint16(*r.at(o.b)))
		case opStore32:
			at := uint32(*r.at(o.a)) + o.immediate - NullPage
			if at >= limit || at&uint32(o.small) != 0 {
				return o, left, false
			}
			little.PutUint32(memory.at(at), uint32(*r.at(o.b)))
		case opStore64:
			at := uint32(*r.at(o.a)) + o.immediate - NullPage
			if at >= limit || at&uint32(o.small) != 0 {
				return o, left, false
			}
			little.PutUint64(memory.at(at), *r.at(o.b))
		case opAddF32:
			*r.at(o.d) = ofFloat(toFloat(*r.at(o.a)) + toFloat(*r.at(o.b)))
		case opSubF32:
			*r.at(o.d) = ofFloat(toFloat(*r.at(o.a)) - toFloat(*r.at(o.b)))
		case opMulF32:
			*r.at(o.d) = ofFloat(toFloat(*r.at(o.a)) * toFloat(*r.at(o.b)))
		case opDivF32:
			*r.at(o.d) = ofFloat(toFloat(*r.at(o.a)) / toFloat(*r.at(o.b)))
		case opEqF32:
			*r.at(o.d) = truth(toFloat(*r.at(o.a)) == toFloat(*r.at(o.b)))
		case opNeF32:
			*r.at(o.d) = truth(toFloat(*r.at(o.a)) != toFloat(*r.at(o.b)))
		case opLtF32:
			*r.at(o.d) = truth(toFloat(*r.at(o.a)) < toFloat(*r.at(o.b)))
		case opLeF32:
			*r.at(o.d) = truth(toFloat(*r.at(o.a)) <= toFloat(*r.at(o.b)))
		case opAddF64:
			*r.at(o.d) = ofDouble(toDouble(*r.at(o.a)) + toDouble(*r.at(o.b)))
		case opSubF64:
			*r.at(o.d) = ofDouble(toDouble(*r.at(o.a)) - toDouble(*r.at(o.b)))
		case opMulF64:
			*r.at(o.d) = ofDouble(toDouble(*r.at(o.a)) * toDouble(*r.at(o.b)))
		case opDivF64:
			*r.at(o.d) = ofDouble(toDouble(*r.at(o.a)) / toDouble(*r.at(o.b)))
		case opEqF64:
			*r.at(o.d) = truth(toDouble(*r.at(o.a)) == toDouble(*r.at(o.b)))
		case opNeF64:
			*r.at(o.d) = truth(toDouble(*r.at(o.a)) != toDouble(*r.at(o.b)))
		case opLtF64:
			*r.at(o.d) = truth(toDouble(*r.at(o.a)) < toDouble(*r.at(o.b)))
		case opLeF64:
			*r.at(o.d) = truth(toDouble(*r.at(o.a)) <= toDouble(*r.at(o.b)))
		case opCopySign:
			sign := uint64(1) << (o.small & 63)
			*r.at(o.d) = *r.at(o.a)&^sign | *r.at(o.b)&sign
		default:
			return o, left, false
		}
		o = o.plus(operationSize)
		continue
	taken:
		o.tally++
		left -= int(o.charge)
		if o = o.plus(int(o.distance)); left < 0 {
			return o, left, true
		}
	}
}

func truth(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

// ones is bits.OnesCount64, which may be a call.
func ones(v uint64) (count uint64) {
	for ; v != 0; v &= v - 1 {
		count++
	}
	return count
}

// byteOf returns the low byte of a factor, or with bit 0 of the kind the next. With bit 1 it has a sign.
func byteOf(factor, kind uint64) uint64 {
	if factor >>= kind & 1 * 8; kind&2 != 0 {
		return uint64(int8(factor))
	}
	return factor & 0xFF
}

func equalBytes(a, b uint64) uint64 {
	const low = 0x7F7F7F7F
	differing := (a^b)&low + low | (a ^ b)
	return ^differing >> 7 & 0x01010101
}
