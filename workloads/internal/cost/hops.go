package cost

import (
	"math"

	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

// Packets returns how many carry a transfer.
func Packets(spec *machine.Spec, size sim.Bytes) float64 { return packetsOf(spec, float64(size)) }

func packetsOf(spec *machine.Spec, bytes float64) float64 {
	if spec.PacketSize == 0 {
		return 1
	}
	return max(1, math.Ceil(bytes/float64(spec.PacketSize)))
}

// Routers returns how many a packet crosses between two nodes, on the shortest route.
func Routers(p *platform.Platform, from, to int) float64 {
	if from == to {
		return 0
	}
	return float64(p.Topology.Hops(from, to) + 1)
}

// Message returns the packet-hops of one between two ranks.
func Message(p *platform.Platform, from, to int, size sim.Bytes) float64 {
	return Packets(&p.Spec, size) * Routers(p, p.Job.NodeOf(from), p.Job.NodeOf(to))
}

// Mean estimates that of a function of the numbers below a count, from a sample that is the same every time.
func Mean(count int, of func(i int) float64) float64 {
	const mostSamples = 256
	samples, random, sum := min(count, mostSamples), sim.NewStream(0, "estimate", 0), 0.0
	for i := range samples {
		if count > samples {
			i = random.IntN(count)
		}
		sum += of(i)
	}
	return sum / float64(max(samples, 1))
}

// RoutersAtRandom estimates how many a packet crosses between two ranks picked at random.
func RoutersAtRandom(p *platform.Platform) float64 {
	ranks, random := p.Job.Ranks(), sim.NewStream(0, "estimate", 1)
	return Mean(ranks, func(rank int) float64 {
		return Message(p, rank, (rank+1+random.IntN(max(ranks-1, 1)))%ranks, 0)
	})
}
