package flow_test

import (
	"context"
	"fmt"
	"log"

	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// Two flows share a link of 1 GB/s. Once the short one has ended, the long one gets all of it.
func Example() {
	var engine sim.Engine
	network := flow.New(&engine, 0)
	link := network.AddLinks(1, func(int) sim.Rate { return 1e9 })
	for _, size := range []sim.Bytes{1 * sim.GB, 3 * sim.GB} {
		network.Start(0, size, []flow.Use{{Link: link, Share: 1}}, sim.EventFunc(func() {
			fmt.Println(size, "after", engine.Now())
		}))
	}
	if err := engine.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 1 GB after 2 s
	// 3 GB after 4 s
}
