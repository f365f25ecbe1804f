package dpucode

import (
	"errors"
	"math"
	"math/bits"

	"hpcsim/machine/pim/internal/wasm"
)

// A step is an operation during translation.
type step struct {
	operation
	// cost is the instructions that a DPU executes for it. size is those in IRAM, if it differs.
	cost, size int
	label      int
	at         uint32
	// fused says that a later step does its work.
	fused bool
}

// A value is an entry of WebAssembly's stack.
type value struct {
	register register
	// maker is the number of the step that computed it, counted from 1, or 0. sole says that nothing else reads it.
	maker int
	sole  bool
	// bits is the most that can be set among its low 32, or 0 if that is not known. bytes is 1 or 2 if it fits in so
	// few, with or without a sign.
	bits, bytes int
	isConstant  bool
}

// A local is a parameter or a variable.
type local struct {
	gets, sets int
	// latest is what it was set to in straight code number stretch. With lasting, that holds to the function's end.
	latest  value
	stretch int
	lasting bool
}

// A translator turns one function into steps.
type translator struct {
	*program
	function *wasm.Function
	steps    []step
	// labels are numbers of steps.
	labels []int
	blocks []block
	stack  []value

	frame     []uint64
	locals    []local
	constants map[uint64]register
	tasklet   register
	// temporaries are used again whenever the stack is empty.
	temporaries []register
	taken       int
	// written is the maker of what each register holds.
	written []int

	// stretch counts the pieces of straight code. The present one began at step number start.
	stretch, start int
	// callsOthers includes calls to the runtime's arithmetic.
	callsOthers bool
	at          uint32
	err         error
}

var errDamaged = errors.New("the code is damaged")

func newTranslator(p *program, f *wasm.Function) *translator {
	t := &translator{program: p, function: f, locals: make([]local, f.Parameters+f.Locals), constants: map[uint64]register{}, stretch: 1}
	for i := range t.locals {
		if t.newRegister(); i < f.Parameters {
			t.locals[i].sets++
		}
	}
	t.tasklet = t.newRegister()
	for _, in := range f.Body {
		if in.Opcode < wasm.LocalGet || in.Opcode > wasm.LocalTee {
			continue
		} else if in.Value >= uint64(len(t.locals)) {
			t.fail(errDamaged)
			break
		}
		if in.Opcode != wasm.LocalSet {
			t.locals[in.Value].gets++
		}
		if in.Opcode != wasm.LocalGet {
			t.locals[in.Value].sets++
		}
	}
	return t
}

func (t *translator) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *translator) translate() {
	t.open(wasm.Block, t.function.Results)
	for body := t.function.Body; t.err == nil && len(t.blocks) > 0; body = body[1:] {
		if len(body) == 0 {
			t.fail(errDamaged)
			return
		}
		if len(t.stack) == 0 {
			t.taken = 0
		}
		if t.at = body[0].At; !t.skips(body[0].Opcode) {
			t.instruction(&body[0])
		}
	}
	if t.err == nil {
		t.hoistFromLocks()
	}
}

func (t *translator) instruction(in *wasm.Instruction) {
	const firstReinterpret, lastReinterpret = 0xBC, 0xBF
	if a, isAccess := accesses[in.Opcode]; isAccess {
		t.access(a, in)
		return
	}
	switch op := in.Opcode; {
	case op == wasm.Nop:
		t.emit(operation{code: opMove}, 1)
	case op <= wasm.Return:
		t.control(in)
	case op == wasm.Call, op == wasm.CallIndirect:
		t.call(in)
	case op == wasm.Drop:
		t.pop()
	case op == wasm.Select:
		t.choose()
	case op == wasm.LocalGet:
		t.get(register(in.Value))
	case op == wasm.LocalSet:
		t.set(register(in.Value), t.pop())
	case op == wasm.LocalTee:
		t.set(register(in.Value), t.pop())
		t.get(register(in.Value))
	case op == wasm.GlobalGet, op == wasm.GlobalSet:
		t.global(in)
	case wasm.I32Const <= op && op <= wasm.F64Const:
		t.push(t.constant(in.Value))
	case op == wasm.I32WrapI64:
		t.wrap()
	case firstReinterpret <= op && op <= lastReinterpret, op == wasm.AtomicFence:
	default:
		t.numeric(op)
	}
}

func (t *translator) newRegister() register {
	if len(t.frame) > math.MaxUint16 {
		t.fail(errors.New("the function is far too large for a DPU"))
		return 0
	}
	t.frame, t.written = append(t.frame, 0), append(t.written, 0)
	return register(len(t.frame) - 1)
}

func (t *translator) temporary() register {
	if t.taken++; t.taken > len(t.temporaries) {
		t.temporaries = append(t.temporaries, t.newRegister())
	}
	return t.temporaries[t.taken-1]
}

func (t *translator) constant(number uint64) value {
	r, known := t.constants[number]
	if !known {
		r = t.newRegister()
		t.constants[number], t.frame[r] = r, number
	}
	return value{register: r, isConstant: true}.within(bits.Len32(uint32(number) | 1))
}

// number returns a constant of some width, with its sign.
func (t *translator) number(v value, width int) int64 {
	return int64(t.frame[v.register]) << (64 - width) >> (64 - width)
}

// fits reports whether a constant fits in an instruction's field of some bits.
func fits(number int64, field int) bool { return number>>(field-1) == number>>63 }

// within returns a value that is known to be below 2^bits.
func (v value) within(bits int) value {
	if v.bits = bits; bits <= 16 {
		v.bytes = (bits + 7) / 8
	}
	return v
}

func (t *translator) push(v value) {
	const deepest = 1024
	if t.stack = append(t.stack, v); len(t.stack) > deepest {
		t.fail(errors.New("an expression is nested too deeply"))
	}
}

func (t *translator) pop() value {
	if len(t.stack) <= t.blocks[len(t.blocks)-1].height {
		t.fail(errDamaged)
		return value{}
	}
	v := t.stack[len(t.stack)-1]
	t.stack = t.stack[:len(t.stack)-1]
	return v
}

// emit adds a step that has no result. The pointer holds until the next.
func (t *translator) emit(o operation, cost int) *step {
	t.steps = append(t.steps, step{operation: o, cost: cost, at: t.at})
	return t.last()
}

func (t *translator) last() *step { return &t.steps[len(t.steps)-1] }

// compute adds a step, and returns its result.
func (t *translator) compute(o operation, cost int) value {
	o.d = t.temporary()
	t.emit(o, cost)
	t.written[o.d] = len(t.steps)
	return value{register: o.d, maker: len(t.steps), sole: true}
}

func (t *translator) move(to register, v value, cost int) {
	t.emit(operation{code: opMove, d: to, a: v.register}, cost)
	t.written[to] = len(t.steps)
}

// maker returns the step of the present straight code that computed a value for one reader alone, or an empty one.
// Its price may be changed.
func (t *translator) maker(v value) (s *step, found bool) {
	if !v.sole || v.maker <= t.start {
		return &step{operation: operation{code: opTrap}}, false
	}
	return &t.steps[v.maker-1], true
}

// fuse takes back the step that computed a value, so that its reader can do the work. It refuses if the step's operands
// have changed since.
func (t *translator) fuse(v value) bool {
	s, found := t.maker(v)
	s.fused = found && s.d == v.register && t.written[s.a] <= v.maker && t.written[s.b] <= v.maker
	return s.fused
}

// constantIn returns the number in a register that holds a constant.
func (t *translator) constantIn(r register) (number uint64, isConstant bool) {
	holder, known := t.constants[t.frame[r]]
	return t.frame[r], known && holder == r
}

func (t *translator) get(r register) {
	l, v := &t.locals[r], value{register: r}
	switch {
	case l.stretch == t.stretch && l.latest.isConstant, l.lasting:
		v = l.latest
	case l.stretch == t.stretch:
		v.maker, v.bits, v.bytes = l.latest.maker, l.latest.bits, l.latest.bytes
		// Without optimisation every value passes through a variable of its own, which a DPU's code would not have.
		v.sole = l.latest.sole && l.gets == 1 && l.sets == 1
	case l.sets == 1:
		v.bytes = l.latest.bytes
	}
	t.push(v)
}

func (t *translator) set(r register, v value) {
	t.preserve(func(held register) bool { return held == r })
	l, isTemporary := &t.locals[r], v.sole && int(v.register) >= len(t.locals)
	switch s, found := t.maker(v); {
	case found && isTemporary && v.maker == len(t.steps):
		if s.d, t.written[r] = r, v.maker; s.size > 0 && l.gets+l.sets > 2 {
			s.cost, s.size = s.cost+1, s.size+1 // a call leaves its result in a fixed register
		}
	case v.sole || l.sets == 1:
		t.move(r, v, 0)
	default:
		t.move(r, v, 1)
		v.maker = len(t.steps)
	}
	l.latest, l.stretch, l.lasting = v, t.stretch, v.isConstant && l.sets == 1 && len(t.blocks) == 1
}

// preserve copies the values on the stack that stand for variables which are about to change.
func (t *translator) preserve(changes func(register) bool) {
	for i, v := range t.stack {
		if int(v.register) < len(t.locals) && changes(v.register) {
			t.stack[i] = t.compute(operation{code: opMove, a: v.register}, 0)
		}
	}
}

// global reads a constant, or reaches the one global that changes: the stack pointer.
func (t *translator) global(in *wasm.Instruction) {
	switch globals := t.module.Globals; {
	case in.Value >= uint64(len(globals)) || globals[in.Value].Mutable != (in.Value == 0):
		t.fail(errDamaged)
	case in.Value > 0 && in.Opcode == wasm.GlobalGet:
		t.push(t.constant(globals[in.Value].Value))
	case in.Opcode == wasm.GlobalGet:
		t.push(t.compute(operation{code: opGetStack}, 0))
	default:
		t.emit(operation{code: opSetStack, a: t.pop().register}, 0)
	}
}
