package dpucode

import "hpcsim/machine/pim/internal/wasm"

// moves returns how many of a call's arguments must be moved to their registers, and cannot be computed into them.
func moves(arguments ...value) (count int) {
	for _, v := range arguments {
		if !v.sole {
			count++
		}
	}
	return count
}

func (t *translator) call(in *wasm.Instruction) {
	var callee wasm.Function
	o := operation{code: opCall, immediate: uint32(len(t.calls))}
	switch m := t.module; {
	case in.Opcode == wasm.CallIndirect && in.Value < uint64(len(m.Types)):
		callee.Type, o.code, o.a = m.Types[in.Value], opCallPointer, t.pop().register
	case in.Opcode == wasm.Call && in.Value < uint64(len(m.Functions)):
		callee = m.Functions[in.Value]
	default:
		t.fail(errDamaged)
		return
	}
	arguments, c := make([]value, callee.Parameters), call{int(in.Value), make([]register, callee.Parameters)}
	for i := len(arguments) - 1; i >= 0; i-- {
		arguments[i] = t.pop()
		c.arguments[i] = arguments[i].register
	}
	cost := 1 + moves(arguments...)
	size := cost
	if callee.Imported {
		r := routines[callee.Name]
		c.callee, c.arguments = int(r.Routine), c.arguments[:min(len(c.arguments), MostArguments)]
		o, cost, size = t.routine(r, o.immediate, append(arguments, make([]value, MostArguments)...), size)
	} else {
		t.callsOthers = true
	}
	t.calls = append(t.calls, c)
	result := t.compute(o, cost)
	if t.last().size = size; callee.Results > 0 {
		t.push(result)
	}
}

// routine returns the operation for a call to the runtime, with its cost and size. The machine charges for most.
func (t *translator) routine(r routine, call uint32, arguments []value, callSize int) (o operation, cost, size int) {
	a, b, c := arguments[0].register, arguments[1].register, arguments[2].register
	o = operation{code: opRoutine, immediate: call}
	switch {
	case r.Routine == taskletNumber:
		return operation{code: opMove, a: t.tasklet}, 1, 0
	case r.Routine == multiplyBytes:
		return operation{code: opMultiplyBytes, a: a, b: b, c: c}, 1, 0
	case r.Routine == compareBytes:
		return operation{code: opCompareBytes, a: a, b: b}, 1, 0
	case r.Routine == exit, r.Routine == checkStack:
		return o, callSize, callSize
	case (r.Routine == ReadMRAM || r.Routine == WriteMRAM) && !arguments[2].isConstant:
		return o, dmaOfAnySize, dmaOfAnySize + 1
	case r.library == nil:
		return o, 0, 1
	}
	if t.use(r.library); r.Routine == Printf {
		t.use(formatLibrary)
	}
	return o, 0, callSize
}

func (t *translator) use(l *library) { t.libraries[l], t.callsOthers = true, true }

// priceFrame charges for the registers that a DPU's code would save and restore, and returns the stack that they take.
// WebAssembly shares variables much as a compiler shares registers, so their number stands for that of the live values.
func (t *translator) priceFrame() (bytes int) {
	live := 0
	for _, l := range t.locals {
		if l.gets+l.sets > 2 {
			live++
		}
	}
	if !t.callsOthers {
		if live -= freeRegisters; live <= 0 {
			return 0
		}
	}
	pairs := (live + 1) / 2
	saving := 1 + min(pairs, savedPairs)
	for i := range t.steps {
		if s := &t.steps[i]; s.code == opReturn {
			s.cost, s.size = s.cost+2*saving+1, 1
		}
	}
	t.last().size = 0
	return 8 * (1 + pairs)
}
