package kernels

import (
	"cmp"
	"slices"
)

// maxNonZeros bounds a sparse matrix, which unlike the dense inputs is stored whole.
const maxNonZeros = 1 << 27

// A sparseMatrix is in compressed rows. As a graph, row v lists the neighbours of v.
type sparseMatrix struct {
	rows, cols int
	// The entries of row r are those from starts[r] to starts[r+1], by rising column.
	starts  []uint32
	entries []entry
}

type entry struct {
	row, col uint32
	value    float32
}

func newSparseMatrix(rows, cols int, entries []entry) *sparseMatrix {
	m := &sparseMatrix{rows: rows, cols: cols, starts: make([]uint32, rows+1), entries: make([]entry, len(entries))}
	for _, e := range entries {
		m.starts[e.row+1]++
	}
	for row := range rows {
		m.starts[row+1] += m.starts[row]
	}
	next := slices.Clone(m.starts)
	for _, e := range entries {
		m.entries[next[e.row]] = e
		next[e.row]++
	}
	for row := range rows {
		slices.SortStableFunc(m.between(row, row+1), func(a, b entry) int { return cmp.Compare(a.col, b.col) })
	}
	return m
}

// between returns the entries of some rows. Rows past the end are empty.
func (m *sparseMatrix) between(first, end int) []entry { return m.entries[m.start(first):m.start(end)] }

func (m *sparseMatrix) start(row int) uint32 { return m.starts[min(row, m.rows)] }

// fullest returns the most entries that a DPU gets, when each has perDPU rows.
func (m *sparseMatrix) fullest(perDPU int) (most int) {
	for first := 0; first < m.rows; first += perDPU {
		most = max(most, len(m.between(first, first+perDPU)))
	}
	return most
}
