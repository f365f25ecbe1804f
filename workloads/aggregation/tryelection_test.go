package aggregation_test

import (
	"context"
	"fmt"

	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads/aggregation"
)

type lightest struct{}

func (lightest) Name() string                      { return "lightest" }
func (lightest) Elect(e *aggregation.Election) int { return e.Lowest(float64(e.Volume)) }

func ExampleTryElection() {
	mira, _ := platform.Parse("machine.preset = 'mira'\njob.nodes = 4")
	fmt.Println(aggregation.TryElection(context.Background(), mira, lightest{}, []sim.Bytes{300, 0, 100, 200}))
	fmt.Println(aggregation.TryElection(context.Background(), mira, lightest{}, []sim.Bytes{300}))
	// Output:
	// 2 <nil>
	// 0 an election needs a volume for each of the 4 ranks, not all 0, and there are 1 with 300 B in all
}
