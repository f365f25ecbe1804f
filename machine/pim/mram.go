package pim

import "slices"

const (
	pageSize     = 4096
	pagesInTable = 128
)

type page [pageSize / 8]uint64

// An mram takes the computer's memory only where it has been written. What the
// host sent from a generated or a broadcast buffer is made again when it is read.
type mram struct {
	tables []*[pagesInTable]*page
	// sources lie under the pages that do not exist yet, the newest last.
	sources []source
}

type source struct {
	start, end int
	// fill writes the bytes from an offset after start.
	fill func(offset int, into []byte)
}

// overlay writes the part of s that lies in a buffer which stands for an address.
func (s *source) overlay(address int, buffer []byte) {
	if from, to := max(address, s.start), min(address+len(buffer), s.end); from < to {
		s.fill(from-s.start, buffer[from-address:to-address])
	}
}

// existing returns the bytes of a page, or nil.
func (m *mram) existing(number int) []byte {
	if table := number / pagesInTable; table < len(m.tables) && m.tables[table] != nil {
		if p := m.tables[table][number%pagesInTable]; p != nil {
			return bytesOf(p[:])
		}
	}
	return nil
}

func (m *mram) create(number int) []byte {
	table := number / pagesInTable
	if missing := table + 1 - len(m.tables); missing > 0 {
		m.tables = append(m.tables, make([]*[pagesInTable]*page, missing)...)
	}
	if m.tables[table] == nil {
		m.tables[table] = new([pagesInTable]*page)
	}
	p := new(page)
	m.tables[table][number%pagesInTable] = p
	return bytesOf(p[:])
}

func (m *mram) fromSources(address int, into []byte) {
	clear(into)
	for i := range m.sources {
		m.sources[i].overlay(address, into)
	}
}

func (m *mram) read(address int, into []byte) {
	for len(into) > 0 {
		part := into[:min(len(into), pageSize-address%pageSize)]
		if p := m.existing(address / pageSize); p != nil {
			copy(part, p[address%pageSize:])
		} else {
			m.fromSources(address, part)
		}
		address, into = address+len(part), into[len(part):]
	}
}

func (m *mram) write(address int, from []byte) {
	for len(from) > 0 {
		offset := address % pageSize
		p := m.existing(address / pageSize)
		if p == nil {
			p = m.create(address / pageSize)
			if offset > 0 || len(from) < pageSize {
				m.fromSources(address-offset, p)
			}
		}
		n := copy(p[offset:], from)
		address, from = address+n, from[n:]
	}
}

// attach makes a source the content of its range.
func (m *mram) attach(s source) {
	const mostSources = 16 // since every read looks at them all
	m.sources = slices.DeleteFunc(m.sources, func(old source) bool { return s.start <= old.start && old.end <= s.end })
	deferred := s.end-s.start >= pageSize && len(m.sources) < mostSources
	for number := s.start / pageSize; number*pageSize < s.end; number++ {
		p := m.existing(number)
		if p == nil && !deferred {
			p = m.create(number)
			m.fromSources(number*pageSize, p)
		}
		if p != nil {
			s.overlay(number*pageSize, p)
		}
	}
	if deferred {
		m.sources = append(m.sources, s)
	}
}
