//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"hpcsim/sim"
)

// Every torus has these links, and one rank on each node.
const (
	linkBandwidth = 2e9
	hopLatency    = 40e-9
)

// A shape is the sides of a torus. Nodes have hpcsim's numbers, with the last side varying fastest.
type shape []int

func (s shape) nodes() int {
	nodes := 1
	for _, side := range s {
		nodes *= side
	}
	return nodes
}

func (s shape) join(separator string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(s)), "[]"), " ", separator)
}

func (s shape) coordinates(node int) []int {
	at := make([]int, len(s))
	for d, side := range slices.Backward(s) {
		at[d], node = node%side, node/side
	}
	return at
}

// inSimGrid renumbers a node so that the first side varies fastest.
func (s shape) inSimGrid(node int) (number int) {
	for d, at := range slices.Backward(s.coordinates(node)) {
		number = number*s[d] + at
	}
	return number
}

// route returns the hops between two nodes, and whether both simulators take the same way.
// Half way round a ring both go up, except that SimGrid goes down to coordinate 0.
func (s shape) route(from, to int) (hops int, same bool) {
	a, b := s.coordinates(from), s.coordinates(to)
	same = from != to
	for d, side := range s {
		upwards := (b[d] - a[d] + side) % side
		hops += min(upwards, side-upwards)
		same = same && (side == 2 || 2*upwards != side || b[d] != 0)
	}
	return hops, same
}

func (s shape) agreesOn(from, to int) bool {
	_, same := s.route(from, to)
	return same
}

type flow struct{ from, to, bytes int }

// A pattern returns pairs on whose routes both simulators agree.
type pattern func(s shape, random *rand.Rand) []flow

// flows gives each pair a size from 4 KiB to 4 MiB: an octave is drawn, and then a size within it.
func (p pattern) flows(s shape) []flow {
	random := sim.NewStream(1, "bench", 0)
	flows := p(s, random)
	for i := range flows {
		low := 4096 << random.IntN(10)
		flows[i].bytes = low + random.IntN(low)
	}
	return flows
}

func permutation(s shape, random *rand.Rand) (flows []flow) {
	to := random.Perm(s.nodes())
	for from := range to {
		for !s.agreesOn(from, to[from]) {
			if other := random.IntN(len(to)); s.agreesOn(other, to[from]) {
				to[from], to[other] = to[other], to[from]
			}
		}
	}
	for from := range to {
		flows = append(flows, flow{from: from, to: to[from]})
	}
	return flows
}

func incast(s shape, _ *rand.Rand) (flows []flow) {
	last := s.nodes() - 1
	for from := range last {
		flows = append(flows, flow{from: from, to: last})
	}
	return flows
}

func sixteenEach(s shape, random *rand.Rand) (flows []flow) {
	const each = 16
	for len(flows) < each*s.nodes() {
		if from, to := len(flows)/each, random.IntN(s.nodes()); s.agreesOn(from, to) {
			flows = append(flows, flow{from: from, to: to})
		}
	}
	return flows
}
