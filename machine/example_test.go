package machine_test

import (
	"context"
	"fmt"
	"log"

	"hpcsim/machine"
	"hpcsim/machine/torus"
	"hpcsim/sim"
)

// A megabyte crosses three links of a ring: 3 × 10 µs + 1 MB / (1 GB/s).
func Example() {
	ring, err := torus.New(torus.Config{Dims: []int{8}, LinkBandwidth: 1e9})
	if err != nil {
		log.Fatal(err)
	}
	var engine sim.Engine
	const tolerance, seed = 0, 1
	network := machine.NewNetwork(&engine, ring, machine.Spec{HopLatency: 10 * sim.Microsecond}, tolerance, seed)
	network.Start(machine.Transfer{From: 0, To: 3, Size: sim.MB}, sim.EventFunc(func() {
		fmt.Println("arrived at", engine.Now())
	}))
	if err := engine.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output: arrived at 1.03 ms
}
