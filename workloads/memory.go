package workloads

import (
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

// An Estimator is a Workload that says how much of the computer's memory a run will take. It is
// asked after Check. Without it, each rank is taken to need about 8 kB.
type Estimator interface {
	Memory(p *platform.Platform) sim.Bytes
}

// MemoryOf estimates the memory of a workload that has been checked.
func MemoryOf(w Workload, p *platform.Platform) sim.Bytes {
	if estimator, ok := w.(Estimator); ok {
		return estimator.Memory(p)
	}
	const usualRank = 4 * sim.KiB
	return MemoryOfJob(p, usualRank)
}

// What the simulator's own objects take, measured on amd64.
const (
	// bareRank is a coroutine with the smallest stack, its state in the library, and a message.
	bareRank = 3550
	// busyLink is a link that the solver has used, and hop is a flow on one link.
	busyLink = 200
	bareFlow = 300
	hop      = 100
)

// MemoryOfJob estimates the memory of a job's ranks, if each needs some bytes more than the least.
// A rank that calls more than one level deep needs 2 KiB more for its stack.
func MemoryOfJob(p *platform.Platform, perRank sim.Bytes) sim.Bytes {
	return sim.Bytes(p.Job.Ranks()) * (bareRank + perRank)
}

// A hopEstimator is a topology whose exact mean of hops is costly to find.
type hopEstimator interface {
	RoughMeanHops() float64
}

func meanHops(t machine.Topology) float64 {
	if estimator, ok := t.(hopEstimator); ok {
		return estimator.RoughMeanHops()
	}
	return t.Summary().MeanHops
}

// MemoryOfFlows estimates the memory of some flows that are under way at once.
// Reach is their length, as a share of that between two nodes picked at random.
func MemoryOfFlows(p *platform.Platform, flows, reach float64) sim.Bytes {
	// A few flows take little at any length, and the mean of a large dragonfly takes longer to find than they do to run.
	const most, few, usualHops = 1e18, 1000, 4.0
	hops := usualHops
	if flows > few {
		hops = max(1, reach*meanHops(p.Topology))
	}
	if spreader, ok := p.Topology.(machine.Spreader); ok && spreader.Spreading() != (machine.Spreading{}) {
		hops *= 3
	}
	if p.Spec.InjectionBandwidth != sim.Unlimited {
		hops += 2
	}
	return sim.Bytes(min(flows*(bareFlow+hop*hops)+busyLink*min(flows*hops, float64(p.Topology.Links()+2*p.Topology.Nodes())), most))
}
