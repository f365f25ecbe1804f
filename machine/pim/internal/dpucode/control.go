package dpucode

import "hpcsim/machine/pim/internal/wasm"

// A block is one of WebAssembly's that is still open. The outermost is the function.
type block struct {
	isLoop bool
	// label is where a branch to it goes, and reached says that there is such a branch.
	label   int
	reached bool
	// height is that of the stack outside it.
	height    int
	hasResult bool
	result    register
	// dead says that the rest of it cannot be reached, and skipped counts the blocks that have opened since.
	dead    bool
	skipped int
}

func (t *translator) control(in *wasm.Instruction) {
	switch in.Opcode {
	case wasm.Block, wasm.Loop:
		t.open(in.Opcode, int(in.Value))
		return
	case wasm.End:
		t.close()
		return
	case wasm.BrIf:
		t.branchIf(in.Value)
		return
	case wasm.Br:
		t.jump(in.Value)
	case wasm.BrTable:
		t.emit(operation{code: opSwitch, a: t.pop().register, immediate: uint32(len(in.Depths) - 1)}, jumpThroughTable)
		for _, depth := range in.Depths {
			target := t.target(uint64(depth))
			if t.emit(operation{code: opJump}, 0).label = target.label; target.hasResult && !target.isLoop {
				t.fail(errDamaged)
			}
		}
	case wasm.Return:
		var result value
		if t.function.Results > 0 {
			result = t.pop()
		}
		t.emit(operation{code: opReturn, a: result.register}, 1)
	case wasm.Unreachable:
		t.emit(operation{code: opTrap}, 0)
	}
	t.blocks[len(t.blocks)-1].dead = true
}

// skips reports whether an instruction cannot be reached.
func (t *translator) skips(op wasm.Opcode) bool {
	b := &t.blocks[len(t.blocks)-1]
	switch {
	case !b.dead || op == wasm.End && b.skipped == 0:
		return false
	case op == wasm.End:
		b.skipped--
	case op == wasm.Block, op == wasm.Loop:
		b.skipped++
	}
	return true
}

func (t *translator) endStretch() { t.stretch, t.start = t.stretch+1, len(t.steps) }

func (t *translator) open(op wasm.Opcode, results int) {
	t.preserve(func(register) bool { return true })
	b := block{isLoop: op == wasm.Loop, label: len(t.labels), height: len(t.stack), hasResult: results > 0}
	if b.hasResult {
		b.result = t.newRegister()
	}
	if t.blocks, t.labels = append(t.blocks, b), append(t.labels, len(t.steps)); b.isLoop {
		t.endStretch()
	}
}

func (t *translator) close() {
	b := t.blocks[len(t.blocks)-1]
	if b.hasResult && !b.dead {
		t.move(b.result, t.pop(), 0)
	}
	t.blocks, t.stack = t.blocks[:len(t.blocks)-1], t.stack[:b.height]
	if !b.isLoop && b.reached {
		// A branch over a jump is one branch with the opposite condition.
		if n := len(t.steps); n >= 2 && t.steps[n-1].code == opJump && t.steps[n-2].code.isBranch() && t.steps[n-2].label == b.label && t.start < n {
			t.last().cost = 0
		}
		t.labels[b.label] = len(t.steps)
		t.endStretch()
	} else if b.dead && len(t.blocks) > 0 {
		t.blocks[len(t.blocks)-1].dead = true
	}
	if len(t.blocks) == 0 {
		t.emit(operation{code: opReturn, a: b.result}, 1)
	} else if b.hasResult {
		t.push(value{register: b.result})
	}
}

func (t *translator) target(depth uint64) *block {
	if depth >= uint64(len(t.blocks)) {
		t.fail(errDamaged)
		depth = 0
	}
	b := &t.blocks[len(t.blocks)-1-int(depth)]
	b.reached = true
	return b
}

// leaveFor returns the label of a block, and passes it the value that it yields.
func (t *translator) leaveFor(depth uint64) int {
	b := t.target(depth)
	if b.hasResult && !b.isLoop {
		v := t.pop()
		t.move(b.result, v, 0)
		t.push(value{register: v.register})
	}
	return b.label
}

// canAlsoJump reports whether the latest step is an instruction that has room for a jump on its result.
func (t *translator) canAlsoJump() bool {
	if len(t.steps) == t.start {
		return false
	}
	s := t.last()
	number, isConstant := t.constantIn(s.b)
	return s.code <= opRotr32 && s.cost == 1 && !s.fused && (!isConstant || fits(int64(number), jumpImmediate))
}

func (t *translator) jump(depth uint64) {
	label, cost := t.leaveFor(depth), 1
	if t.canAlsoJump() {
		cost = 0
	}
	t.emit(operation{code: opJump}, cost).label = label
}

func (t *translator) branchIf(depth uint64) {
	condition := t.pop()
	label := t.leaveFor(depth)
	branch, cost := operation{code: opIfNe32, a: condition.register, b: t.constant(0).register}, 1
	if s, _ := t.maker(condition); s.code.isComparison() && t.fuse(condition) {
		branch, cost = operation{code: s.code - opEq32 + opIfEq32, a: s.a, b: s.b}, s.cost
	}
	// An instruction can jump on whether its own result is zero, or negative.
	if zero := t.constant(0).register; branch.code <= opIfLeS32 && (branch.a == zero || branch.b == zero) {
		for len(t.steps) > t.start && t.last().fused {
			t.steps = t.steps[:len(t.steps)-1]
		}
		if t.canAlsoJump() && (t.last().d == branch.a || t.last().d == branch.b) {
			cost = 0
			if step, isConstant := t.constantIn(t.last().b); isConstant && step == 1 && t.last().code == opAdd && branch.code <= opIfNe32 {
				cost = branchOnCarry
			}
		}
	}
	t.emit(branch, cost).label = label
	t.endStretch()
}

// choose translates `c ? a : b`.
func (t *translator) choose() {
	c, b, a := t.pop(), t.pop(), t.pop()
	if s, _ := t.maker(c); s.code.isComparison() {
		s.cost--
	}
	result := t.compute(operation{code: opSelect, a: a.register, b: b.register, c: c.register}, choose)
	if a.bytes > 0 && b.bytes > 0 {
		result.bytes = max(a.bytes, b.bytes)
	}
	t.push(result)
}
