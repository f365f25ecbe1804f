package dpucode

import (
	"fmt"
	"slices"
	"unsafe"

	"hpcsim/machine/pim/internal/wasm"
)

// A Machine is a tasklet, as its code sees it.
type Machine interface {
	// Charge accounts for instructions. It lets other tasklets run when this one is far ahead of them.
	Charge(instructions int)
	// Settle lets the time of all that was charged pass.
	Settle()
	Call(r Routine, arguments [MostArguments]uint32) uint64
	// Access loads or stores some bytes that are not all in WRAM.
	Access(address uint32, bytes []byte, store bool)
	// Fail does not return.
	Fail(cause, detail string)
}

// The causes of a fault.
const (
	BadAccess      = "bad load or store"
	DivisionByZero = "division by zero"
	stackOverflow  = "stack overflow"
	badCall        = "bad call"
)

// A Launch is one run of some code on one DPU, whose tasklets run one at a time.
type Launch struct {
	code *Code
	wram []byte
	// operations are a copy, for their tallies.
	operations []operation
	entered    []int64
}

// Launch begins a run. The WRAM must be longer than the null page by 8 bytes or more.
func (c *Code) Launch(wram []byte) *Launch {
	return &Launch{c, wram, slices.Clone(c.operations), make([]int64, len(c.functions))}
}

// A Stack is a tasklet's part of the WRAM.
type Stack struct{ Start, Size int }

// A Thread is the state of one tasklet's code.
type Thread struct {
	*Launch
	machine Machine
	id      int
	next    int
	// registers holds the frames of all the callers, and then the present one from base on.
	registers []uint64
	base      int
	callers   []caller
	stack     Stack
	// pointer goes down from the top of the stack. saved is the bytes that a DPU would have taken besides.
	pointer, saved int
	moved          [8]byte
	// StackExcess is the most bytes by which the estimate of its stack has been too large.
	StackExcess int
}

type caller struct{ call, base, saved int }

// mostRegisters bounds the frames of a tasklet, and those of a program's functions together.
const mostRegisters = 1 << 22

// Thread returns a tasklet that is about to call main.
func (l *Launch) Thread(m Machine, id int, stack Stack) *Thread {
	const alignment = 16 // which compiled code counts on
	return &Thread{Launch: l, machine: m, id: id, stack: stack, pointer: (stack.Start + stack.Size) &^ (alignment - 1)}
}

// Run executes main to its end. It charges about every so many instructions.
func (t *Thread) Run(every int) {
	memory, limit := window{unsafe.Pointer(&t.wram[NullPage])}, uint32(len(t.wram)-NullPage-7)
	before, first := t.code.before, unsafe.Pointer(&t.operations[0])
	t.enter(t.code.main, nil)
	for {
		start, r := t.next, frame{unsafe.Pointer(&t.registers[t.base])}
		o, left, usedUp := execute(&t.operations[start], r, memory, limit, every)
		t.next = int(uintptr(unsafe.Pointer(o))-uintptr(first)) / operationSize
		if usedUp {
			t.machine.Charge(every - left + before[t.next] - before[start])
			continue
		}
		t.machine.Charge(every - left + before[t.next+1] - before[start])
		if ended := t.step(o, r); ended {
			return
		}
	}
}

// step does an operation that execute has left, and moves on.
func (t *Thread) step(o *operation, r frame) (ended bool) {
	address := uint32(*r.at(o.a)) + o.immediate
	switch code := o.code; {
	case code == opRoutine:
		c := &t.code.calls[o.immediate]
		var arguments [MostArguments]uint32
		for i, from := range c.arguments {
			arguments[i] = uint32(*r.at(from))
		}
		switch Routine(c.callee) {
		case exit:
			return true
		case checkStack:
			*r.at(o.d) = uint64(t.free())
		default:
			*r.at(o.d) = t.machine.Call(Routine(c.callee), arguments)
		}
		o.tally++
	case code == opCall, code == opCallPointer:
		t.call(o, r)
		return false
	case code == opReturn:
		if len(t.callers) == 0 {
			return true
		}
		t.leave(*r.at(o.a))
	case code == opGetStack:
		*r.at(o.d) = uint64(t.pointer)
	case code == opSetStack:
		t.pointer = int(int32(address))
		t.checkStack()
	case code == opVolatile:
		// A tasklet's own stack is taken to be private, so that a volatile counter there costs no events.
		if address-uint32(t.stack.Start) >= uint32(t.stack.Size) {
			t.machine.Settle()
		}
	case code == opConvert:
		*r.at(o.d) = conversions[wasm.Opcode(o.immediate)](*r.at(o.a))
	case code.isAccess():
		t.access(o, r, address)
	case code.isDivision():
		t.machine.Fail(DivisionByZero, "the divisor is 0")
	default:
		t.machine.Fail("trap", "the program reached code that the compiler took to be unreachable, as after undefined behaviour, "+
			"or called a function that is declared with other types than it is defined with")
	}
	t.next++
	return false
}

func (t *Thread) access(o *operation, r frame, address uint32) {
	size, store := o.code.bytes(), o.code.isStore()
	if address&uint32(o.small) != 0 {
		t.machine.Fail(BadAccess, fmt.Sprintf("%d bytes at address %#x, which is not a multiple of %d", size, address, o.small+1))
	}
	little.PutUint64(t.moved[:], *r.at(o.b))
	switch bytes := t.moved[:size]; {
	case address < NullPage || uint64(address)+uint64(size) > uint64(len(t.wram)):
		t.machine.Access(address, bytes, store)
	case store:
		copy(t.wram[address:], bytes)
	default:
		copy(bytes, t.wram[address:])
	}
	switch unused := 64 - 8*size; o.code {
	case opLoad8S, opLoad16S, opLoad32S:
		*r.at(o.d) = uint64(int64(little.Uint64(t.moved[:])) << unused >> unused)
	case opLoad8U, opLoad16U, opLoad32U, opLoad64:
		*r.at(o.d) = little.Uint64(t.moved[:]) << unused >> unused
	}
}

func (t *Thread) call(o *operation, r frame) {
	c := &t.code.calls[o.immediate]
	callee := c.callee
	if o.code == opCallPointer {
		var known bool
		if callee, known = t.code.table[uint32(*r.at(o.a))]; !known {
			t.machine.Fail(badCall, fmt.Sprintf("the pointer %#x is not that of a function", uint32(*r.at(o.a))))
		}
	}
	t.callers = append(t.callers, caller{t.next, t.base, t.saved})
	t.enter(callee, c.arguments)
}

func (t *Thread) enter(number int, arguments []register) {
	f, base := &t.code.functions[number], len(t.registers)
	if t.saved += f.saved; base > mostRegisters {
		t.machine.Fail(stackOverflow, fmt.Sprintf("calls are nested %d deep", len(t.callers)))
	}
	t.checkStack()
	t.registers = append(t.registers, f.frame...)
	for i, from := range arguments[:min(len(arguments), f.parameters)] {
		t.registers[base+i] = t.registers[t.base+int(from)]
	}
	t.registers[base+int(f.tasklet)] = uint64(t.id)
	t.base, t.next = base, f.entry
	t.entered[number]++
}

func (t *Thread) leave(result uint64) {
	c := t.callers[len(t.callers)-1]
	t.callers, t.registers = t.callers[:len(t.callers)-1], t.registers[:t.base]
	t.next, t.base, t.saved = c.call, c.base, c.saved
	call := &t.operations[c.call]
	t.registers[t.base+int(call.d)] = result
	call.tally++
}

func (t *Thread) free() int { return t.pointer - t.saved - t.stack.Start }

// checkStack fails only for what is certain: the functions' variables, and a return address for each caller.
// The saved registers are an estimate, by which kernels that fit on real DPUs can be too large.
func (t *Thread) checkStack() {
	const returnAddress = 8
	free := t.free()
	if t.StackExcess = max(t.StackExcess, -free); free < 0 && t.pointer-returnAddress*len(t.callers) < t.stack.Start {
		t.machine.Fail(stackOverflow, fmt.Sprintf("%d B are needed with calls nested %d deep, and the tasklet has %d: take large buffers from mem_alloc, or build with a larger -DSTACK_SIZE_DEFAULT",
			t.stack.Size-free, len(t.callers), t.stack.Size))
	}
}

// Place returns where the thread is. Within a function that has no lines, that is the call which led there.
func (t *Thread) Place() Place {
	place := t.next
	for i := len(t.callers) - 1; t.code.lines().At(t.code.at[place]).Number == 0; i-- {
		if i < 0 {
			return Place(t.next)
		}
		place = t.callers[i].call
	}
	return Place(place)
}

// Instructions returns those that the launch has executed at each place, without the machine's own charges. It works
// them out from how often each branch was taken, so running costs nothing for it.
func (l *Launch) Instructions() []int64 {
	runs := make([]int64, len(l.operations))
	for i, f := range l.code.functions {
		runs[f.entry] += l.entered[i]
	}
	for i, o := range l.operations {
		if o.code.isBranch() {
			runs[i+int(o.distance)/operationSize] += o.tally
		}
	}
	var falling int64
	for i, o := range l.operations {
		count, varying := runs[i]+falling, int64(0)
		switch falling = count; {
		case o.code == opJump:
			count, falling = o.tally, 0
		case o.code.isBranch():
			falling -= o.tally
		case o.code.isCall():
			falling = o.tally
		case o.code == opSwitch, o.code == opReturn, o.code == opTrap:
			falling = 0
		default:
			varying = o.tally
		}
		runs[i] = count*int64(l.code.before[i+1]-l.code.before[i]) + varying
	}
	return runs
}
