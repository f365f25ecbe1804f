package faults_test

import (
	"fmt"
	"log"

	"hpcsim/machine/platform"
)

// With one link of a ring down, its two neighbours talk the long way round.
func Example() {
	ring, err := platform.Parse(`
		machine = {kind = "torus", dims = [8], hop_latency = "1 us"}
		[[fault]]
		kind = "link"
		which = ["0-1"]`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ring.Faults.Describe()[0])
	fmt.Println("from 0 to 1 in", ring.NewNetwork().Latency(0, 1))
	// Output:
	// down from 0 s: link 0-1
	// from 0 to 1 in 7 µs
}
