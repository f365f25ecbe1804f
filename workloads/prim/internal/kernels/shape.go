package kernels

import (
	"cmp"
	"fmt"

	"hpcsim/sim/settings"
	"hpcsim/workloads/prim/internal/harness"
)

const maxSide = 1 << 28

// A shape is the keys rows and cols. One that was not given is 0 until the shape is completed.
type shape struct{ rows, cols int }

func readShape(keys *settings.Table) shape {
	return shape{
		rows: harness.CountKey("rows", "gemv, mlp, trns, spmv: rows of the matrix; bfs: vertices; by default from `elements`", maxSide).Read(keys),
		cols: harness.CountKey("cols", "gemv, mlp, trns, spmv: columns of the matrix; by default from `elements`", maxSide).Read(keys),
	}
}

func (m *shape) knobs() []harness.Knob {
	return []harness.Knob{harness.SizeKnob("rows", &m.rows), harness.SizeKnob("cols", &m.cols)}
}

// complete derives rows, cols and elements from those that were given.
func (m *shape) complete(keys *settings.Table, o *harness.Options, usualCols int) {
	if m.rows > 0 && m.cols > 0 {
		if o.Elements > 0 && o.Elements != m.rows*m.cols {
			keys.Unused("when `rows` and `cols` are given", "elements")
		}
	} else if elements := o.ElementsOrUsual(); m.rows > 0 && o.Elements > 0 {
		m.cols = harness.CeilDiv(elements, m.rows)
	} else {
		m.cols = cmp.Or(m.cols, min(usualCols, elements))
		m.rows = cmp.Or(m.rows, harness.CeilDiv(elements, m.cols))
	}
	if o.Elements = m.rows * m.cols; o.Elements > harness.MaxElements || max(m.rows, m.cols) > maxSide {
		keys.Reject(keys.FirstGiven("rows", "cols", "elements"), fmt.Sprintf("makes a matrix of %d × %d", m.rows, m.cols), "use at most 2^28 on a side, and 2^40 elements")
	}
}
