package replay

import "slices"

// A graph says what must happen before what. Its nodes are numbers from 0.
type graph struct {
	nodes int32
	edges []edge
}

type edge struct {
	from, to int32
	line     int32 // of a dependency that is written out, or 0
}

func (g *graph) add(from, to int32) { g.edges = append(g.edges, edge{from: from, to: to}) }

// An adjacency holds the successors of all nodes in one list.
type adjacency struct{ starts, targets []int32 }

func (g *graph) adjacency() adjacency {
	a := adjacency{make([]int32, g.nodes+2), make([]int32, len(g.edges))}
	for _, e := range g.edges {
		a.starts[e.from+2]++
	}
	for i := 2; i < len(a.starts); i++ {
		a.starts[i] += a.starts[i-1]
	}
	for _, e := range g.edges {
		a.targets[a.starts[e.from+1]] = e.to
		a.starts[e.from+1]++
	}
	return a
}

func (a adjacency) after(node int32) []int32 { return a.targets[a.starts[node]:a.starts[node+1]] }

// cycle returns the edges of a cycle, going against their direction, or nil.
func (g *graph) cycle() []edge {
	unmet, successors := make([]int32, g.nodes), g.adjacency()
	for _, e := range g.edges {
		unmet[e.to]++
	}
	var free []int32
	for node, count := range unmet {
		if count == 0 {
			free = append(free, int32(node))
		}
	}
	for len(free) > 0 {
		node := free[len(free)-1]
		free = free[:len(free)-1]
		for _, next := range successors.after(node) {
			if unmet[next]--; unmet[next] == 0 {
				free = append(free, next)
			}
		}
	}
	node := int32(slices.IndexFunc(unmet, func(count int32) bool { return count > 0 }))
	if node < 0 {
		return nil
	}
	// Each node that is left has a predecessor that is left, so a walk backwards must close.
	into, visited := make([]edge, g.nodes), make([]bool, g.nodes)
	for _, e := range g.edges {
		if unmet[e.from] > 0 {
			into[e.to] = e
		}
	}
	for ; !visited[node]; node = into[node].from {
		visited[node] = true
	}
	cycle := []edge{into[node]}
	for at := into[node].from; at != node; at = into[at].from {
		cycle = append(cycle, into[at])
	}
	return cycle
}
