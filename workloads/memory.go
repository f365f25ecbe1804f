package workloads

import (
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

// An Estimator is a Workload that says how much of the computer's memory a run will take. It is
// asked after Check. Without it, each rank is taken to need 4 KiB beyond [MemoryOfJob]'s least.
type Estimator interface {
	Memory(p *platform.Platform) sim.Bytes
}

// What the simulator's own objects take, measured on amd64.
const (
	// bareRank is a coroutine with the smallest stack, its state in the library, and a message.
	bareRank = 3500
	// busyLink is a link that the solver has used, and hop is a flow on one link.
	busyLink = 200
	bareFlow = 400
	hop      = 150
)

// MemoryOfJob estimates the memory of a job's ranks, if each needs some bytes more than the least.
func MemoryOfJob(p *platform.Platform, perRank sim.Bytes) sim.Bytes {
	return sim.Bytes(p.Job.Ranks()) * (bareRank + perRank)
}

// MemoryOfFlows estimates the memory of some flows that are under way at once, each over about that many hops.
func MemoryOfFlows(p *platform.Platform, flows, hops float64) sim.Bytes {
	const most = 1e18
	return sim.Bytes(min(flows*(bareFlow+hop*hops)+busyLink*min(flows*hops, float64(p.Topology.Links())), most))
}
