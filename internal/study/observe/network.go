package observe

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim/flow"
)

func networkMap(p *platform.Platform, u usage, faults faults) *drawing {
	t := p.Topology
	d := drawRouters(t)
	network, _, _ := strings.Cut(p.String(), "; ") // the devices of its nodes would not fit
	d.Name, d.Title, d.Lead, d.Caption = "machine", network, u.lead(), "A square is a router, shaded by its busiest outgoing link. "+d.Caption
	d.nameRouters(t)
	d.loadLinks(t, u, faults)
	d.listLinks(t, u, faults)
	for i := range d.Cells {
		d.Cells[i].Unused = d.Cells[i].Busy == 0
	}
	for _, node := range p.Job.Nodes() {
		d.cellOfNode(t, node).Unused = false
	}
	for at := range faults {
		if at.class == nodeClass {
			d.cellOfNode(t, at.number).SlowNode = true
		}
	}
	d.pointOutLimit(t, u)
	if d.Strips = u.strips(t.Links(), faults); d.Strips != nil {
		d.Caption += " Below are the other resources that the run used, a row for each class; in a long row a square is the busiest of several."
	}
	if p.Spec.Model == machine.FlowModel && u.ranked == nil {
		d.Caption += " Under the flow model, MPI messages that fit one packet load no link."
	}
	return d
}

// ownerOf finds the node in the name of a resource that has one, as in "ejection at node 3" but not "I/O node 3".
var ownerOf = regexp.MustCompile(`(?:(?:at|of|on|before) (?:node|bridge)|^LNET router) (\d+)`)

func (d *drawing) pointOutLimit(t machine.Topology, u usage) {
	const notable = 0.1
	if u.ranked == nil {
		return
	}
	first := u.ranked[0]
	d.PointsOutLink = first.number < t.Links() && first.busy >= notable
	if owner := ownerOf.FindStringSubmatch(u.limit); owner != nil && first.name == u.limit {
		if node, _ := strconv.Atoi(owner[1]); node < t.Nodes() {
			d.cellOfNode(t, node).HasLimit = true
		}
	}
}

func (d *drawing) cellOfNode(t machine.Topology, node int) *record.Cell {
	return &d.Cells[d.cellOf[t.RouterOf(node)]]
}

// nameRouters names each cell that is only one.
func (d *drawing) nameRouters(t machine.Topology) {
	routers := make([]int, len(d.Cells))
	for router, cell := range d.cellOf {
		if routers[cell]++; routers[cell] == 1 {
			d.Cells[cell].Name = machine.RouterName(t, router)
		} else {
			d.Cells[cell].Name = ""
		}
	}
}

// loadLinks gives each link's load to the router that it leaves, and to its line or its own cell if it has one.
func (d *drawing) loadLinks(t machine.Topology, u usage, faults faults) {
	edges := map[[2]int]int{}
	for id, link := range machine.AllLinks(t) {
		busy, load, fault := u.Busy(int(id)), []byte(nil), faults[part{linkClass, int(id)}]
		if busy > 0 {
			load = u.Load(int(id))
		}
		from, to := d.cellOf[link.From], d.cellOf[link.To]
		cell := &d.Cells[from]
		cell.Busy, cell.Load = max(cell.Busy, busy), greater(cell.Load, load)
		if own, has := d.cables[ordered(link.From, link.To)]; has {
			cell = &d.Cells[own]
			cell.Busy, cell.Load, cell.Fault = max(cell.Busy, busy), greater(cell.Load, load), worse(cell.Fault, fault)
		} else if ends := ordered(from, to); from != to && d.joined(link.From, link.To) {
			if _, drawn := edges[ends]; !drawn {
				edges[ends], d.Edges = len(d.Edges), append(d.Edges, record.Edge{From: ends[0], To: ends[1]})
			}
			edge := &d.Edges[edges[ends]]
			edge.Busy, edge.Load, edge.Fault = max(edge.Busy, busy), greater(edge.Load, load), worse(edge.Fault, fault)
		} else {
			cell.Fault = worse(cell.Fault, fault)
		}
	}
	// Where lines cross, the busier is on top.
	slices.SortStableFunc(d.Edges, func(a, b record.Edge) int { return cmp.Compare(a.Busy, b.Busy) })
}

func ordered(a, b int) [2]int { return [2]int{min(a, b), max(a, b)} }

// listLinks has the busiest first. Links with a fault come before the rest if there is no room for all.
func (d *drawing) listLinks(t machine.Topology, u usage, faults faults) {
	const most = 6144
	var numbers []int
	for _, r := range u.ranked {
		if r.number < t.Links() {
			numbers = append(numbers, r.number)
		}
	}
	for _, at := range slices.SortedFunc(maps.Keys(faults), func(a, b part) int { return a.number - b.number }) {
		if at.class == linkClass && u.Busy(at.number) <= 0 {
			numbers = append(numbers, at.number)
		}
	}
	if d.MoreLinks = max(len(numbers)-most, 0); d.MoreLinks > 0 {
		slices.SortStableFunc(numbers[most/2:], func(a, b int) int { return len(faults[part{linkClass, b}]) - len(faults[part{linkClass, a}]) })
	}
	for _, number := range numbers[:min(len(numbers), most)] {
		link, _ := t.Link(flow.Link(number))
		d.Links = append(d.Links, record.Link{
			Name: fmt.Sprintf("link %s→%s (%s)", machine.RouterName(t, link.From), machine.RouterName(t, link.To), link.Class),
			From: d.cellOf[link.From], To: d.cellOf[link.To], Busy: math.Ceil(1e4*u.Busy(number)) / 1e4, Fault: faults[part{linkClass, number}],
		})
	}
}

func (d *drawing) markUsersOfFiles(p *platform.Platform, aggregators []int, usedStorage bool) {
	for _, rank := range aggregators {
		d.cellOfNode(p.Topology, p.Job.NodeOf(rank)).Aggregator = true
	}
	for _, node := range p.Storage.Gateways() {
		d.cellOfNode(p.Topology, node).Gateway = usedStorage || aggregators != nil
	}
}
