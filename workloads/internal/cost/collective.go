package cost

import (
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

// Collectives estimates the packet-hops of collectives over all the ranks of a job.
type Collectives struct {
	platform *platform.Platform
	// routers is the mean number between ranks that are 1, 2, 4 … apart, and atRandom between any two.
	routers     []float64
	atRandom    float64
	hasHardware bool
}

// CollectivesOn samples the distances in a job.
func CollectivesOn(p *platform.Platform) *Collectives {
	c, ranks := &Collectives{platform: p, atRandom: RoutersAtRandom(p), hasHardware: p.MPI.OffersHardware(p.Topology, p.Job)}, p.Job.Ranks()
	for apart := 1; apart < ranks; apart *= 2 {
		c.routers = append(c.routers, Mean(ranks, func(rank int) float64 { return Message(p, rank, (rank^apart)%ranks, 0) }))
	}
	return c
}

// PacketHops estimates those of one call. Size is for each rank, or for each pair in an alltoall.
func (c *Collectives) PacketHops(op mpi.Collective, algorithm mpi.Algorithm, size sim.Bytes) float64 {
	p := c.platform
	ranks, bytes := float64(p.Job.Ranks()), float64(size)
	if op == mpi.OpBarrier {
		bytes = 0
	}
	if algorithm == mpi.Auto {
		algorithm = c.likelyAlgorithm(op, sim.Bytes(bytes))
	}
	passes := 1.0
	if op == mpi.OpAllreduce {
		passes = 2
	}
	switch {
	case algorithm == mpi.Hardware || len(c.routers) == 0:
		return 0
	case algorithm == mpi.NodeAware:
		return c.PacketHops(op, flatAlgorithm(op, size, len(p.Job.Nodes())), size) / float64(p.Job.RanksPerNode())
	case algorithm == mpi.Ring:
		if op != mpi.OpAllgather {
			bytes /= ranks
		}
		toNext := Mean(p.Job.Ranks(), func(rank int) float64 { return Message(p, rank, (rank+1)%p.Job.Ranks(), 0) })
		return passes * ranks * (ranks - 1) * packetsOf(&p.Spec, bytes) * toNext
	case op == mpi.OpAlltoall && algorithm != mpi.Bruck:
		return ranks * (ranks - 1) * packetsOf(&p.Spec, bytes) * c.atRandom
	case algorithm == mpi.Linear:
		return passes * ranks * packetsOf(&p.Spec, bytes) * c.atRandom
	}
	total, apart := 0.0, 1.0
	for _, routers := range c.routers {
		senders, each := ranks, bytes
		switch {
		case op == mpi.OpAlltoall:
			each *= ranks / 2
		case op == mpi.OpAllgather || op == mpi.OpGather || op == mpi.OpScatter:
			each *= min(apart, ranks-apart)
		case algorithm == mpi.Rabenseifner:
			senders, each = passes*ranks, bytes/(2*apart)
		case algorithm == mpi.ScatterAllgather:
			each *= min(apart, ranks-apart) / ranks
		}
		if algorithm == mpi.Binomial {
			senders = passes * max(1, ranks/(2*apart))
		}
		total, apart = total+senders*packetsOf(&p.Spec, each)*routers, 2*apart
	}
	return total
}

func (c *Collectives) likelyAlgorithm(op mpi.Collective, size sim.Bytes) mpi.Algorithm {
	p, mergesOnTheWay := c.platform, slices.Contains(op.Algorithms(), mpi.NodeAware)
	switch {
	case mergesOnTheWay && c.hasHardware:
		return mpi.Hardware
	case mergesOnTheWay && size < p.MPI.NodeAwareBelow && p.Job.RanksPerNode() > 1:
		return mpi.NodeAware
	case op == mpi.OpAlltoall && p.MPI.DirectAlltoall:
		return mpi.Pairwise
	}
	return flatAlgorithm(op, size, p.Job.Ranks())
}

// flatAlgorithm is near enough to the library's own choice to count packets by.
func flatAlgorithm(op mpi.Collective, size sim.Bytes, ranks int) mpi.Algorithm {
	const shortAlltoall, longReduction, longBcast, ringBlock = 256, 2 * sim.KiB, 12 * sim.KiB, 64 * sim.KiB
	switch {
	case op == mpi.OpAlltoall && size <= shortAlltoall:
		return mpi.Bruck
	case op == mpi.OpAlltoall:
		return mpi.Pairwise
	case op == mpi.OpAllgather && size >= ringBlock, (op == mpi.OpAllreduce || op == mpi.OpBcast) && size/sim.Bytes(ranks) >= ringBlock:
		return mpi.Ring
	case (op == mpi.OpAllreduce || op == mpi.OpReduce) && size > longReduction && size >= 4*sim.Bytes(ranks):
		return mpi.Rabenseifner
	case op == mpi.OpBcast && size >= longBcast:
		return mpi.ScatterAllgather
	case op == mpi.OpBcast || op == mpi.OpReduce || op == mpi.OpGather || op == mpi.OpScatter:
		return mpi.Binomial
	}
	return mpi.RecursiveDoubling
}
