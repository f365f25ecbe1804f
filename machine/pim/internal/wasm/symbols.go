package wasm

import (
	"math"
	"slices"
	"strings"
)

// A symbol is a variable whose Address is still an offset in a segment.
type symbol struct {
	Variable
	segment int
}

// readLinking reads the names of the functions and variables, which the linker keeps when it is asked to keep relocations.
func (m *Module) readLinking(c *cursor) {
	const segmentNames, symbolTable = 5, 8
	if !c.more() {
		return
	}
	var sections []string
	var symbols []symbol
	for c.number(); c.more(); {
		switch id, part := c.byte(), c.part(); id {
		case segmentNames:
			for range part.items {
				sections = append(sections, part.name())
				part.number()
				part.number()
			}
		case symbolTable:
			symbols = m.readSymbols(part)
		}
	}
	// The last segment has only zeros, and the file may leave it out. The variable at its end says where it lies.
	var lastStart uint32
	if i := slices.IndexFunc(symbols, func(s symbol) bool { return s.Name == mramEnd }); i >= 0 {
		lastStart = m.MRAMEnd - symbols[i].Address
	}
	for _, s := range symbols {
		if s.Size == 0 || strings.HasPrefix(s.Name, ".L") || s.segment >= len(sections) {
			continue
		}
		start := lastStart
		if s.segment < len(m.Segments) {
			start = m.Segments[s.segment].Address
		}
		s.Address, s.Section = s.Address+start, sections[s.segment]
		m.Variables = append(m.Variables, s.Variable)
	}
}

func (m *Module) readSymbols(c *cursor) (symbols []symbol) {
	const (
		function, data, section        = 0, 1, 3
		local, undefined, explicitName = 0x02, 0x10, 0x40
	)
	for range c.items {
		switch kind, flags := c.byte(), c.number(); {
		case kind == section:
			c.number()
		case kind == data && flags&undefined != 0:
			c.name()
		case kind == data:
			s := symbol{Variable: Variable{Name: c.name(), Local: flags&local != 0}}
			s.segment, s.Address, s.Size = int(min(c.number(), math.MaxInt32)), c.number(), c.number()
			symbols = append(symbols, s)
		case flags&undefined != 0 && flags&explicitName == 0:
			c.number()
		default:
			if i, name := uint64(c.number()), c.name(); kind == function && i < uint64(len(m.Functions)) && !m.Functions[i].Imported {
				m.Functions[i].Name = name
			}
		}
	}
	return symbols
}
