package observe

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"hpcsim/internal/record"
	"hpcsim/machine"
)

const byNumber = "The routers are in the order of their numbers."

func inRows(count int) []place {
	places, side := make([]place, count), int(math.Ceil(math.Sqrt(2*float64(count))))
	for i := range places {
		places[i] = place{"", i % side, i / side}
	}
	return places
}

// mergeBlocks lets one cell stand for each square block of places, of the least side that leaves few enough. It fails if there are too many panels.
func mergeBlocks(places []place) (merged []place, cellOf []int, side int, ok bool) {
	const mostCells, widest = 4096, 256
	for side = 1; side <= widest; side *= 2 {
		cells := map[place]int{}
		merged, cellOf = nil, nil
		for _, p := range places {
			block := place{p.panel, p.x / side, p.y / side}
			if _, made := cells[block]; !made {
				cells[block], merged = len(merged), append(merged, block)
			}
			if cellOf = append(cellOf, cells[block]); len(merged) > mostCells {
				break
			}
		}
		if len(merged) <= mostCells {
			return merged, cellOf, side, true
		}
	}
	return nil, nil, 0, false
}

func routerPlaces(t machine.Topology) (places []place, layout string) {
	const groupWidth = 8 // if it is one chassis
	places = inRows(t.Routers())
	switch shape := t.(type) {
	case machine.Grid:
		for node := range places {
			at := append(shape.Coordinates(nil, node), 0)
			var name []string
			for d := 2; d < len(at)-1; d++ {
				name = append(name, fmt.Sprintf("%c%d", machine.DimensionLetters[d], at[d]))
			}
			places[node] = place{strings.Join(name, " "), at[0], at[1]}
		}
		return places, "Each slice has A across and B down."
	case machine.Hierarchy:
		for node := range t.Nodes() {
			at := shape.Address(nil, node)
			places[t.RouterOf(node)] = place{fmt.Sprint("group ", at[0]), at[len(at)-1], at[len(at)/2] * (len(at) % 2)}
		}
		if !slices.ContainsFunc(places, func(p place) bool { return p.y > 0 }) {
			for i, p := range places {
				places[i].x, places[i].y = p.x%groupWidth, p.x/groupWidth
			}
			return places, "Each group has its routers in rows."
		}
		return places, "Each group has its routers across and its chassis down."
	}
	return places, byNumber
}

// A drawing has the cells of a map in place. Joined says which links get a line.
type drawing struct {
	record.Map
	cellOf []int          // by router
	cables map[[2]int]int // the cells of links that have one, by their routers in order
	joined func(from, to int) bool
}

func drawRouters(t machine.Topology) *drawing {
	// Past these sizes, lines would hide the routers.
	const mostWithLines, mostInRing = 1024, 64
	_, isGrid := t.(machine.Grid)
	if levels := routerLevels(t); len(levels) > 1 {
		return drawLevels(t, levels)
	} else if !isGrid && t.Routers() <= mostInRing {
		return drawRing(t)
	}
	places, layout := routerPlaces(t)
	merged, cellOf, side, ok := mergeBlocks(places)
	if !ok {
		merged, cellOf, side, _ = mergeBlocks(inRows(len(places)))
		layout = byNumber
	}
	d := &drawing{Map: record.Map{Caption: layout}, cellOf: cellOf, joined: func(int, int) bool { return false }}
	if side > 1 {
		d.Caption += fmt.Sprintf(" The machine has %d routers, so here a square is the busiest of a block of up to %d × %d.", len(places), side, side)
	}
	if !isGrid || len(places) > mostWithLines {
		tile(&d.Map, merged, 1)
		return d
	}
	d.Caption += " Lines are the links within a slice, without those that wrap round."
	d.joined = func(a, b int) bool {
		from, to := places[a], places[b]
		return from.panel == to.panel && math.Abs(float64(from.x-to.x+from.y-to.y)) == 1
	}
	tile(&d.Map, places, 1.7)
	return d
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// drawRing leaves a gap between groups, if the routers have any.
func drawRing(t machine.Topology) *drawing {
	d := &drawing{cellOf: upTo(t.Routers()), joined: func(int, int) bool { return true }}
	d.Caption = "The routers go clockwise from the top, and lines are links."
	spots := upTo(t.Routers() + 1)
	if shape, hasGroups := t.(machine.Hierarchy); hasGroups {
		d.Caption += " Gaps part the groups."
		for node := range t.Nodes() {
			group := shape.Address(nil, node)[0]
			spots[t.RouterOf(node)], spots[t.Routers()] = t.RouterOf(node)+group, t.Routers()+group+1
		}
	}
	round := float64(spots[t.Routers()])
	radius := max(round/3, 4)
	for _, spot := range spots[:t.Routers()] {
		sin, cos := math.Sincos(2 * math.Pi * float64(spot) / round)
		d.Cells = append(d.Cells, record.Cell{X: radius * (1 + sin), Y: radius * (1 - cos)})
	}
	return d
}
