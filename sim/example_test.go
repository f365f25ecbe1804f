package sim_test

import (
	"context"
	"fmt"

	"hpcsim/sim"
)

func Example() {
	var engine sim.Engine
	for id, period := range []sim.Time{3 * sim.Millisecond, 2 * sim.Millisecond} {
		engine.Spawn("clock", id, func(p *sim.Process) {
			for range 2 {
				p.Sleep(period)
				fmt.Println(p, "ticks at", p.Now())
			}
		})
	}
	if err := engine.Run(context.Background()); err != nil {
		fmt.Println(err)
	}
	// Output:
	// clock 1 ticks at 2 ms
	// clock 0 ticks at 3 ms
	// clock 1 ticks at 4 ms
	// clock 0 ticks at 6 ms
}
