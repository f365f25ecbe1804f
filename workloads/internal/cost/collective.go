package cost

import (
	"math/bits"
	"slices"

	"hpcsim/internal/base/private"
	"hpcsim/internal/mpilibraries"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

type forecast = mpilibraries.Forecast[mpi.Collective, mpi.Algorithm]

// Collectives estimates the packet-hops of collectives over all the ranks of a job.
type Collectives struct {
	platform *platform.Platform
	// routers is the mean number between ranks that are 1, 2, 4 … apart, and atRandom between any two.
	routers     []float64
	atRandom    float64
	hasHardware bool
	forecast    func(mpi.Collective, mpi.Algorithm, sim.Bytes) forecast
}

// CollectivesOn samples the distances in a job.
func CollectivesOn(p *platform.Platform) *Collectives {
	c, ranks := &Collectives{platform: p, forecast: private.Of(&p.MPI).Forecaster(p.Job), atRandom: RoutersAtRandom(p), hasHardware: p.MPI.OffersHardware(p.Topology, p.Job)}, p.Job.Ranks()
	for apart := 1; apart < ranks; apart *= 2 {
		c.routers = append(c.routers, Mean(ranks, func(rank int) float64 { return Message(p, rank, (rank^apart)%ranks, 0) }))
	}
	return c
}

// PacketHops estimates those of one call. Size is for each rank, or for each pair in an alltoall or a reduce-scatter.
func (c *Collectives) PacketHops(op mpi.Collective, algorithm mpi.Algorithm, size sim.Bytes) float64 {
	if op == mpi.OpBarrier {
		size = 0
	}
	if len(c.routers) == 0 || algorithm == mpi.Hardware || algorithm == mpi.Auto && c.hasHardware && slices.Contains(op.Algorithms(), mpi.Hardware) {
		return 0
	}
	return c.hopsOf(c.forecast(op, algorithm, size))
}

func (c *Collectives) hopsOf(f forecast) (total float64) {
	p, op := c.platform, f.Collective
	ranks, bytes := float64(f.Ranks), float64(f.Size)
	// The leaders of nodes lie further apart than the ranks of the job do.
	spacing := p.Job.Ranks() / f.Ranks
	routers := c.routers[min(bits.Len(uint(spacing))-1, len(c.routers)):]
	toNext := func() float64 {
		return Mean(f.Ranks, func(i int) float64 { return Message(p, i*spacing, (i+1)%f.Ranks*spacing, 0) })
	}
	passes := 1.0
	if op == mpi.OpAllreduce || op == mpi.OpReduceScatter && f.Algorithm == mpi.Binomial {
		passes = 2
	}
	// carrying returns the packets of all the messages, if they share some bytes evenly.
	carrying := func(bytes float64) float64 { return f.Messages * packetsOf(&p.Spec, bytes/max(f.Messages, 1)) }
	if f.Ranks == 1 {
		return 0
	}
	switch f.Algorithm {
	case mpi.NodeAware, mpi.ReduceBcast:
		for _, stage := range f.Stages {
			total += c.hopsOf(stage)
		}
		return total
	case mpi.Ring, mpi.SegmentedRing, mpi.NeighborExchange, mpi.Pipeline, mpi.Chain:
		if op == mpi.OpAllgather || op == mpi.OpReduceScatter {
			bytes *= ranks
		}
		if op != mpi.OpAlltoall {
			return carrying(passes*(ranks-1)*bytes) * toNext()
		}
		fallthrough
	case mpi.Pairwise, mpi.Scattered, mpi.Linear:
		return f.Messages * packetsOf(&p.Spec, bytes) * c.atRandom
	case mpi.Binary, mpi.SplitBinary:
		return carrying((ranks-1)*bytes) * c.atRandom
	}
	apart := 1.0
	for _, distance := range routers {
		senders, each := ranks, bytes
		switch {
		case op == mpi.OpAlltoall:
			each *= ranks / 2
		case op == mpi.OpReduceScatter && f.Algorithm == mpi.Binomial:
			each *= (ranks + apart) / 2
		case op == mpi.OpAllgather || op == mpi.OpGather || op == mpi.OpScatter || op == mpi.OpReduceScatter:
			each *= min(apart, ranks-apart)
		case f.Algorithm == mpi.Rabenseifner:
			senders, each = passes*ranks, bytes/(2*apart)
		case f.Algorithm == mpi.ScatterAllgather:
			each *= min(apart, ranks-apart) / ranks
		}
		if f.Algorithm == mpi.Binomial || f.Algorithm == mpi.KNomial {
			senders = passes * max(1, ranks/(2*apart))
			if f.Variant == "interleaved" {
				senders = min(apart, ranks-apart)
			}
			if op == mpi.OpBcast || op == mpi.OpReduce {
				segments := f.Messages / (ranks - 1)
				senders, each = senders*segments, each/segments
			}
		}
		total, apart = total+senders*packetsOf(&p.Spec, each)*distance, 2*apart
	}
	return total
}

// MessagesOf returns how many messages of a call are simulated one by one, and how many of those could move by node.
func MessagesOf(p *platform.Platform, f forecast) (all, dense float64) {
	switch {
	case !f.Dense:
		return f.Messages, 0
	case p.MPI.DenseByNode:
		return 0, 0
	}
	return f.Messages, f.Messages
}
