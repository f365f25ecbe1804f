package dpucode

import "hpcsim/machine/pim/internal/wasm"

// An access is a kind of load or store.
type access struct {
	code     opcode
	volatile bool
}

// accesses has WebAssembly's atomic loads and stores as volatile ones, since the compiler is told to mark them so.
var accesses = func() map[wasm.Opcode]access {
	all := map[wasm.Opcode]access{}
	for i, code := range []opcode{
		opLoad32U, opLoad64, opLoad32U, opLoad64, opLoad8S, opLoad8U, opLoad16S, opLoad16U, opLoad8S, opLoad8U, opLoad16S, opLoad16U, opLoad32S, opLoad32U,
		opStore32, opStore64, opStore32, opStore64, opStore8, opStore16, opStore8, opStore16, opStore32,
	} {
		all[wasm.I32Load+wasm.Opcode(i)] = access{code, false}
	}
	for i, code := range []opcode{
		opLoad32U, opLoad64, opLoad8U, opLoad16U, opLoad8U, opLoad16U, opLoad32U,
		opStore32, opStore64, opStore8, opStore16, opStore8, opStore16, opStore32,
	} {
		all[wasm.I32AtomicLoad+wasm.Opcode(i)] = access{code, true}
	}
	return all
}()

func (t *translator) access(a access, in *wasm.Instruction) {
	var stored value
	if a.code.isStore() {
		stored = t.pop()
	}
	address, size := t.pop(), a.code.bytes()
	alignment := min(size, 1<<in.Alignment)
	o := operation{code: a.code, a: address.register, b: stored.register, immediate: uint32(in.Value), small: uint16(alignment - 1)}
	if s, _ := t.maker(address); s.code == opAdd {
		// The instruction has room for a whole address.
		if offset, isConstant := t.constantIn(s.b); isConstant {
			if s.cost = 0; t.fuse(address) {
				o.a, o.immediate = s.a, o.immediate+uint32(offset)
			}
		}
	}
	// What is less aligned than its size goes in pieces. Those of less than a register are shifted into place.
	cost := size / alignment
	if alignment < 4 {
		cost = 2*cost - 1
	}
	if stored.isConstant && !fits(t.number(stored, 8*size), storeImmediate) {
		cost++
	}
	if a.volatile {
		t.emit(operation{code: opVolatile, a: o.a, immediate: o.immediate}, 0)
	}
	if a.code.isStore() {
		t.emit(o, cost)
		return
	}
	result := t.compute(o, cost)
	if a.code == opLoad8U || a.code == opLoad16U {
		result = result.within(8 * size)
	} else if size < 4 {
		result.bytes = size
	}
	t.push(result)
}
