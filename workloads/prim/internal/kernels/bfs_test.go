package kernels

import (
	"testing"

	"hpcsim/workloads/prim/internal/harness"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/traverse"
)

func TestSerialLevelsAgreeWithGonum(t *testing.T) {
	in := &sparseInput{shape: shape{rows: 300}, rowEntries: 1}
	entries, g := in.randomEdges(&harness.Options{Seed: 3}), simple.NewDirectedGraph()
	for _, e := range entries {
		if e.row != e.col {
			g.SetEdge(g.NewEdge(simple.Node(e.row), simple.Node(e.col)))
		}
	}
	want := make([]uint32, in.rows)
	new(traverse.BreadthFirst).Walk(g, simple.Node(0), func(n graph.Node, depth int) bool {
		want[n.ID()] = uint32(depth + 1)
		return false
	})
	got, _ := serialLevels(newSparseMatrix(in.rows, in.rows, entries))
	assert.Equal(t, want, got)
	assert.Contains(t, got, uint32(0))
}
