package prim

import (
	"cmp"
	"fmt"
	"slices"

	"hpcsim/sim/settings"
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

// prepareSparse reads the matrix, or else generates one whose rows have usualEntries on average.
func (o *options) prepareSparse(keys *settings.Table, usualEntries int, generate func(o *options) []entry) {
	if o.matrixPath != "" {
		keys.Unused("with a `matrix` file", "elements", "rows", "cols", "row_entries")
		var err error
		if o.matrix, err = readMatrixMarket(o.matrixPath); err != nil {
			keys.RejectFile("matrix", err)
			return
		}
	} else {
		if o.rows > 0 && o.elements > 0 && o.rowEntries == 0 {
			o.rowEntries = ceilDiv(o.elements, o.rows)
		} else if o.rows > 0 {
			keys.Unused("when `rows` and `row_entries` are given", "elements")
		}
		o.rowEntries = cmp.Or(o.rowEntries, usualEntries)
		o.rows = cmp.Or(o.rows, ceilDiv(cmp.Or(o.elements, o.benchmark.elements), o.rowEntries))
		if o.cols = cmp.Or(o.cols, o.rows); o.rows > maxNonZeros/o.rowEntries {
			keys.Reject(keys.FirstGiven("elements", "rows", "row_entries"), fmt.Sprintf("makes %d rows of %d non-zeros, and the limit is %d in all", o.rows, o.rowEntries, maxNonZeros), "use a smaller matrix")
			return
		}
		o.matrix = newSparseMatrix(o.rows, o.cols, generate(o))
	}
	o.rows, o.cols, o.elements = o.matrix.rows, o.matrix.cols, max(len(o.matrix.entries), 1)
}

// bandedEntries clusters each row's entries near the diagonal, as in a finite-element matrix.
func bandedEntries(o *options) (entries []entry) {
	const sparsity = 4 // one column of the band in this many has an entry
	draws, band := o.noise("spmv", 0), min(sparsity*o.rowEntries, o.cols)
	for row := range o.rows {
		first := min(max(row*o.cols/o.rows-band/2, 0), o.cols-band)
		for group := range min(o.rowEntries, band) {
			from, count := evenShare(band, min(o.rowEntries, band), group)
			draw := 2 * len(entries)
			entries = append(entries, entry{uint32(row), uint32(first+from) + draws.below(uint32(count), draw), float32(draws.below(2001, draw+1))/1000 - 1})
		}
	}
	return entries
}

// randomEdges joins random pairs of vertices in both directions.
func randomEdges(o *options) (entries []entry) {
	draws := o.noise("bfs", 0)
	for edge := range ceilDiv(o.rows*o.rowEntries, 2) {
		from, to := uint32(edge%o.rows), draws.below(uint32(o.rows), edge)
		entries = append(entries, entry{from, to, 1}, entry{to, from, 1})
	}
	return entries
}
