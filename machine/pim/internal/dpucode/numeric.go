package dpucode

import (
	"cmp"
	"errors"
	"math/bits"

	"hpcsim/machine/pim/internal/wasm"
)

var errNoMath = errors.New("a DPU's runtime has neither <math.h> nor atomic updates: write the function out, or use a mutex")

func (t *translator) numeric(op wasm.Opcode) {
	r, known := t.rules[op]
	if !known {
		t.fail(errNoMath)
		return
	}
	var a, b value
	if r.unary {
		b = t.constant(r.constant)
	} else {
		b = t.pop()
	}
	a = t.pop()
	commutes := r.code == opAdd || opMul <= r.code && r.code <= opXor || r.code == opMulSteps
	if r.swapped || commutes && a.isConstant {
		a, b = b, a
	}
	if t.simplifies(r, a, b) {
		return
	}
	o := operation{code: r.code, a: a.register, b: b.register}
	switch {
	case r.code == opConvert:
		o.immediate = uint32(op)
	case r.code == opCopySign:
		o.small = uint16(r.bits - 1)
	case r.code == opMul, r.code == opMulSteps:
		r = t.cheapestProduct(r, a, b)
		o.code = r.code
	case r.code.isDivision():
		r, o.immediate = t.cheapestDivision(r, b)
	case r.bits == 32 && (r.code == opAdd || r.code == opSub):
		o = t.withShift(o, a, b)
	case r.bits == 64 && b.isConstant:
		r.cost = t.costWithConstant(r, uint64(t.number(b, 64)))
	}
	size := 0
	if r.library != nil {
		t.use(r.library)
		if size = 1 + moves(a, b); r.bits == 32 {
			r.cost += size
		}
	}
	result := t.compute(o, r.cost)
	t.last().size = size
	t.push(t.bounded(result, r, a, b))
}

// simplifies does without a step where unoptimised code masks or negates a truth value.
func (t *translator) simplifies(r rule, a, b value) bool {
	if r.bits != 32 || !b.isConstant {
		return false
	}
	number := uint32(t.number(b, 32))
	if s, _ := t.maker(a); s.code.isComparison() && (r.code == opEq32 && number == 0 || r.code == opXor && number == 1) {
		s.negate()
	} else if r.code != opAnd || a.bits == 0 || bits.TrailingZeros32(^number) < a.bits {
		return false
	}
	t.push(a)
	return true
}

// bounded adds to a result what is known of its size.
func (t *translator) bounded(result value, r rule, a, b value) value {
	switch {
	case r.code.isComparison(), opEqF32 <= r.code && r.code <= opLeF32, opEqF64 <= r.code && r.code <= opLeF64:
		return result.within(1)
	case r.bits != 32:
	case r.code == opAnd:
		return result.within(min(cmp.Or(a.bits, 32), cmp.Or(b.bits, 32)))
	case r.code == opShrU32 && b.isConstant:
		return result.within(max(1, cmp.Or(a.bits, 32)-int(t.number(b, 32)&31)))
	case r.code == opExtend8S:
		result.bytes = 1
	case r.code == opExtend16S:
		result.bytes = 2
	}
	return result
}

// withShift lets an addition or a subtraction shift one of its operands for nothing.
func (t *translator) withShift(o operation, a, b value) operation {
	for _, pair := range [][2]value{{b, a}, {a, b}} {
		s, _ := t.maker(pair[0])
		by, isConstant := t.constantIn(s.b)
		shifts := s.code == opShl32 || o.code == opAdd && (s.code == opShrU32 || s.code == opRotl32)
		// The instruction has no room for a second constant, but a shifted index is added to a constant by the load.
		if shifts && isConstant && s.cost > 0 && !pair[1].isConstant {
			if s.cost = 0; o.code == opAdd && s.code == opShl32 && t.fuse(pair[0]) {
				return operation{code: opShiftAdd, a: s.a, b: pair[1].register, small: uint16(by & 31)}
			}
			break
		} else if o.code == opSub {
			break
		}
	}
	return o
}

// costWithConstant returns the cost of a 64-bit operation, of which a constant may leave one half with nothing to do.
func (t *translator) costWithConstant(r rule, number uint64) int {
	low, high := uint32(number), uint32(number>>32)
	switch r.code {
	case opShl64, opShrS64, opShrU64:
		if number&63 < 32 {
			return shift64
		}
		return shift64Far
	case opAnd:
		if high == 0 || ^high == 0 || ^low == 0 {
			return 1
		}
	case opOr, opXor:
		if high == 0 || low == 0 {
			return 1
		}
	}
	if r.code == opLtS64 && number == 0 {
		return 1
	} else if r.code.isComparison() {
		return r.cost + 1 // the constant is first moved to a pair of registers
	}
	return r.cost
}

// cheapestProduct prices a multiplication of narrow or constant factors, which needs no call.
func (t *translator) cheapestProduct(r rule, a, b value) rule {
	cost := 0
	if a.bytes > 0 && b.bytes > 0 && r.bits == 32 {
		cost = map[int]int{2: 1, 3: multiply8By16, 4: multiply16By16}[a.bytes+b.bytes]
	}
	if adds := shiftedAdds(uint64(t.number(b, r.bits))); b.isConstant && adds <= mostShiftedAdds {
		if r.bits == 64 {
			adds = adds*(shift64+add64) - add64
		}
		cost = min(cmp.Or(cost, adds), adds)
	}
	if cost == 0 || r.code == opMul && r.cost < cost {
		return r
	}
	return rule{code: opMul, cost: cost}
}

// cheapestDivision prices a division, and returns the factor of the cost that depends on its operands.
func (t *translator) cheapestDivision(r rule, divisor value) (_ rule, factor uint32) {
	if divisor.isConstant && bits.OnesCount64(magnitude(uint64(t.number(divisor, r.bits)))) == 1 {
		cost := map[opcode]int{opDivS32: dividePowerOfTwo, opRemS32: dividePowerOfTwo + 1, opDivS64: dividePowerOfTwo, opRemS64: dividePowerOfTwo + 1}[r.code]
		if cost = max(cost, 1); r.bits == 64 {
			cost *= shift64
		}
		if r.library != nil || cost < r.cost {
			r.cost, r.library = cost, nil
		}
	}
	if r.library == nil {
		return r, 0
	} else if r.bits == 64 {
		return r, uint32(t.costs.divide64Step())
	}
	return r, 1
}

// wrap takes the low half of a value, which is a register of its own on a DPU. So is the high half.
func (t *translator) wrap() {
	v := t.pop()
	s, _ := t.maker(v)
	if by, isConstant := t.constantIn(s.b); isConstant && (s.code == opShrU64 || s.code == opShrS64) && by&63 >= 32 {
		s.cost = min(1, int(by&31))
	}
	t.push(v)
}
