package workloads_test

import (
	"context"
	"fmt"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// census has the ranks count themselves.
type census struct{}

func (census) Check(*settings.Table, *platform.Platform) {}

func (census) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	world := p.NewWorld()
	err := world.Run(ctx, func(c *mpi.Comm) {
		if count := mpi.Allreduce(c, 1, mpi.Sum[int]()); count != c.Size() {
			c.Abort(workloads.WrongAnswer("it counted %d ranks", count))
		}
	})
	return workloads.NewResult(world.Elapsed(), "every rank counted them all"), err
}

// A workload runs on any platform. To name it in scenarios, pass a [workloads.Kind] that makes it to hpcsim.Main.
func Example() {
	cube, _ := platform.Parse("machine = {kind = 'torus', dims = [2, 2, 2], hop_latency = '1 us'}")
	result, err := census{}.Run(context.Background(), cube)
	fmt.Println(result.Seconds(), result.Check, err)
	// Output: 3e-06 every rank counted them all <nil>
}
