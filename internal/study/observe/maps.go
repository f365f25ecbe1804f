package observe

import (
	"fmt"
	"math"
	"slices"

	"hpcsim/internal/record"
)

// A place is a spot in one of the panels of a map.
type place struct {
	panel string
	x, y  int
}

// tile sets panels side by side, in rows that make the whole about twice as wide as high.
func tile(m *record.Map, places []place, pitch float64) {
	const mostLabels = 128
	var width, height int
	panels := map[string]int{}
	for _, p := range places {
		if _, seen := panels[p.panel]; !seen {
			panels[p.panel] = len(panels)
		}
		width, height = max(width, p.x+1), max(height, p.y+1)
	}
	across, down := pitch*float64(width)+1, pitch*float64(height)+1.6
	columns := min(max(int(math.Round(math.Sqrt(2*float64(len(panels))*down/across))), 1), len(panels))
	columns = (len(panels) + (len(panels)-1)/columns) / ((len(panels)-1)/columns + 1)
	m.Cells, m.Labels = make([]record.Cell, len(places)), make([]record.Label, len(panels))
	for i, p := range places {
		panel := panels[p.panel]
		x, y := float64(panel%columns)*across, float64(panel/columns)*down
		m.Cells[i].X, m.Cells[i].Y, m.Labels[panel] = x+pitch*float64(p.x), y+pitch*float64(p.y), record.Label{X: x, Y: y, Text: p.panel}
	}
	if len(panels) > mostLabels {
		m.Labels = nil
	}
}

func greater(a, b []byte) []byte {
	if a == nil {
		return slices.Clone(b)
	}
	for i := range b {
		a[i] = max(a[i], b[i])
	}
	return a
}

func counted(count int, thing string) string {
	if count != 1 {
		thing += "s"
	}
	return fmt.Sprint(count, " ", thing)
}

func busiestCell(cells []record.Cell) (busy float64) {
	for _, cell := range cells {
		busy = max(busy, cell.Busy)
	}
	return busy
}

// treeMap draws a row for each level. In a wide one, a cell stands for several neighbours.
func treeMap(tree *record.Tree, length int64) record.Map {
	const mostAcross, rowHeight = 64, 5
	m := record.Map{Name: "tree", Title: "The tree", Caption: "A square is a process, or in a wide level the busiest of several, shaded by how busy its core was. The front end is on top, and the ranks are not shown."}
	depths, cellOf, levels := make([]int, len(tree.Parents)), make([]int, len(tree.Parents)), [][]int{{0}}
	for process := 1; process < len(depths); process++ {
		if depths[process] = depths[tree.Parents[process]] + 1; depths[process] == len(levels) {
			levels = append(levels, nil)
		}
		levels[depths[process]] = append(levels[depths[process]], process)
	}
	for depth, level := range levels {
		first, across := len(m.Cells), min(len(level), mostAcross)
		m.Labels = append(m.Labels, record.Label{Y: float64(rowHeight * depth), Text: fmt.Sprintf("level %d: %d", depth, len(level))})
		for i, process := range level {
			column := i * across / len(level)
			if cellOf[process] = first + column; cellOf[process] == len(m.Cells) {
				m.Cells = append(m.Cells, record.Cell{X: (float64(column) + 0.5) * 1.2 * mostAcross / float64(across), Y: float64(rowHeight * depth)})
				if depth > 0 {
					m.Edges = append(m.Edges, record.Edge{From: cellOf[tree.Parents[process]], To: cellOf[process]})
				}
			}
			cell := &m.Cells[cellOf[process]]
			cell.Busy = max(cell.Busy, min(1, float64(tree.Busy[process])/float64(max(length, 1))))
		}
	}
	if m.Lead = fmt.Sprintf("The front end is %s busy.", percent(m.Cells[0].Busy)); len(m.Cells) > 1 {
		m.Lead += fmt.Sprintf(" The busiest process below it is %s busy.", percent(busiestCell(m.Cells[1:])))
	}
	return m
}
