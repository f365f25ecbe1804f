package mpi_test

import (
	"context"
	"fmt"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

// The caller owns the loop: a second job arrives while the first is half way through a message, and they share a link.
func ExampleWorld_Start() {
	p, _ := platform.Parse("machine = {kind = 'torus', dims = [3], link_bandwidth = '1 GB/s'}")
	first := p.NewWorld()
	second := mpi.NewWorld(p.MPI, first.Network(), p.Job, first.Storage(), p.Seed)
	send := func(c *mpi.Comm) {
		if c.Rank() == 0 {
			mpi.Send(c, 1, 0, make([]byte, 2000))
		} else if c.Rank() == 1 {
			mpi.Recv[[]byte](c, 0, 0)
		}
	}
	ctx, engine := context.Background(), first.Network().Engine()
	fmt.Println(first.Start(send), engine.RunUntil(ctx, sim.Microsecond), second.Start(send), engine.Run(ctx), first.Finish(), second.Finish())
	fmt.Println(first.Elapsed(), second.Elapsed())
	// Output:
	// <nil> <nil> <nil> <nil> <nil> <nil>
	// 3 µs 4 µs
}
