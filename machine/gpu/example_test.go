package gpu_test

import (
	"context"
	"fmt"

	"hpcsim/machine/gpu"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

// An allreduce on one stream hides behind a kernel on another.
func Example() {
	p, err := platform.Parse(`
		machine = {kind = "torus", dims = [1], gpu = {count = 2, flops = 1e12, link_bandwidth = "100 GB/s"}}
		job.ranks_per_node = 2`)
	if err != nil {
		panic(err)
	}
	world := p.NewWorld()
	gpus := p.NewGPUs(world)
	both := gpus.NewComm([]int{0, 1})
	err = world.Run(context.Background(), func(c *mpi.Comm) {
		computing, reducing := gpus.NewStream(c.Rank()), gpus.NewStream(c.Rank())
		kernel := computing.Launch(gpu.Kernel{Flops: 30e9})
		reducing.Call(both, gpu.Call{Op: gpu.Allreduce, Size: sim.GB}).Wait(c.Process())
		kernel.Wait(c.Process())
	})
	fmt.Println(world.Elapsed(), err)
	// Output: 30 ms <nil>
}
