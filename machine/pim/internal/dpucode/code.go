package dpucode

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"sync"
	"unsafe"

	"hpcsim/machine/pim/internal/wasm"
)

// Code is a program, translated and priced for one machine. It never changes, so DPUs share it.
type Code struct {
	// Instructions is what it would take of the IRAM, and LockBits what its calls to the runtime would take of those.
	Instructions, LockBits int

	operations []operation
	// before is the sum of the fixed costs of the operations before each, and of them all. at is their addresses in the file.
	before    []int
	at        []uint32
	functions []function
	calls     []call
	table     map[uint32]int
	main      int
	lines     func() wasm.Lines
}

type function struct {
	name       string
	entry      int
	parameters int
	// frame is the first contents of its registers.
	frame []uint64
	// tasklet is the register that holds the tasklet's number.
	tasklet register
	// saved is the bytes of stack that a DPU would need for registers, besides what the function takes itself.
	saved int
	// size is its instructions in IRAM.
	size int
}

// A call goes to a function or a routine, unless it goes through a pointer.
type call struct {
	callee    int
	arguments []register
}

// A program is the state of a translation.
type program struct {
	*Code
	module    *wasm.Module
	costs     *Costs
	rules     map[wasm.Opcode]rule
	libraries map[*library]bool
	registers int
}

// Translate checks a module's code, so that whatever it then does stays within its registers, and prices it.
func Translate(m *wasm.Module, costs Costs) (*Code, error) {
	if m.Main < 0 {
		return nil, errors.New("it has no function main")
	}
	c := &Code{Instructions: boot, before: []int{0}, table: m.Table, main: m.Main, lines: sync.OnceValue(m.Lines)}
	p := program{Code: c, module: m, costs: &costs, rules: costs.rules(), libraries: map[*library]bool{}}
	for number, f := range m.Functions {
		if _, known := routines[f.Name]; f.Imported && !known {
			return nil, fmt.Errorf("it calls %q, which a DPU's runtime does not have", f.Name)
		} else if f.Imported {
			f.Body = forwarding(number, f.Parameters)
		}
		t := newTranslator(&p, &f)
		if t.translate(); t.err != nil {
			if line := c.lines().At(t.at); line.Number > 0 {
				return nil, fmt.Errorf("%v: %w", line, t.err)
			}
			return nil, fmt.Errorf("in the function %q: %w", f.Name, t.err)
		}
		// A branch's charge has 32 bits.
		if p.add(t); p.registers > mostRegisters || c.before[len(c.operations)] > math.MaxInt32 {
			return nil, errors.New("it is far too large for a DPU")
		}
	}
	for l := range p.libraries {
		c.Instructions, c.LockBits = c.Instructions+l.instructions, c.LockBits+l.lockBits
	}
	return c, nil
}

// forwarding returns the body of a function that stands for a routine, for calls through a pointer.
func forwarding(routine, parameters int) (body []wasm.Instruction) {
	for i := range parameters {
		body = append(body, wasm.Instruction{Opcode: wasm.LocalGet, Value: uint64(i)})
	}
	return append(body, wasm.Instruction{Opcode: wasm.Call, Value: uint64(routine)}, wasm.Instruction{Opcode: wasm.End})
}

// add appends a translated function, and gives its branches their distances and charges.
func (p *program) add(t *translator) {
	entry, saved, size := len(p.operations), t.priceFrame(), 0
	places := make([]int, len(t.steps))
	for i, s := range t.steps {
		if places[i] = len(p.operations); s.fused {
			continue
		}
		// Every loop must cost something, or it could hold up the clock for ever.
		if s.code.isBranch() && t.labels[s.label] <= i && p.before[places[t.labels[s.label]]] == p.before[places[i]] {
			s.cost = max(s.cost, 1)
		}
		p.operations, p.at = append(p.operations, s.operation), append(p.at, s.at)
		p.before = append(p.before, p.before[places[i]]+s.cost)
		if !t.function.Imported {
			size += cmp.Or(s.size, s.cost)
		}
	}
	for i, s := range t.steps {
		if s.code.isBranch() {
			from, to := places[i], places[t.labels[s.label]]
			o := &p.operations[from]
			o.distance, o.charge = int32((to-from)*int(unsafe.Sizeof(*o))), int32(p.before[from+1]-p.before[to])
		}
	}
	p.registers, p.Instructions = p.registers+len(t.frame), p.Instructions+size
	p.functions = append(p.functions, function{t.function.Name, entry, t.function.Parameters, t.frame, t.tasklet, saved, size})
}

// Largest names the function that takes most of the IRAM.
func (c *Code) Largest() string {
	f := slices.MaxFunc(c.functions, func(a, b function) int { return cmp.Compare(a.size, b.size) })
	return fmt.Sprintf("%s, at %v, with %d", f.name, c.Line(Place(f.entry)), f.size)
}

// A Place is an operation of some [Code].
type Place int

// Line returns the source of a place. Where that is not known, as in the SDK's library, the file is the function's name.
func (c *Code) Line(p Place) wasm.Line {
	if line := c.lines().At(c.at[p]); line.Number > 0 {
		return line
	}
	after := sort.Search(len(c.functions), func(i int) bool { return c.functions[i].entry > int(p) })
	return wasm.Line{File: cmp.Or(c.functions[after-1].name, "an unnamed function") + "()"}
}
