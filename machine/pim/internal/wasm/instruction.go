package wasm

// An Opcode is an instruction's byte, or its prefix and the number after that.
type Opcode uint16

// The opcodes that need a name. Of a family, such as the loads, only the first and the last have one.
const (
	Unreachable  Opcode = 0x00
	Nop          Opcode = 0x01
	Block        Opcode = 0x02
	Loop         Opcode = 0x03
	End          Opcode = 0x0B
	Br           Opcode = 0x0C
	BrIf         Opcode = 0x0D
	BrTable      Opcode = 0x0E
	Return       Opcode = 0x0F
	Call         Opcode = 0x10
	CallIndirect Opcode = 0x11
	Drop         Opcode = 0x1A
	Select       Opcode = 0x1B
	LocalGet     Opcode = 0x20
	LocalSet     Opcode = 0x21
	LocalTee     Opcode = 0x22
	GlobalGet    Opcode = 0x23
	GlobalSet    Opcode = 0x24
	I32Load      Opcode = 0x28
	I64Store32   Opcode = 0x3E
	I32Const     Opcode = 0x41
	I64Const     Opcode = 0x42
	F32Const     Opcode = 0x43
	F64Const     Opcode = 0x44
	I32Eqz       Opcode = 0x45
	I64Eqz       Opcode = 0x50
	I32WrapI64   Opcode = 0xA7
	// Up to this one, those from I32Eqz on have no immediates.
	I64Extend32S Opcode = 0xC4

	I32TruncSatF32S  Opcode = 0xFC00
	I64TruncSatF64U  Opcode = 0xFC07
	AtomicFence      Opcode = 0xFE03
	I32AtomicLoad    Opcode = 0xFE10
	I64AtomicStore32 Opcode = 0xFE1D
	lastAtomic       Opcode = 0xFE4E
)

// An Instruction is decoded, but not checked against its function.
type Instruction struct {
	Opcode Opcode
	// Alignment is the logarithm of what a load or a store may count on.
	Alignment uint8
	// At is the address by which the table of lines knows it.
	At uint32
	// Value is a constant's bits, an offset in memory, an index, a depth, or how many values a block leaves.
	Value uint64
	// Depths are where a BrTable goes, with its default last.
	Depths []uint32
}

func (c *cursor) instruction() (in Instruction) {
	const empty, firstPrefix = 0x40, 0xFC
	if in.Opcode = Opcode(c.byte()); in.Opcode >= firstPrefix {
		in.Opcode = in.Opcode<<8 | Opcode(min(c.number(), 0xFF))
	}
	switch op := in.Opcode; {
	case op == Block, op == Loop:
		if c.byte() != empty {
			in.Value = 1
		}
	case op == Br, op == BrIf, op == Call, LocalGet <= op && op <= GlobalSet, op == AtomicFence:
		in.Value = uint64(c.number())
	case op == BrTable:
		for range c.items {
			in.Depths = append(in.Depths, c.number())
		}
		in.Depths = append(in.Depths, c.number())
	case op == CallIndirect:
		in.Value = uint64(c.number())
		c.number()
	case I32Load <= op && op <= I64Store32, I32AtomicLoad <= op && op <= lastAtomic:
		in.Alignment, in.Value = uint8(min(c.number(), 3)), uint64(c.number())
	case op == I32Const, op == I64Const:
		in.Value = c.signed()
	case op == F32Const:
		in.Value = c.fixed(4)
	case op == F64Const:
		in.Value = c.fixed(8)
	case op == Unreachable, op == Nop, op == End, op == Return, op == Drop, op == Select:
	case I32Eqz <= op && op <= I64Extend32S, I32TruncSatF32S <= op && op <= I64TruncSatF64U:
	default:
		c.refuse("it has the instruction %#x, which the SDK's compiler does not make", uint16(op))
	}
	return in
}
