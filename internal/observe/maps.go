package observe

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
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
	_, isHierarchy := t.(machine.Hierarchy)
	if levels := routerLevels(t); len(levels) > 1 {
		return drawLevels(t, levels)
	} else if !isGrid && !isHierarchy && t.Routers() <= mostInRing {
		return drawRing(t.Routers())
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

func drawRing(routers int) drawing {
	d := drawing{cellOf: upTo(routers), joined: func(int, int) bool { return true }}
	d.Caption = "The routers go clockwise from the top, and lines are links."
	radius := max(float64(routers)/3, 4)
	for router := range routers {
		sin, cos := math.Sincos(2 * math.Pi * float64(router) / float64(routers))
		d.Cells = append(d.Cells, record.Cell{X: radius * (1 + sin), Y: radius * (1 - cos)})
	}
	return d
}

func networkMap(p *platform.Platform, loads *record.Loads, aggregators []int) record.Map {
	// Past this size, the load of each interval would swell the file.
	const mostWithIntervals = 4096
	t := p.Topology
	d := drawRouters(t)
	m := d.Map
	m.Name, m.Title, m.Caption = "machine", p.String(), "A square is a router, shaded by its busiest outgoing link. "+m.Caption
	cellOf := func(node int) *record.Cell { return &m.Cells[d.cellOf[t.RouterOf(node)]] }
	edges := map[[2]int]int{}
	for id, link := range machine.AllLinks(t) {
		busy, load := loads.Busy(int(id)), []byte(nil)
		if busy > 0 && len(m.Cells) <= mostWithIntervals {
			load = loads.Load(int(id))
		}
		from, to := d.cellOf[link.From], d.cellOf[link.To]
		cell := &m.Cells[from]
		cell.Busy, cell.Load = max(cell.Busy, busy), greater(cell.Load, load)
		if ends := [2]int{min(from, to), max(from, to)}; from != to && d.joined(link.From, link.To) {
			if _, drawn := edges[ends]; !drawn {
				edges[ends], m.Edges = len(m.Edges), append(m.Edges, record.Edge{From: ends[0], To: ends[1]})
			}
			edge := &m.Edges[edges[ends]]
			edge.Busy, edge.Load = max(edge.Busy, busy), greater(edge.Load, load)
		}
	}
	// Where lines cross, the busier is on top.
	slices.SortStableFunc(m.Edges, func(a, b record.Edge) int { return cmp.Compare(a.Busy, b.Busy) })
	for i := range m.Cells {
		m.Cells[i].Unused = m.Cells[i].Busy == 0
	}
	for _, node := range p.Job.Nodes() {
		cellOf(node).Unused = false
	}
	for _, rank := range aggregators {
		cellOf(p.Job.NodeOf(rank)).Aggregator = true
	}
	for _, node := range p.Storage.Gateways() {
		cellOf(node).Gateway = aggregators != nil
	}
	return m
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

func dpuMap(p *platform.Platform, ran []int64, length int64) record.Map {
	const side = 8
	title, panel := "The DPUs", "rank "
	if p.NodeDPUs != nil {
		title, panel = fmt.Sprintf("The DPUs of MPI rank 0's node only (node %d)", p.Job.NodeOf(0)), "DPU rank "
	}
	places := make([]place, len(ran))
	for i := range places {
		places[i] = place{fmt.Sprint(panel, i/pim.DPUsPerRank), i % side, i % pim.DPUsPerRank / side}
	}
	m := record.Map{Name: "dpus", Title: title, Caption: "A square is a DPU, shaded by the share of the run in which its kernel ran."}
	tile(&m, places, 1)
	for i, time := range ran {
		m.Cells[i].Busy, m.Cells[i].Unused = min(1, float64(time)/float64(max(length, 1))), time == 0
	}
	return m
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
	return m
}
