// Package torus is a torus or mesh of any number of dimensions, such as the
// Blue Gene/Q's. Every node is its own router. Nodes are numbered with the last
// dimension varying fastest.
//
// Links are keyed by node, dimension and direction, so a wrapped side of 2 has
// two cables between its nodes. How traffic shares the links is up to the
// [machine.NetworkModel].
package torus

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A Config describes a torus.
type Config struct {
	// Dims are the sides.
	Dims []int
	// Wrap says which dimensions close into a ring. Nil means all.
	Wrap          []bool
	LinkBandwidth sim.Rate
	Routing       Routing // by default DimensionOrder
}

var (
	_ machine.Topology       = (*Torus)(nil)
	_ machine.Spreader       = (*Torus)(nil)
	_ machine.Grid           = (*Torus)(nil)
	_ machine.Funnel         = (*Torus)(nil)
	_ machine.DistanceSummer = (*Torus)(nil)
	_ machine.Uniform        = (*Torus)(nil)
)

// A Torus is a [machine.Topology], and also a [machine.Spreader], a [machine.Grid], a
// [machine.Funnel], a [machine.DistanceSummer] and [machine.Uniform]. It never changes, so runs
// may share it.
type Torus struct {
	dims      []dimension
	order     []int // in which routes correct the dimensions
	nodes     int
	bandwidth sim.Rate
	routing   Routing
	// breaksTiesByParity follows from the routing, and spares every route a comparison of text.
	breaksTiesByParity bool
}

type dimension struct {
	side, stride int
	wraps        bool
	// These divide by the stride, and by that of the dimension before.
	perStride, perRing divisor
}

// A divisor divides numbers below 2³¹ by multiplying, which every route does many times.
type divisor struct {
	factor uint64
	shift  uint8
}

func newDivisor(by int) divisor {
	shift := uint8(31 + bits.Len(uint(by-1)))
	return divisor{1<<shift/uint64(by) + 1, shift}
}

func (d divisor) of(number int) int { return int(uint64(number) * d.factor >> (d.shift & 63)) }

const maxDims = len(machine.DimensionLetters)

// New checks a Config and builds its torus.
func New(c Config) (*Torus, error) {
	c.Routing = cmp.Or(c.Routing, DimensionOrder)
	switch {
	case len(c.Dims) == 0 || len(c.Dims) > maxDims:
		return nil, fmt.Errorf("a torus has 1 to %d dimensions, not %d", maxDims, len(c.Dims))
	case c.Wrap != nil && len(c.Wrap) != len(c.Dims):
		return nil, fmt.Errorf("there are %d dimensions but %d entries for wrapping", len(c.Dims), len(c.Wrap))
	case !slices.Contains(routings, c.Routing):
		return nil, fmt.Errorf("there is no routing %q", c.Routing)
	}
	t := &Torus{dims: make([]dimension, len(c.Dims)), nodes: 1, bandwidth: c.LinkBandwidth, routing: c.Routing, breaksTiesByParity: c.Routing != DimensionOrder}
	for d, side := range slices.Backward(c.Dims) {
		if side < 1 {
			return nil, errors.New("every side must be at least 1")
		} else if side > machine.MaxNodes/t.nodes {
			return nil, fmt.Errorf("it has more than the limit of %d nodes", machine.MaxNodes)
		}
		t.dims[d] = dimension{side: side, stride: t.nodes, wraps: c.Wrap == nil || c.Wrap[d], perStride: newDivisor(t.nodes), perRing: newDivisor(t.nodes * side)}
		t.nodes *= side
	}
	t.order = t.routeOrder()
	return t, nil
}

// String describes the shape and the routing.
func (t *Torus) String() string {
	var sides []string
	var open string
	for d, dim := range t.dims {
		sides = append(sides, fmt.Sprint(dim.side))
		if !dim.wraps {
			open += machine.DimensionLetters[d : d+1]
		}
	}
	shape := strings.Join(sides, "x")
	switch len(open) {
	case 0:
		shape += " torus"
	case len(t.dims):
		shape += " mesh"
	default:
		shape += " torus (open in " + open + ")"
	}
	return fmt.Sprintf("%s, %s routing", shape, t.routing)
}

// UniformBandwidth returns the bandwidth of every link.
func (t *Torus) UniformBandwidth() sim.Rate { return t.bandwidth }

// Nodes returns the number of nodes.
func (t *Torus) Nodes() int { return t.nodes }

// Routers returns the number of routers, one for each node.
func (t *Torus) Routers() int { return t.nodes }

// RouterOf returns the router of a node, which has the same number.
func (t *Torus) RouterOf(node int) int { return node }

// Dims returns the sides.
func (t *Torus) Dims() []int {
	sides := make([]int, len(t.dims))
	for d, dim := range t.dims {
		sides[d] = dim.side
	}
	return sides
}

func (d *dimension) coordinate(node int) int { return d.perStride.of(node) - d.perRing.of(node)*d.side }

// Coordinates appends the coordinates of a node to buffer.
func (t *Torus) Coordinates(buffer []int, node int) []int {
	for _, dim := range t.dims {
		buffer = append(buffer, dim.coordinate(node))
	}
	return buffer
}

// The directions of a link.
const (
	up   = 0
	down = 1
)

// Links bounds the link numbers.
func (t *Torus) Links() int { return t.nodes * len(t.dims) * 2 }

func (t *Torus) linkID(node, dim, direction int) flow.Link {
	return flow.Link((node*len(t.dims)+dim)*2 + direction)
}

// Link describes a link. The numbers that would lead off an open edge are unused.
func (t *Torus) Link(id flow.Link) (machine.Link, bool) {
	node, d, direction := int(id)/2/len(t.dims), int(id)/2%len(t.dims), int(id)%2
	dim := t.dims[d]
	here := dim.coordinate(node)
	there := here + 1 - 2*direction
	if dim.side == 1 || !dim.wraps && (there < 0 || there == dim.side) {
		return machine.Link{}, false
	}
	there = (there + dim.side) % dim.side
	return machine.Link{
		From: node, To: node + (there-here)*dim.stride,
		Cables: 1, Bandwidth: t.bandwidth, Class: machine.DimensionLetters[d : d+1],
	}, true
}
