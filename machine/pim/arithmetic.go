package pim

import (
	"iter"
	"unsafe"
)

// Integer is any integer type of a fixed size, or int, which costs and wraps as the DPU's 32 bits do.
type Integer interface {
	fixed | int
}

// fixed is any integer type of a fixed size.
type fixed interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Element is what a DPU's memories hold: integers of a fixed size, and floats.
type Element interface {
	fixed | ~float32 | ~float64
}

// Number is what a DPU computes with.
type Number interface {
	Element | int
}

// Add returns a + b and charges for it.
func Add[T Number](t *Tasklet, a, b T) T {
	t.Charge(AddCost[T](t))
	return wrapped(a + b)
}

// Sub returns a - b and charges for it.
func Sub[T Number](t *Tasklet, a, b T) T {
	t.Charge(t.costs.subtract[classOf[T]()])
	return wrapped(a - b)
}

// Mul returns a × b and charges what these operands cost.
func Mul[T Number](t *Tasklet, a, b T) T {
	t.Charge(MulCost(t, a, b))
	return wrapped(a * b)
}

// Div returns a / b and charges what these operands cost. An integer division by zero stops the DPU.
func Div[T Number](t *Tasklet, a, b T) T {
	t.Charge(DivCost(t, a, b))
	return a / b
}

// Rem returns a % b, at the cost of a division.
func Rem[T Integer](t *Tasklet, a, b T) T {
	t.Charge(DivCost(t, a, b))
	return a % b
}

// Less returns a < b and charges for the comparison with its branch.
func Less[T Number](t *Tasklet, a, b T) bool {
	t.Charge(t.costs.compare[classOf[T]()])
	return a < b
}

// Equal returns a == b and charges for the comparison with its branch.
func Equal[T Number](t *Tasklet, a, b T) bool {
	t.Charge(t.costs.compare[classOf[T]()])
	return a == b
}

// And returns a & b and charges for it.
func And[T Integer](t *Tasklet, a, b T) T { return logic(t, a&b) }

// Or returns a | b and charges for it.
func Or[T Integer](t *Tasklet, a, b T) T { return logic(t, a|b) }

// Xor returns a ^ b and charges for it.
func Xor[T Integer](t *Tasklet, a, b T) T { return logic(t, a^b) }

// ShiftLeft returns a << n and charges for it. A compiler turns a multiplication by a constant power of two into this.
func ShiftLeft[T Integer](t *Tasklet, a T, n int) T { return logic(t, wrapped(a<<n)) }

// ShiftRight returns a >> n and charges for it.
func ShiftRight[T Integer](t *Tasklet, a T, n int) T { return logic(t, a>>n) }

// logic charges one instruction for each 32-bit half.
func logic[T Integer](t *Tasklet, result T) T {
	t.Charge(AddCost[T](t))
	return result
}

// Convert returns a as another type and charges for it.
func Convert[To, From Number](t *Tasklet, a From) To {
	if classOf[To]().isFloat() || classOf[From]().isFloat() {
		t.Charge(t.costs.convert)
	} else {
		t.Charge(1)
	}
	return wrapped(To(a))
}

// Load returns an element of a buffer in WRAM, and charges for its address and the load. A single
// variable costs what the key `instructions.load_variable` says.
func Load[T Element](t *Tasklet, buffer []T, i int) T {
	instructions := 2
	if t.unrolled {
		instructions = 1
	} else if len(buffer) == 1 {
		instructions = t.costs.loadVariable
	}
	t.access(instructions, bytesOf(buffer))
	return buffer[i]
}

// Store sets an element of a buffer in WRAM, and charges one instruction.
func Store[T Element](t *Tasklet, buffer []T, i int, value T) {
	t.access(1, bytesOf(buffer))
	buffer[i] = value
}

// access lets time catch up before a global is touched, so that the tasklets see each other's
// loads and stores in their true order.
func (t *Tasklet) access(instructions int, buffer []byte) {
	switch address, inWRAM := t.pipe.dpu.wramAddress(buffer); {
	case !inWRAM:
		t.fail(badAccess, "a buffer of %d bytes is not in this DPU's WRAM: get it from pim.Alloc or pim.Global", len(buffer))
	case address < t.pipe.dpu.image.globals:
		t.spend(instructions)
	default:
		t.Charge(instructions)
	}
}

// Range counts from 0 to n-1, and charges each turn of the loop what the key `instructions.loop_turn` says.
// It stands for a loop whose bound is known only at run time.
func (t *Tasklet) Range(n int) iter.Seq[int] { return t.loop(n, t.costs.loopTurn) }

// FixedRange is Range for a loop whose bound would be a constant in C. Each turn costs an increment and a branch.
func (t *Tasklet) FixedRange(n int) iter.Seq[int] { return t.loop(n, fixedLoopTurn) }

// UnrolledRange is Range for a loop under `#pragma unroll`. Its turns are free, and a [Load] in it needs no instruction for its address.
func (t *Tasklet) UnrolledRange(n int) iter.Seq[int] { return t.loop(n, 0) }

func (t *Tasklet) loop(n, turn int) iter.Seq[int] {
	return func(yield func(int) bool) {
		outer := t.unrolled
		t.unrolled = turn == 0
		for i := 0; i < n && yield(i); i++ {
			t.Charge(turn)
		}
		t.unrolled = outer
	}
}

func isInt[T Number]() bool {
	_, is := any(T(0)).(int)
	return is
}

func wrapped[T Number](value T) T {
	if sizeOf[T]() == 8 && isInt[T]() {
		return T(int32(value))
	}
	return value
}

func sizeOf[T Number]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}
