package kernels

import (
	"cmp"
	"fmt"

	"hpcsim/sim/settings"
	"hpcsim/workloads/prim/internal/harness"
)

// A sparseInput is the keys that say where a sparse matrix comes from, and then the matrix.
type sparseInput struct {
	shape
	path       string
	rowEntries int
	matrix     *sparseMatrix
}

func readSparseInput(keys *settings.Table, m shape) sparseInput {
	return sparseInput{
		shape:      m,
		path:       settings.Path("matrix", "spmv, bfs: a Matrix Market file, in place of a generated matrix or graph").Read(keys),
		rowEntries: harness.CountKey("row_entries", "spmv, bfs: mean non-zeros in a generated row; by default 64 and 10", 1<<16).Read(keys),
	}
}

// knobs has none, since the matrix exists by the time that its size is known.
func (*sparseInput) knobs() []harness.Knob { return nil }

// prepare reads the matrix, or else generates one whose rows have usualEntries on average.
func (in *sparseInput) prepare(keys *settings.Table, o *harness.Options, usualEntries int, generate func(*sparseInput, *harness.Options) []entry) {
	if in.path != "" {
		keys.Unused("with a `matrix` file", "elements", "rows", "cols", "row_entries")
		var err error
		if in.matrix, err = readMatrixMarket(in.path); err != nil {
			keys.RejectFile("matrix", err)
			return
		}
	} else {
		if in.rows > 0 && o.Elements > 0 && in.rowEntries == 0 {
			in.rowEntries = harness.CeilDiv(o.Elements, in.rows)
		} else if in.rows > 0 {
			keys.Unused("when `rows` and `row_entries` are given", "elements")
		}
		in.rowEntries = cmp.Or(in.rowEntries, usualEntries)
		in.rows = cmp.Or(in.rows, harness.CeilDiv(o.ElementsOrUsual(), in.rowEntries))
		if in.cols = cmp.Or(in.cols, in.rows); in.rows > maxNonZeros/in.rowEntries {
			keys.Reject(keys.FirstGiven("elements", "rows", "row_entries"), fmt.Sprintf("makes %d rows of %d non-zeros, and the limit is %d in all", in.rows, in.rowEntries, maxNonZeros), "use a smaller matrix")
			return
		}
		in.matrix = newSparseMatrix(in.rows, in.cols, generate(in, o))
	}
	in.rows, in.cols, o.Elements = in.matrix.rows, in.matrix.cols, max(len(in.matrix.entries), 1)
}

// bandedEntries clusters each row's entries near the diagonal, as in a finite-element matrix.
func (in *sparseInput) bandedEntries(o *harness.Options) (entries []entry) {
	const sparsity = 4 // one column of the band in this many has an entry
	draws, band := o.Noise("spmv", 0), min(sparsity*in.rowEntries, in.cols)
	for row := range in.rows {
		first := min(max(row*in.cols/in.rows-band/2, 0), in.cols-band)
		for group := range min(in.rowEntries, band) {
			from, count := harness.EvenShare(band, min(in.rowEntries, band), group)
			draw := 2 * len(entries)
			entries = append(entries, entry{uint32(row), uint32(first+from) + draws.Below(uint32(count), draw), float32(draws.Below(2001, draw+1))/1000 - 1})
		}
	}
	return entries
}

// randomEdges joins random pairs of vertices in both directions.
func (in *sparseInput) randomEdges(o *harness.Options) (entries []entry) {
	draws := o.Noise("bfs", 0)
	for edge := range harness.CeilDiv(in.rows*in.rowEntries, 2) {
		from, to := uint32(edge%in.rows), draws.Below(uint32(in.rows), edge)
		entries = append(entries, entry{from, to, 1}, entry{to, from, 1})
	}
	return entries
}
