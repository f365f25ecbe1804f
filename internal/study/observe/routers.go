package observe

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"hpcsim/internal/record"
	"hpcsim/machine"
)

func routerPlaces(t machine.Topology) (places []place, layout string) {
	const groupWidth = 8 // if it is one chassis
	places = make([]place, t.Routers())
	side := int(math.Ceil(math.Sqrt(2 * float64(len(places)))))
	for router := range places {
		places[router] = place{"", router % side, router / side}
	}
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
	return places, "The routers are in the order of their numbers."
}

// A drawing has the cells of a map in place. Joined says which links get a line.
type drawing struct {
	record.Map
	cellOf []int // by router
	joined func(from, to int) bool
}

func drawRouters(t machine.Topology) drawing {
	// Past these sizes, lines would hide the routers.
	const mostWithLines, mostInRing = 1024, 64
	_, isGrid := t.(machine.Grid)
	if levels := routerLevels(t); len(levels) > 1 {
		return drawLevels(t, levels)
	} else if !isGrid && t.Routers() <= mostInRing {
		return drawRing(t)
	}
	places, layout := routerPlaces(t)
	d := drawing{Map: record.Map{Caption: layout}, cellOf: upTo(len(places)), joined: func(int, int) bool { return false }}
	if !isGrid || len(places) > mostWithLines {
		tile(&d.Map, places, 1)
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

// drawLevels draws a row for each level. In a wide one, a cell stands for several neighbours.
func drawLevels(t machine.Topology, levels [][]int) drawing {
	const mostAcross, leastAcross = 64, 20
	d := drawing{cellOf: make([]int, t.Routers()), joined: func(int, int) bool { return true }}
	d.Caption = "The routers with nodes are at the bottom, and lines are links. In a wide level a square is the busiest of several."
	widest := len(slices.MaxFunc(levels, func(a, b []int) int { return len(a) - len(b) }))
	width := 1.3 * float64(min(max(widest, leastAcross), mostAcross))
	for i, level := range levels {
		first, across, y := len(d.Cells), min(len(level), mostAcross), width/6*float64(len(levels)-1-i)
		d.Labels = append(d.Labels, record.Label{Y: y, Text: fmt.Sprintf("level %d: %d", i+1, len(level))})
		for column := range across {
			d.Cells = append(d.Cells, record.Cell{X: width/8 + (float64(column)+0.5)*width/float64(across), Y: y})
		}
		for place, router := range level {
			d.cellOf[router] = first + place*across/len(level)
		}
	}
	return d
}

// drawRing leaves a gap between groups, if the routers have any.
func drawRing(t machine.Topology) drawing {
	d := drawing{cellOf: upTo(t.Routers()), joined: func(int, int) bool { return true }}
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
