package machine

import (
	"slices"

	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A CPU is the processors of a node, as a roofline: work takes as long as its operations or as its bytes do, whichever
// is longer. In the zero CPU it takes no time. Each field is a key of [machine.cpu].
type CPU struct {
	Cores                    int
	CoreFlops                float64
	CoreBandwidth, Bandwidth sim.Rate
}

func readCPU(keys *settings.Table) CPU {
	return CPU{
		Cores:         settings.Int("cores", "of a node, which its ranks share if they ask for more; 0 for no limit").Default(0).AtLeast(0).AtMost(1 << 20).Read(keys),
		CoreFlops:     settings.Number("core_flops", "most floating-point operations of one core in a second; 0 for no limit").Default(0).AtLeast(0).AtMost(1e21).Read(keys),
		CoreBandwidth: settings.Rate("core_bandwidth", "most that one core can read and write in memory").Read(keys),
		Bandwidth:     settings.Rate("bandwidth", "what all the cores of a node can read and write in memory, as STREAM measures it").Read(keys),
	}
}

// A Work is what one rank computes.
type Work struct{ Flops, Bytes float64 }

// Seconds returns how long each rank of a node needs for its operations, and for its bytes. The ranks begin together,
// with some threads each. They share the memory equally, and one that has finished leaves its part to the others.
func (c CPU) Seconds(ranks []Work, threads int) (forFlops, forBytes []float64) {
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
		sizes[i] = work.Bytes
	}
	slices.Sort(sizes)
	for i, size := range sizes {
		below[i+1] = below[i] + size
	}
	for _, work := range ranks {
		smaller, _ := slices.BinarySearch(sizes, work.Bytes)
		moved := below[smaller] + work.Bytes*float64(len(ranks)-smaller) // by all ranks, until this one is done
		forFlops = append(forFlops, over(work.Flops, c.CoreFlops*cores))
		forBytes = append(forBytes, max(over(moved, float64(c.Bandwidth)), over(work.Bytes, float64(c.CoreBandwidth)*cores)))
	}
	return forFlops, forBytes
}
