package storage_test

import (
	"context"
	"fmt"
	"log"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// Four ranks each write a gigabyte through one I/O link. The bytes are size-only, so they take no
// memory, and their labels still prove that each reached its place.
func Example() {
	p, err := platform.Parse(`
		[machine]
		kind = "torus"
		dims = [4]
		storage = {bridges = [0], bandwidth = "2 GB/s"}`)
	if err != nil {
		log.Fatal(err)
	}
	world := p.NewWorld()
	err = world.Run(context.Background(), func(c *mpi.Comm) {
		offset := sim.Bytes(c.Rank()) * sim.GB
		mpi.OpenFile(c, "out").WriteAt(offset, storage.SizeOnly(sim.GB, offset))
	})
	if err != nil {
		log.Fatal(err)
	}
	bound, _ := world.Storage().Bound(storage.Writing)
	fmt.Println(world.Elapsed(), "through", bound)
	content := world.Storage().Open("out").Content.Read(0, 4*sim.GB)
	fmt.Println("every byte in its place:", content.Equal(storage.SizeOnly(4*sim.GB, 0)))
	// Output:
	// 2 s through one I/O link of 2 GB/s
	// every byte in its place: true
}
