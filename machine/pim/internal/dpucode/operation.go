package dpucode

// A register is a place in a function's frame, which holds its variables, its constants and its temporary values.
type register uint16

// An operation is what the interpreter dispatches on. It sets d from a and b, unless its opcode says otherwise.
type operation struct {
	code opcode
	// small is a shift, or the bits that must be clear in an address.
	small      uint16
	d, a, b, c register
	// immediate is an offset in memory, a factor of a cost, or an index.
	immediate uint32
	// A taken branch moves by distance bytes, and adds charge to the instructions that the straight code accounts for.
	distance, charge int32
	// tally counts, in one launch, how often a branch was taken or a call returned, or else the instructions that
	// depended on operands.
	tally int64
}

type opcode uint16

const (
	opMove opcode = iota
	opAdd
	opSub
	opMul
	opAnd
	opOr
	opXor
	opShiftAdd // a<<small + b
	opShl32
	opShrS32
	opShrU32
	opRotl32
	opRotr32
	opShl64
	opShrS64
	opShrU64
	opRotl64
	opRotr64
	opClz32
	opCtz32
	opPopcount32
	opClz64
	opCtz64
	opPopcount64
	opExtend8S
	opExtend16S
	opExtend32S
	opExtend32U
	opSelect        // a if c, or else b
	opMultiplyBytes // the bytes of a and b that c chooses
	opCompareBytes

	// The cost of these depends on their operands.
	opMulSteps
	opDivS32
	opDivU32
	opRemS32
	opRemU32
	opDivS64
	opDivU64
	opRemS64
	opRemU64

	opEq32
	opNe32
	opLtS32
	opLeS32
	opLtU32
	opLeU32
	opEq64
	opNe64
	opLtS64
	opLeS64
	opLtU64
	opLeU64

	// These branches are in the order of the comparisons.
	opIfEq32
	opIfNe32
	opIfLtS32
	opIfLeS32
	opIfLtU32
	opIfLeU32
	opIfEq64
	opIfNe64
	opIfLtS64
	opIfLeS64
	opIfLtU64
	opIfLeU64
	opJump
	opSwitch // goes to one of the jumps that follow it: number a, or at most number immediate

	// The address is a + immediate. A store's value is b.
	opLoad8U
	opLoad8S
	opLoad16U
	opLoad16S
	opLoad32U
	opLoad32S
	opLoad64
	opStore8
	opStore16
	opStore32
	opStore64

	opAddF32
	opSubF32
	opMulF32
	opDivF32
	opEqF32
	opNeF32
	opLtF32
	opLeF32
	opAddF64
	opSubF64
	opMulF64
	opDivF64
	opEqF64
	opNeF64
	opLtF64
	opLeF64
	opCopySign // the sign is bit number small

	// The interpreter's inner loop leaves the rest to its caller.
	opConvert  // immediate is the WebAssembly opcode
	opVolatile // comes before a load or a store, with the same address
	opGetStack
	opSetStack
	opCall        // immediate is the index of a call
	opCallPointer // likewise, and a is the pointer
	opRoutine     // likewise
	opReturn
	opTrap
)

func (c opcode) isComparison() bool { return opEq32 <= c && c <= opLeU64 }
func (c opcode) isBranch() bool     { return opIfEq32 <= c && c <= opJump }
func (c opcode) isAccess() bool     { return opLoad8U <= c && c <= opStore64 }
func (c opcode) isStore() bool      { return opStore8 <= c && c <= opStore64 }
func (c opcode) isCall() bool       { return opCall <= c && c <= opRoutine }
func (c opcode) isDivision() bool   { return opDivS32 <= c && c <= opRemU64 }

func (c opcode) isArithmetic() bool { return c <= opLeU64 || opAddF32 <= c && c <= opConvert }

// hasResult is for an operation that does not end straight code.
func (c opcode) hasResult() bool { return !c.isStore() && c != opVolatile && c != opSetStack }

func (c opcode) endsStraightCode() bool { return c.isBranch() || c == opSwitch || c >= opCall }

// bytes returns the size of a load or a store.
func (c opcode) bytes() int { return int([...]uint8{1, 1, 2, 2, 4, 4, 8, 1, 2, 4, 8}[c-opLoad8U]) }

// negate makes a comparison give the opposite answer.
func (o *operation) negate() {
	// Each comes in a pair with its opposite, if the operands change places: !(a < b) is b <= a.
	o.code, o.a, o.b = opEq32+((o.code-opEq32)^1), o.b, o.a
}
