package pim

import (
	"math/bits"

	"hpcsim/sim/settings"
)

// A class is the types whose arithmetic costs the same.
type class int

const (
	narrowInteger class = iota
	wideInteger
	singleFloat
	doubleFloat
	classes
)

func (c class) isFloat() bool { return c >= singleFloat }

func classOf[T Number]() class {
	var one T = 1
	c := narrowInteger
	if one/2 != 0 { // only a float keeps the half
		c = singleFloat
	}
	if sizeOf[T]() == 8 && !isInt[T]() {
		c++ // the wide class follows the narrow one
	}
	return c
}

// The software routines of the DPU's runtime, in instructions.
const (
	// CallCost is the call of a multiplication or a division with the move of an argument.
	// [MulCost] and [DivCost] include it, since a hardware unit would not need it.
	CallCost = 2

	multiplyRoutine = 6
	divideByLarger  = 5
	divideRoutine   = 8
)

const fixedLoopTurn = 2

type arithmeticCosts struct {
	add, subtract, compare, multiply, divide [classes]int
	loopTurn, loadVariable                   int
	convert                                  int
	// multiplyStep is what each bit of the smaller factor adds to a narrow multiplication.
	multiplyStep    int
	softwareDivider bool
}

func readArithmeticCosts(keys *settings.Table) arithmeticCosts {
	slots := func(table *settings.Table, name, of string, fallback int) int {
		return settings.Int(name, "instructions for "+of).Default(fallback).AtLeast(1).AtMost(100_000).Read(table)
	}
	inSoftware := func(unit, operation, help string) (bool, int) {
		software := settings.Choice(unit, help, "software", "hardware").Default("software").Read(keys) == "software"
		if software {
			keys.Unused("with a software "+unit, operation+"_cost")
		}
		return software, slots(keys, operation+"_cost", "a 32-bit "+operation+" in hardware", 1)
	}
	softwareMultiplier, multiply := inSoftware("multiplier", "multiply", "how 32-bit integers are multiplied; software takes a step for each bit of the smaller")
	softwareDivider, divide := inSoftware("divider", "divide", "how 32-bit integers are divided; software takes a step for each bit of the quotient")
	c, own := arithmeticCosts{softwareDivider: softwareDivider}, keys.Table("instructions")
	if softwareMultiplier {
		multiply, c.multiplyStep = CallCost+multiplyRoutine, 1
	}
	row := func(operation string, narrow, wide, single, double int) [classes]int {
		return [classes]int{narrow, wide, slots(own, "float_"+operation, "a float "+operation, single), slots(own, "double_"+operation, "a double "+operation, double)}
	}
	c.add, c.subtract, c.compare = row("add", 1, 2, 66, 100), row("subtract", 1, 2, 71, 108), row("compare", 1, 2, 25, 35)
	c.multiply = row("multiply", multiply, slots(own, "int64_multiply", "a 64-bit multiply", 132), 178, 655)
	c.divide = row("divide", divide, slots(own, "int64_divide", "a 64-bit divide", 245), 1025, 2185)
	c.convert = slots(own, "float_convert", "a conversion to or from a floating-point type", 30)
	c.loadVariable = slots(own, "load_variable", "a `Load` of a single variable in a kernel in Go", 2)
	c.loopTurn = slots(own, "loop_turn", "a turn of `t.Range` in a kernel in Go", fixedLoopTurn)
	return c
}

// AddCost returns the instructions that [Add] charges.
func AddCost[T Number](t *Tasklet) int { return t.costs.add[classOf[T]()] }

// MulCost returns the instructions that [Mul] charges. In software a negative factor counts as 32 bits long.
func MulCost[T Number](t *Tasklet, a, b T) int {
	if c := classOf[T](); c != narrowInteger {
		return t.costs.multiply[c]
	} else if sizeOf[T]() == 1 {
		return 1
	}
	return t.costs.multiply[narrowInteger] + t.costs.multiplyStep*steps(uint32(a), uint32(b))
}

func steps(a, b uint32) int { return bits.Len32(min(a, b) | 1) }

// MulCosts returns the sum of [MulCost] over a[i] and b[i], for each i of a.
func MulCosts[T ~int32 | ~uint32](t *Tasklet, a, b []T) int {
	sum := 0
	for i, factor := range b[:len(a)] {
		sum += steps(uint32(a[i]), uint32(factor))
	}
	return len(a)*t.costs.multiply[narrowInteger] + t.costs.multiplyStep*sum
}

// SlidingMulCosts returns the sum of [MulCost] over long[i+j] and short[i], for
// each i of short and each j below width. It does not visit each pair.
func SlidingMulCosts[T ~int32 | ~uint32](t *Tasklet, long, short []T, width int) int {
	// A multiplication takes step k if both factors have more than k bits. So count, for each
	// k, such values in a window of long. One word holds four counts of 16 bits.
	const lane, lanesInWord, longestWindow = 16, 4, 1<<16 - 1
	if width > longestWindow {
		return SlidingMulCosts(t, long, short, longestWindow) + SlidingMulCosts(t, long[longestWindow:], short, width-longestWindow)
	} else if width == 0 || len(short) == 0 {
		return 0
	}
	var all uint32
	for _, value := range short {
		all |= uint32(value)
	}
	sum := 0
	for word := range t.costs.multiplyStep * ceilDiv(bits.Len32(all|1), lanesInWord) {
		ones := &laneOnes[word]
		var window uint64
		for _, value := range long[:width-1] {
			window += ones[bits.Len32(uint32(value)|1)]
		}
		entering, leaving := long[width-1:][:len(short)], long[:len(short)]
		for i, value := range short {
			window += ones[bits.Len32(uint32(entering[i])|1)]
			counts := window & (ones[bits.Len32(uint32(value)|1)] * longestWindow)
			pairs := counts&0x0000FFFF0000FFFF + counts>>lane&0x0000FFFF0000FFFF
			sum += int(uint32(pairs) + uint32(pairs>>(2*lane)))
			window -= ones[bits.Len32(uint32(leaving[i])|1)]
		}
	}
	return len(short)*width*t.costs.multiply[narrowInteger] + sum
}

// laneOnes[w][n] has a 1 in lane k if a value of n bits takes step 4w+k.
var laneOnes = func() (table [8][33]uint64) {
	for length := range 33 {
		for step := range length {
			table[step/4][length] |= 1 << (step % 4 * 16)
		}
	}
	return table
}()

// DivCost returns the instructions that [Div] charges. It stops the DPU if b is an integer zero.
func DivCost[T Number](t *Tasklet, a, b T) int {
	c := classOf[T]()
	if b == 0 && !c.isFloat() {
		t.fail(divisionByZero, "%v is divided by 0", a)
	}
	if c != narrowInteger || !t.costs.softwareDivider {
		return t.costs.divide[c]
	}
	var zero T
	cost := CallCost
	switch signed := zero-1 < 0; {
	case a < 0:
		cost += 10
	case b < 0:
		cost += 9
	case signed:
		cost += 7
	}
	magnitude := func(v T) int { return bits.Len32(uint32(max(int64(v), -int64(v)))) }
	if shift := magnitude(a) - magnitude(b); shift >= 0 {
		return cost + divideRoutine + shift
	}
	return cost + divideByLarger
}
