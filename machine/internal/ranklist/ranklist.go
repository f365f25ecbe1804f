// Package ranklist places the ranks of a job where a user lists them, in a file or in the scenario.
package ranklist

import (
	"fmt"
	"slices"

	"hpcsim/machine"
	"hpcsim/sim/settings"
)

// A List has an entry for each rank from 0 on. It has not been checked against a machine.
type List struct {
	keys    *settings.Table
	path    string // "" for a list in the scenario
	entries []entry
}

// An entry says where a rank runs: on a node, or else at some coordinates.
type entry struct {
	rank, line  int
	node        int
	coordinates []int
	slot        int // on the node, if it is given; it only has to exist
}

// Read reads the list that the [job] table gives. It returns nil if there is none, or after noting a problem.
func Read(keys *settings.Table) *List {
	l := &List{keys: keys}
	l.path = settings.Path("mapping_file", "each rank's node: one a line, or a table of rank and node; on a torus, coordinates will do").Read(keys)
	nodes := settings.List(settings.Int("rank_nodes", "each rank's node, in place of a file").AtLeast(0)).Read(keys)
	if l.path != "" {
		keys.Unused("with `mapping_file`", "rank_nodes")
		if err := l.readFile(); err != nil {
			keys.RejectFile("mapping_file", err)
			return nil
		}
		return l
	}
	for rank, node := range nodes {
		l.entries = append(l.entries, entry{rank: rank, node: node})
	}
	if l.entries == nil {
		return nil
	}
	return l
}

// Ranks returns the number of ranks that the list places.
func (l *List) Ranks() int { return len(l.entries) }

func (l *List) problem(line int, message, remedy string) error {
	return settings.Problems{{Origin: settings.Origin{File: l.path, Line: line}, Message: message, Remedy: remedy}}
}

func (l *List) reject(e entry, message, remedy string) {
	if l.path == "" {
		l.keys.Reject("rank_nodes", "does not fit: "+message, remedy)
	} else {
		l.keys.RejectFile("mapping_file", l.problem(e.line, message, remedy))
	}
}

// Place makes the job, on the nodes that are available to the request. It returns nil after noting a problem.
func (l *List) Place(t machine.Topology, r machine.JobRequest) *machine.Job {
	if r.Ranks != l.Ranks() {
		l.reject(l.entries[min(r.Ranks, l.Ranks()-1)], fmt.Sprintf("the mapping places %d ranks, and the job has %d", l.Ranks(), r.Ranks),
			"place every rank once, or leave out job.nodes and job.ranks to get the mapping's size")
		return nil
	}
	nodeOf, ranksOn := make([]int, l.Ranks()), make([]int, t.Nodes())
	for rank, e := range l.entries {
		node, ok := l.nodeOf(t, e)
		if !ok {
			return nil
		}
		if _, free := slices.BinarySearch(r.Available, node); !free {
			l.reject(e, fmt.Sprintf("rank %d is on node %d, which is not free for the job", rank, node), "avoid service nodes and those of other jobs"+nearestFree(r.Available, node))
			return nil
		}
		if ranksOn[node]++; max(ranksOn[node], e.slot+1) > r.RanksPerNode {
			l.reject(e, fmt.Sprintf("rank %d needs place %d on node %d, and `job.ranks_per_node` is %d", rank, max(ranksOn[node], e.slot+1), node, r.RanksPerNode),
				"raise job.ranks_per_node, or move the rank to another node")
			return nil
		}
		nodeOf[rank] = node
	}
	return machine.NewListedJob(nodeOf, r.RanksPerNode)
}

func nearestFree(free []int, node int) string {
	if len(free) == 0 {
		return ""
	}
	next, _ := slices.BinarySearch(free, node)
	return fmt.Sprintf("; node %d is free", free[min(next, len(free)-1)])
}

func (l *List) nodeOf(t machine.Topology, e entry) (node int, ok bool) {
	const larger = ", or a larger machine or machine.partition"
	if e.coordinates == nil {
		if e.node >= t.Nodes() {
			l.reject(e, fmt.Sprintf("rank %d is on node %d, and the machine has %d", e.rank, e.node, t.Nodes()), fmt.Sprintf("use nodes 0 to %d%s", t.Nodes()-1, larger))
		}
		return e.node, e.node < t.Nodes()
	}
	grid, isGrid := t.(machine.Grid)
	if !isGrid || len(grid.Dims()) != len(e.coordinates) {
		l.reject(e, fmt.Sprintf("rank %d has %d coordinates, which do not suit the %v", e.rank, len(e.coordinates), t),
			"give the node's number; or on a torus a coordinate for each dimension, and without a header the slot T after them")
		return 0, false
	}
	for dim, side := range grid.Dims() {
		if e.coordinates[dim] >= side {
			l.reject(e, fmt.Sprintf("rank %d has %c = %d, which is outside the %v", e.rank, machine.DimensionLetters[dim], e.coordinates[dim], t), fmt.Sprintf("use 0 to %d%s", side-1, larger))
			return 0, false
		}
		node = node*side + e.coordinates[dim]
	}
	return node, true
}
