package skeleton

import (
	"slices"

	"hpcsim/machine"
)

// An amount is what one rank computes.
type amount struct{ flops, bytes float64 }

// roofline returns how long each rank of a node needs for its operations, and for its bytes. The ranks begin together,
// with some threads each. They share the memory equally, and one that has finished leaves its part to the others.
func roofline(c machine.CPU, ranks []amount, threads int) (forFlops, forBytes []float64) {
	cores := float64(threads)
	if c.Cores > 0 {
		cores = min(cores, float64(c.Cores)/float64(len(ranks)))
	}
	over := func(amount, rate float64) float64 {
		if rate == 0 {
			return 0
		}
		return amount / rate
	}
	sizes, below := make([]float64, len(ranks)), make([]float64, len(ranks)+1)
	for i, work := range ranks {
		sizes[i] = work.bytes
	}
	slices.Sort(sizes)
	for i, size := range sizes {
		below[i+1] = below[i] + size
	}
	for _, work := range ranks {
		smaller, _ := slices.BinarySearch(sizes, work.bytes)
		moved := below[smaller] + work.bytes*float64(len(ranks)-smaller) // by all ranks, until this one is done
		forFlops = append(forFlops, over(work.flops, c.CoreFlops*cores))
		forBytes = append(forBytes, max(over(moved, float64(c.Bandwidth)), over(work.bytes, float64(c.CoreBandwidth)*cores)))
	}
	return forFlops, forBytes
}
