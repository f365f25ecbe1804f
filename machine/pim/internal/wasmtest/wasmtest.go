// Package wasmtest assembles tiny DPU programs, so that tests need no compiler.
package wasmtest

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
)

// MRAM is the address at which a kernel sees the MRAM.
const MRAM = 0x0800_0000

// A Program has its variables from address 256 on, and no lines.
type Program struct {
	Tasklets, StackSize int
	// Functions has main first. A function pointer is 1 more than the place here.
	Functions []Function
	Variables []Variable
	LockBits  int
}

// A Function is written in WebAssembly's words, as in "local.get 0 i32.const 5 i32.add". Its last end is left out.
// A block that yields a value is "block=". A call names a function, or a routine as in "mem_alloc/1/1", with the
// numbers of its parameters and results. An access has an offset, and the logarithm of its alignment as in "0/2".
type Function struct {
	Name                        string
	Parameters, Results, Locals int
	Text                        string
	// Bytes follow the text.
	Bytes []byte
}

// A Variable lies in WRAM. "i32.const &name" is its address.
type Variable struct {
	Name string
	Data []byte
}

// Opcodes are the instructions by name.
var Opcodes = func() map[string][]byte {
	all := map[string][]byte{"block=": {0x02}}
	from := func(prefix []byte, first int, kind, names string) {
		for i, name := range strings.Fields(names) {
			all[kind+name] = append(slices.Clone(prefix), byte(first+i))
		}
	}
	const compare, floatCompare = "eqz eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u", "eq ne lt gt le ge"
	const integer = "clz ctz popcnt add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u rotl rotr"
	const float = "abs neg ceil floor trunc nearest sqrt add sub mul div min max copysign"
	from(nil, 0x00, "", "unreachable nop block loop")
	from(nil, 0x0B, "", "end br br_if br_table return call call_indirect")
	from(nil, 0x1A, "", "drop select")
	from(nil, 0x20, "", "local.get local.set local.tee global.get global.set")
	from(nil, 0x28, "", "i32.load i64.load f32.load f64.load i32.load8_s i32.load8_u i32.load16_s i32.load16_u i64.load8_s i64.load8_u "+
		"i64.load16_s i64.load16_u i64.load32_s i64.load32_u i32.store i64.store f32.store f64.store i32.store8 i32.store16")
	from(nil, 0x41, "", "i32.const i64.const")
	from(nil, 0x45, "i32.", compare)
	from(nil, 0x50, "i64.", compare)
	from(nil, 0x5B, "f32.", floatCompare)
	from(nil, 0x61, "f64.", floatCompare)
	from(nil, 0x67, "i32.", integer)
	from(nil, 0x79, "i64.", integer)
	from(nil, 0x8B, "f32.", float)
	from(nil, 0x99, "f64.", float)
	from(nil, 0xA7, "", "i32.wrap_i64")
	from(nil, 0xAC, "i64.", "extend_i32_s extend_i32_u")
	from(nil, 0xC0, "i32.", "extend8_s extend16_s")
	from([]byte{0xFE}, 0x10, "", "i32.atomic.load")
	from([]byte{0xFE}, 0x17, "", "i32.atomic.store")
	return all
}()

func number(n int) []byte { return binary.AppendUvarint(nil, uint64(n)) }

func signed(n int64) (bytes []byte) {
	for ; n < -64 || n > 63; n >>= 7 {
		bytes = append(bytes, byte(n)|0x80)
	}
	return append(bytes, byte(n)&0x7F)
}

func sized(parts ...[]byte) []byte {
	whole := slices.Concat(parts...)
	return append(number(len(whole)), whole...)
}

func list(items ...[]byte) []byte { return append(number(len(items)), slices.Concat(items...)...) }

func constant(n int) []byte { return slices.Concat([]byte{0x41}, signed(int64(n)), []byte{0x0B}) }

func numbers(text string) (all []int) {
	for _, word := range strings.Split(text, "/") {
		n, _ := strconv.Atoi(word)
		all = append(all, n)
	}
	return all
}

type assembler struct {
	// names are those of the imports and then the functions. Each has a type of its own.
	names     []string
	types     [][]byte
	addresses map[string]int
}

func (a *assembler) declare(name string, parameters, results int) []byte {
	values := func(n int) []byte { return sized(slices.Repeat([]byte{0x7F}, n)) }
	a.names, a.types = append(a.names, name), append(a.types, slices.Concat([]byte{0x60}, values(parameters), values(results)))
	return number(len(a.types) - 1)
}

func (a *assembler) body(f Function) []byte {
	code := list(append(number(f.Locals), 0x7E))
	for words := strings.Fields(f.Text); len(words) > 0; words = words[1:] {
		word := words[0]
		if Opcodes[word] == nil {
			panic("no instruction " + word)
		}
		switch code = append(code, Opcodes[word]...); {
		case word == "block=":
			code = append(code, 0x7F)
		case word == "block", word == "loop":
			code = append(code, 0x40)
		case strings.HasPrefix(word, "br"), strings.HasPrefix(word, "call"), strings.Contains(word, "al."), strings.Contains(word, "const"),
			strings.Contains(word, "load"), strings.Contains(word, "store"):
			words = words[1:]
			code = append(code, a.immediate(word, words[0])...)
		}
	}
	return sized(code, f.Bytes, []byte{0x0B})
}

func (a *assembler) immediate(word, text string) (code []byte) {
	all := numbers(text)
	switch {
	case word == "call":
		return number(slices.Index(a.names, text))
	case word == "call_indirect": // with the type of the function that is named
		return append(number(slices.Index(a.names, text)), 0)
	case text[0] == '&':
		return signed(int64(a.addresses[text[1:]]))
	case strings.HasSuffix(word, "const"):
		n, _ := strconv.ParseInt(text, 0, 64)
		return signed(n)
	case word == "br_table":
		code = number(len(all) - 1)
	case strings.Contains(word, "load"), strings.Contains(word, "store"):
		all = []int{append(all, 3)[1], all[0]}
	}
	for _, n := range all {
		code = append(code, number(n)...)
	}
	return code
}

// File returns the program as the linker would write it.
func (p Program) File() []byte {
	const firstVariable, firstLockBit = 256, 128
	a := assembler{addresses: map[string]int{"bits": firstLockBit}}
	var imports, declared, pointers, bodies, symbols [][]byte
	for _, f := range p.Functions {
		for _, word := range strings.Fields(f.Text) {
			if name, counts, found := strings.Cut(word, "/"); found && strings.Count(word, "/") == 2 && name[0] > '9' && !slices.Contains(a.names, word) {
				imports = append(imports, slices.Concat(sized([]byte("env")), sized([]byte(name)), []byte{0}, a.declare(word, numbers(counts)[0], numbers(counts)[1])))
			}
		}
	}
	for _, f := range p.Functions {
		index := a.declare(f.Name, f.Parameters, f.Results)
		declared, pointers = append(declared, index), append(pointers, index)
		symbols = append(symbols, slices.Concat([]byte{0, 0}, index, sized([]byte(f.Name))))
	}
	variable := func(name string, segment, offset, size int) {
		symbols = append(symbols, slices.Concat([]byte{1, 0}, sized([]byte(name)), number(segment), number(offset), number(size)))
	}
	word := func(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }
	var data []byte
	for _, v := range append(slices.Clone(p.Variables), Variable{"__sys_tasklets", word(max(p.Tasklets, 1))}, Variable{"__sys_stack_sizes", slices.Repeat(word(p.StackSize), 24)}) {
		a.addresses[v.Name] = firstVariable + len(data)
		variable(v.Name, 0, len(data), len(v.Data))
		data = append(append(data, v.Data...), make([]byte, -len(v.Data)&7)...)
	}
	variable("bits", 1, 0, p.LockBits)
	for _, f := range p.Functions {
		bodies = append(bodies, a.body(f))
	}
	section := func(id byte, parts ...[]byte) []byte { return append([]byte{id}, sized(parts...)...) }
	segment := func(address int, contents []byte) []byte {
		return slices.Concat([]byte{0}, constant(address), contents)
	}
	return slices.Concat([]byte("\x00asm\x01\x00\x00\x00"), section(1, list(a.types...)), section(2, list(imports...)), section(3, list(declared...)),
		section(6, list(append([]byte{0x7F, 1}, constant(0)...), append([]byte{0x7F, 0}, constant(MRAM)...))),
		section(7, list(slices.Concat(sized([]byte("main")), []byte{0}, pointers[0]), append(sized([]byte("__sys_used_mram_end")), 3, 1))),
		section(9, list(segment(1, list(pointers...)))), section(10, list(bodies...)),
		section(11, list(segment(firstVariable, sized(data)), segment(firstLockBit, sized(make([]byte, p.LockBits))))),
		section(0, sized([]byte("linking")), []byte{2}, section(8, list(symbols...)),
			section(5, list(append(sized([]byte(".data")), 3, 0), append(sized([]byte(".atomic")), 0, 0)))))
}
