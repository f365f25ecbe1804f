package observe

import (
	"fmt"
	"slices"

	"hpcsim/internal/record"
	"hpcsim/machine"
)

// routerLevels sorts the routers by their hops from the nearest one with nodes.
func routerLevels(t machine.Topology) (levels [][]int) {
	levelOf, level := slices.Repeat([]int{-1}, t.Routers()), []int(nil)
	for router, nodes := range machine.NodesByRouter(t) {
		if nodes > 0 {
			levelOf[router], level = 0, append(level, router)
		}
	}
	for left := t.Routers(); level != nil; {
		slices.Sort(level)
		if levels, left, level = append(levels, level), left-len(level), nil; left == 0 {
			break
		}
		for _, link := range machine.AllLinks(t) {
			if levelOf[link.From] == len(levels)-1 && levelOf[link.To] < 0 {
				levelOf[link.To], level = len(levels), append(level, link.To)
			}
		}
	}
	return levels
}

// routersAbove returns, for each router, its neighbours on the next level, in order.
func routersAbove(t machine.Topology, levels [][]int) (above [][]int, cables int) {
	above, levelOf := make([][]int, t.Routers()), make([]int, t.Routers())
	for i, level := range levels {
		for _, router := range level {
			levelOf[router] = i
		}
	}
	for _, link := range machine.AllLinks(t) {
		if levelOf[link.To] == levelOf[link.From]+1 {
			above[link.From] = append(above[link.From], link.To)
		}
	}
	for router := range above {
		slices.Sort(above[router])
		above[router] = slices.Compact(above[router])
		cables += len(above[router])
	}
	return above, cables
}

// drawLevels draws a row for each level. In a wide one, a cell stands for several neighbours.
func drawLevels(t machine.Topology, levels [][]int) *drawing {
	const mostAcross, leastAcross, mostLines = 64, 16, 64
	above, cables := routersAbove(t, levels)
	asLines := cables <= mostLines
	d := &drawing{cellOf: make([]int, t.Routers()), cables: map[[2]int]int{}, joined: func(int, int) bool { return asLines }}
	d.Caption = "The routers with nodes are at the bottom. Above each router is a column of dots, one for each of its cables to the next level, shaded by the busier direction."
	if asLines {
		d.Caption = "The routers with nodes are at the bottom, and lines are links."
	}
	widest := len(slices.MaxFunc(levels, func(a, b []int) int { return len(a) - len(b) }))
	if widest > mostAcross {
		d.Caption += " In a wide level, one stands for the busiest of several."
	}
	width, y := 1.2*float64(min(max(widest, leastAcross), mostAcross)), 0.0
	for i, level := range slices.Backward(levels) {
		first, across := len(d.Cells), min(len(level), mostAcross)
		for column := range across {
			d.Cells = append(d.Cells, record.Cell{X: width/5 + (float64(column)+0.5)*width/float64(across)})
		}
		for place, router := range level {
			d.cellOf[router] = first + place*across/len(level)
		}
		if !asLines {
			y = d.stackCables(level, above, y)
		}
		for column := range across {
			d.Cells[first+column].Y = y
		}
		d.Labels = append(d.Labels, record.Label{Y: y + 1, Text: fmt.Sprintf("level %d: %s", i+1, counted(len(level), "router"))})
		if y += 2.5; asLines {
			y += width / 8
		}
	}
	return d
}

// stackCables gives the cables that lead up from a level cells of their own, from some height down. It returns where they end.
func (d *drawing) stackCables(level []int, above [][]int, top float64) (bottom float64) {
	const mostRows, pitch = 24, 0.8
	rows := 0
	for _, router := range level {
		rows = min(max(rows, len(above[router])), mostRows)
	}
	cells := map[[2]int]int{} // by the router's cell and the row
	for _, router := range level {
		for i, upper := range above[router] {
			spot := [2]int{d.cellOf[router], i * rows / max(len(above[router]), rows)}
			if _, made := cells[spot]; !made {
				cells[spot] = len(d.Cells)
				d.Cells = append(d.Cells, record.Cell{X: d.Cells[spot[0]].X, Y: top + pitch*float64(rows-1-spot[1]), Cable: true})
			}
			d.cables[ordered(router, upper)] = cells[spot]
		}
	}
	return top + pitch*float64(rows) + 0.3
}
