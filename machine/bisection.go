package machine

import (
	"cmp"
	"math"

	"hpcsim/sim"
)

// Bisection finds the fewest cables, and the least bandwidth, that part the nodes of one half from those of the other.
func Bisection(t Topology) (cables int, bandwidth sim.Rate) {
	// Whole numbers add up alike in any order.
	whole := func(link Link) float64 { return math.Ceil(float64(link.Bandwidth)) }
	// A link without a limit gets more than all the others have together, so a cut avoids it if any can.
	limited := 0.0
	for _, link := range AllLinks(t) {
		limited += whole(link)
	}
	unlimited := 2*limited + 1
	cut := maxFlow(t, func(link Link) float64 { return cmp.Or(whole(link), unlimited) })
	if cut <= limited {
		bandwidth = sim.Rate(cut)
	}
	return int(maxFlow(t, func(link Link) float64 { return float64(link.Cables) })), bandwidth
}

// maxFlow is Dinic's algorithm. Gonum's, which the tests compare it with, takes a quarter of a minute on Summit.
func maxFlow(t Topology, capacity func(Link) float64) (total float64) {
	source, sink := t.Routers(), t.Routers()+1
	r := residual{out: make([][]int, sink+1), level: make([]int, sink+1), tried: make([]int, sink+1)}
	for _, link := range AllLinks(t) {
		r.add(link.From, link.To, capacity(link))
	}
	for router, nodes := range NodesByRouter(t) {
		if nodes > 0 && t.InFirstHalf(router) {
			r.add(source, router, math.Inf(1))
		} else if nodes > 0 {
			r.add(router, sink, math.Inf(1))
		}
	}
	for r.layer(source); r.level[sink] > 0; r.layer(source) {
		for pushed := 1.0; pushed > 0; total += pushed {
			pushed = r.push(source, sink, math.Inf(1))
		}
	}
	return total
}

// A residual is the room left in a flow network. Arc i^1 is the reverse of arc i.
type residual struct {
	arcs []arc
	// By vertex: its arcs, its distance from the source plus 1, and how many of its arcs lead nowhere.
	out          [][]int
	level, tried []int
}

type arc struct {
	to   int
	room float64
}

func (r *residual) add(from, to int, capacity float64) {
	r.out[from], r.out[to] = append(r.out[from], len(r.arcs)), append(r.out[to], len(r.arcs)+1)
	r.arcs = append(r.arcs, arc{to, capacity}, arc{from, 0})
}

func (r *residual) layer(source int) {
	clear(r.level)
	clear(r.tried)
	r.level[source] = 1
	for queue := []int{source}; len(queue) > 0; queue = queue[1:] {
		for _, i := range r.out[queue[0]] {
			if a := r.arcs[i]; a.room > 0 && r.level[a.to] == 0 {
				r.level[a.to], queue = r.level[queue[0]]+1, append(queue, a.to)
			}
		}
	}
}

// push fills one path that rises a level at each arc, and returns what it took.
func (r *residual) push(from, sink int, most float64) float64 {
	if from == sink {
		return most
	}
	for ; r.tried[from] < len(r.out[from]); r.tried[from]++ {
		i := r.out[from][r.tried[from]]
		if a := r.arcs[i]; a.room > 0 && r.level[a.to] == r.level[from]+1 {
			if pushed := r.push(a.to, sink, min(most, a.room)); pushed > 0 {
				r.arcs[i].room -= pushed
				r.arcs[i^1].room += pushed
				return pushed
			}
		}
	}
	return 0
}
