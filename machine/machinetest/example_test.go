package machinetest_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"hpcsim/machine"
	"hpcsim/machine/machinetest"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A clique is a topology of one's own: this many nodes, with a cable of 1 GB/s between every two.
type clique int

func (c clique) String() string              { return fmt.Sprintf("clique of %d nodes", int(c)) }
func (c clique) Nodes() int                  { return int(c) }
func (c clique) Routers() int                { return int(c) }
func (c clique) RouterOf(node int) int       { return node }
func (c clique) Links() int                  { return int(c * c) }
func (c clique) Hops(from, to int) int       { return len(c.Route(nil, from, to)) }
func (c clique) InFirstHalf(router int) bool { return router < int(c)/2 }

func (c clique) Link(id flow.Link) (machine.Link, bool) {
	from, to := int(id)/int(c), int(id)%int(c)
	return machine.Link{From: from, To: to, Cables: 1, Bandwidth: 1e9, Class: "direct"}, from != to
}

func (c clique) Route(path []flow.Link, from, to int) []flow.Link {
	if from == to {
		return path
	}
	return append(path, flow.Link(from*int(c)+to))
}

func (c clique) Summary() machine.Summary {
	cut := int(c / 2 * (c - c/2))
	return machine.Summary{Diameter: 1, MeanHops: 1 - 1/float64(c), BisectionLinks: cut, BisectionBandwidth: 1e9 * sim.Rate(cut)}
}

// exampleT stands for the *testing.T that a test is given and an example is not.
type exampleT struct{ testing.TB }

func (exampleT) Helper()                           {}
func (exampleT) Name() string                      { return "Example" }
func (exampleT) Context() context.Context          { return context.Background() }
func (exampleT) Errorf(format string, args ...any) { log.Panicf(format, args...) }
func (exampleT) Fatalf(format string, args ...any) { log.Panicf(format, args...) }

func Example() {
	var t exampleT
	machinetest.Check(t, clique(6), 0)
	rate := machinetest.Throughput(t, clique(6), machine.Spec{}, [2]int{0, 1}, [2]int{0, 2})
	fmt.Println("two pairs reach", sim.Rate(rate))
	// Output: two pairs reach 2 GB/s
}
