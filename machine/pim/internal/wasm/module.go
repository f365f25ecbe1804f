// Package wasm reads the WebAssembly files that clang and lld make of a DPU program. It checks their structure, and
// leaves the meaning of the code to its caller.
package wasm

import "bytes"

// Magic begins every file.
const Magic = "\x00asm\x01\x00\x00\x00"

// A Module is a linked program.
type Module struct {
	Types     []Type
	Functions []Function
	// Table gives the function for each value of a function pointer.
	Table   map[uint32]int
	Globals []Global
	// Main is the number of the function that a tasklet runs, or -1.
	Main      int
	Segments  []Segment
	Variables []Variable
	// MRAMEnd is the address after the last variable.
	MRAMEnd uint32
	debug   map[string][]byte
}

// A Type counts the values that a function takes and returns.
type Type struct{ Parameters, Results int }

// A Function has a Body unless it is Imported. Locals leaves out the parameters.
type Function struct {
	Type
	Name     string
	Imported bool
	Locals   int
	Body     []Instruction
}

// A Global is a register of the whole program.
type Global struct {
	Mutable bool
	Value   uint64
}

// A Segment is the first contents of some memory.
type Segment struct {
	Address uint32
	Data    []byte
}

// A Variable is a named part of memory. A Local one is static in C.
type Variable struct {
	Name, Section string
	Address, Size uint32
	Local         bool
}

// The sections of a file, and the kinds of an import or an export.
const (
	customSection, typeSection, importSection, functionSection = 0, 1, 2, 3
	globalSection, exportSection, elementSection               = 6, 7, 9
	codeSection, dataSection                                   = 10, 11

	functionKind, globalKind = 0, 3
)

// mramEnd is the one variable that the linker is told to export.
const mramEnd = "__sys_used_mram_end"

// Read returns the module in a file, to parts of which it keeps referring.
func Read(file []byte) (m *Module, err error) {
	rest, isWasm := bytes.CutPrefix(file, []byte(Magic))
	if !isWasm {
		return nil, errShort
	}
	m = &Module{Main: -1, Table: map[uint32]int{}, debug: map[string][]byte{}}
	linking, seen := &cursor{err: &err}, map[byte]bool{}
	for c := (cursor{rest, &err}); c.more(); {
		id, section := c.byte(), c.part()
		if id != customSection && seen[id] {
			return nil, errShort
		}
		switch seen[id] = true; id {
		case customSection:
			if name := section.name(); name == "linking" {
				linking = section
			} else {
				m.debug[name] = section.rest
			}
		case typeSection:
			m.readTypes(section)
		case importSection:
			m.readImports(section)
		case functionSection:
			for range section.items {
				m.addFunction(section, Function{})
			}
		case globalSection:
			for range section.items {
				section.byte()
				m.Globals = append(m.Globals, Global{Mutable: section.byte() != 0, Value: constant(section)})
			}
		case exportSection:
			m.readExports(section)
		case elementSection:
			m.readTable(section)
		case codeSection:
			m.readCode(section)
		case dataSection:
			for range section.items {
				m.Segments = append(m.Segments, Segment{Address: place(section), Data: section.part().rest})
			}
		}
	}
	m.readLinking(linking)
	return m, err
}

func (m *Module) readTypes(c *cursor) {
	const mostParameters = 256
	for range c.items {
		c.byte()
		t := Type{len(c.part().rest), len(c.part().rest)}
		if t.Parameters > mostParameters || t.Results > 1 {
			c.refuse("a function takes %d values and returns %d, where %d and 1 are the most", t.Parameters, t.Results, mostParameters)
		}
		m.Types = append(m.Types, t)
	}
}

func (m *Module) readImports(c *cursor) {
	for range c.items {
		c.name()
		name := c.name()
		if c.byte() != functionKind {
			c.refuse("it has not been linked, or needs %q from elsewhere", name)
		}
		m.addFunction(c, Function{Name: name, Imported: true})
	}
}

func (m *Module) addFunction(c *cursor, f Function) {
	if i, ok := c.index(len(m.Types)); ok {
		f.Type = m.Types[i]
		m.Functions = append(m.Functions, f)
	}
}

func (m *Module) readExports(c *cursor) {
	for range c.items {
		switch name, kind := c.name(), c.byte(); {
		case (name == "main" || name == "__main_argc_argv") && kind == functionKind:
			m.Main, _ = c.index(len(m.Functions))
		case name == mramEnd && kind == globalKind:
			if i, ok := c.index(len(m.Globals)); ok {
				m.MRAMEnd = uint32(m.Globals[i].Value)
			}
		default:
			c.number()
		}
	}
}

func (m *Module) readTable(c *cursor) {
	for range c.items {
		first := place(c)
		for i := range c.items {
			m.Table[first+uint32(i)], _ = c.index(len(m.Functions))
		}
	}
}

// place reads where a segment of data or of the table begins.
func place(c *cursor) uint32 {
	if c.number() != 0 {
		c.refuse("it has a segment without a fixed place")
	}
	return uint32(constant(c))
}

func constant(c *cursor) uint64 {
	first := c.instruction()
	if first.Opcode < I32Const || first.Opcode > F64Const || Opcode(c.byte()) != End {
		c.fail(errShort)
	}
	return first.Value
}

func (m *Module) readCode(c *cursor) {
	const mostCode, mostLocals = 2 << 20, 50_000
	size, next := len(c.rest), 0
	if size > mostCode {
		c.refuse("it has %d bytes of code, and %d are the most", size, mostCode)
	}
	for range c.items {
		for next < len(m.Functions) && m.Functions[next].Imported {
			next++
		}
		if next == len(m.Functions) {
			c.fail(errShort)
			return
		}
		f, body := &m.Functions[next], c.part()
		for range body.items {
			f.Locals += int(min(body.number(), mostLocals+1))
			if body.byte(); f.Locals > mostLocals {
				c.refuse("a function has more than %d variables: compile it with -O2", mostLocals)
			}
		}
		for body.more() {
			at := size - len(c.rest) - len(body.rest)
			f.Body = append(f.Body, body.instruction())
			f.Body[len(f.Body)-1].At = uint32(at)
		}
		next++
	}
}
