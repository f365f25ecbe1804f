package dpucode

import (
	"math/bits"

	"hpcsim/machine/pim/internal/wasm"
)

// Costs are the instructions of the arithmetic that a machine's keys can change.
type Costs struct {
	// Multiply is for 32 bits. In software it leaves out the call, and each bit of the smaller factor adds one more.
	Multiply int
	// Divide is for 32 bits in hardware.
	Divide                              int
	SoftwareMultiplier, SoftwareDivider bool
	// The rest include their calls.
	Multiply64, Divide64 int
	Float, Double        FloatCosts
	Convert              int
}

// FloatCosts are for one type of floating point.
type FloatCosts struct{ Add, Subtract, Compare, Multiply, Divide int }

// What a DPU executes, where that is not a single instruction. These are read from listings of UPMEM's compiler and from
// its runtime, or else are the shortest sequences that the instruction set allows.
const (
	add64         = 2 // also logic
	shift64       = 3 // by a constant below 32
	shift64Far    = 2 // by a larger constant
	shift64Any    = 6
	rotate64      = 8
	equal64       = 2
	less64        = 3
	count64       = 3 // of leading zeros, or of ones
	trailingZeros = 4 // for each 32 bits
	// choose is the jump and the move of `c ? a : b`. The jump makes the comparison too.
	choose = 2
	// branchOnCarry ends a loop that counts up to zero. UPMEM's compiler makes the carry a value, moves the counter and
	// then jumps. Older releases of clang spell out the same three steps.
	branchOnCarry = 3
	// jumpThroughTable is the test of the bound, the index, the load and the jump of a switch.
	jumpThroughTable = 4
	// dmaOfAnySize packs a size that is not a constant into the instruction's register.
	dmaOfAnySize = 2

	// A product of 16-bit factors is made from those of their bytes.
	multiply8By16, multiply16By16 = 3, 7
	// mostShiftedAdds is the most bits of a constant factor that are added one by one.
	mostShiftedAdds = 4
	// A signed division by a power of two rounds towards zero. Its remainder takes one more.
	dividePowerOfTwo = 3

	// The routine for 32 bits returns early if the divisor is longer, and else takes a step for each bit by which it is shorter.
	divideByLonger, divideRoutine = 5, 8
	// The signed routine calls that one.
	signedDivide, negativeDivisor, negativeDividend = 7, 9, 10
	// Divide64 is the cost of a division whose quotient has typicalQuotient bits. The rest of the routine takes as long
	// as divide64Ends steps.
	typicalQuotient, divide64Ends = 11, 2

	// An instruction that also jumps has room for a constant of jumpImmediate bits, and a store for one of storeImmediate.
	jumpImmediate, storeImmediate = 8, 16

	// A function that calls another saves up to savedPairs pairs of registers, besides that of the frame and the return.
	savedPairs = 4
	// freeRegisters is how many a function may use without saving them.
	freeRegisters = 14
	// boot is the code that starts the tasklets.
	boot = 11
)

// A library is code of the DPU's runtime, which is in IRAM once if anything calls it.
type library struct{ instructions, lockBits int }

// The barrier and the heap have their sizes in UPMEM's own binaries, and the rest are assumed from its source.
var (
	multiplyLibrary   = &library{instructions: 40}
	divideLibrary     = &library{instructions: 65}
	barrierLibrary    = &library{instructions: 31}
	heapLibrary       = &library{instructions: 22, lockBits: 1}
	handshakeLibrary  = &library{instructions: 40, lockBits: 24}
	semaphoreLibrary  = &library{instructions: 40}
	counterLibrary    = &library{instructions: 15}
	copyLibrary       = &library{instructions: 40}
	fillLibrary       = &library{instructions: 30}
	printLibrary      = &library{instructions: 110, lockBits: 1}
	formatLibrary     = &library{instructions: 140}
	multiply64Library = &library{instructions: 130}
	divide64Library   = &library{instructions: 70}
	convertLibrary    = &library{instructions: 60}
	// These are for float, and then for double.
	addLibrary           = [2]*library{{instructions: 150}, {instructions: 300}}
	multiplyFloatLibrary = [2]*library{{instructions: 200}, {instructions: 350}}
	divideFloatLibrary   = [2]*library{{instructions: 200}, {instructions: 400}}
	compareLibrary       = [2]*library{{instructions: 30}, {instructions: 50}}
)

// A rule says how one of WebAssembly's numeric instructions is executed, and what it costs unless its operands allow less.
type rule struct {
	code opcode
	cost int
	// library is what a DPU calls for it, if anything.
	library *library
	unary   bool
	// swapped operands make > of <.
	swapped bool
	// bits is the width of an integer operation.
	bits int
	// constant stands for the second operand of a unary operation.
	constant uint64
}

// rules returns the rule of each numeric instruction that a DPU can execute.
func (c *Costs) rules() map[wasm.Opcode]rule {
	all := map[wasm.Opcode]rule{}
	from := func(first wasm.Opcode, bits int, rules ...rule) {
		for i, r := range rules {
			r.bits = bits
			all[first+wasm.Opcode(i)] = r
		}
	}
	binary := func(code opcode, cost int) rule { return rule{code: code, cost: cost} }
	unary := func(code opcode, cost int) rule { return rule{code: code, cost: cost, unary: true} }
	called := func(code opcode, cost int, l *library) rule { return rule{code: code, cost: cost, library: l} }
	swapped := func(r rule) rule { r.swapped = true; return r }

	comparisons := func(first wasm.Opcode, bits int, eq opcode, equal, less int) {
		ltS, leS, ltU, leU := binary(eq+2, less), binary(eq+3, less), binary(eq+4, less), binary(eq+5, less)
		from(first, bits, unary(eq, equal), binary(eq, equal), binary(eq+1, equal), ltS, ltU, swapped(ltS), swapped(ltU), leS, leU, swapped(leS), swapped(leU))
	}
	comparisons(wasm.I32Eqz, 32, opEq32, 1, 1)
	comparisons(wasm.I64Eqz, 64, opEq64, equal64, less64)

	const i32Clz, i64Clz, extendI32S, extend8S = 0x67, 0x79, 0xAC, 0xC0
	multiply, divide := binary(opMul, c.Multiply), func(code opcode) rule { return binary(code, c.Divide) }
	if c.SoftwareMultiplier {
		multiply = called(opMulSteps, c.Multiply, multiplyLibrary)
	}
	if c.SoftwareDivider {
		divide = func(code opcode) rule { return called(code, 0, divideLibrary) }
	}
	from(i32Clz, 32, unary(opClz32, 1), unary(opCtz32, trailingZeros), unary(opPopcount32, 1), binary(opAdd, 1), binary(opSub, 1), multiply,
		divide(opDivS32), divide(opDivU32), divide(opRemS32), divide(opRemU32), binary(opAnd, 1), binary(opOr, 1), binary(opXor, 1),
		binary(opShl32, 1), binary(opShrS32, 1), binary(opShrU32, 1), binary(opRotl32, 1), binary(opRotr32, 1))
	divide = func(code opcode) rule {
		return called(code, c.Divide64-typicalQuotient*c.divide64Step(), divide64Library)
	}
	from(i64Clz, 64, unary(opClz64, count64), unary(opCtz64, 2*trailingZeros), unary(opPopcount64, count64), binary(opAdd, add64), binary(opSub, add64),
		called(opMul, c.Multiply64, multiply64Library), divide(opDivS64), divide(opDivU64), divide(opRemS64), divide(opRemU64),
		binary(opAnd, add64), binary(opOr, add64), binary(opXor, add64),
		binary(opShl64, shift64Any), binary(opShrS64, shift64Any), binary(opShrU64, shift64Any), binary(opRotl64, rotate64), binary(opRotr64, rotate64))
	from(extendI32S, 64, unary(opExtend32S, 1), unary(opExtend32U, 1))
	from(extend8S, 32, unary(opExtend8S, 1), unary(opExtend16S, 1))
	from(extend8S+2, 64, unary(opExtend8S, 1), unary(opExtend16S, 1), unary(opExtend32S, 1))

	for i, f := range []struct {
		FloatCosts
		eq, abs, add wasm.Opcode
		first        opcode
		bits         int
	}{{c.Float, 0x5B, 0x8B, 0x92, opAddF32, 32}, {c.Double, 0x61, 0x99, 0xA0, opAddF64, 64}} {
		compare := func(code opcode) rule { return called(f.first+code-opAddF32, f.Compare, compareLibrary[i]) }
		from(f.eq, 0, compare(opEqF32), compare(opNeF32), compare(opLtF32), swapped(compare(opLtF32)), compare(opLeF32), swapped(compare(opLeF32)))
		sign := uint64(1) << (f.bits - 1)
		from(f.abs, 0, rule{code: opAnd, cost: 1, unary: true, constant: sign - 1}, rule{code: opXor, cost: 1, unary: true, constant: sign})
		from(f.add, 0, called(f.first, f.Add, addLibrary[i]), called(f.first+1, f.Subtract, addLibrary[i]),
			called(f.first+2, f.Multiply, multiplyFloatLibrary[i]), called(f.first+3, f.Divide, divideFloatLibrary[i]))
		from(f.add+6, f.bits, binary(opCopySign, 3))
	}
	for code := range conversions {
		all[code] = rule{code: opConvert, cost: c.Convert, library: convertLibrary, unary: true}
	}
	return all
}

func (c *Costs) divide64Step() int { return c.Divide64 / (typicalQuotient + divide64Ends) }

// shiftedAdds returns how many instructions multiply by a constant without a multiplier.
func shiftedAdds(factor uint64) int {
	return max(1, min(bits.OnesCount64(factor), bits.OnesCount64(-factor)+1, bits.OnesCount64(factor+1)+1))
}

func multiplySteps(a, b uint32) int { return bits.Len32(min(a, b) | 1) }

func divideCost(a, b uint32) int {
	if shift := bits.Len32(a) - bits.Len32(b); shift >= 0 {
		return divideRoutine + shift
	}
	return divideByLonger
}

func signedDivideCost(a, b int32) int {
	cost := signedDivide
	if b < 0 {
		cost, b = negativeDivisor, -b
	}
	if a < 0 {
		cost, a = negativeDividend, -a
	}
	return cost + divideCost(uint32(a), uint32(b))
}

func divide64Steps(a, b uint64) int { return max(0, bits.Len64(a)-bits.Len64(b)+1) }

func magnitude(v uint64) uint64 { return uint64(max(int64(v), -int64(v))) }
