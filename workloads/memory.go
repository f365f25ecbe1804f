package workloads

import (
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads/internal/cost"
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

// bareRank is a coroutine with the smallest stack, its state in the library, and a message, measured on amd64.
const bareRank = 3550

// MemoryOfJob estimates the memory of a job's ranks, if each needs some bytes more than the least.
// A rank that calls more than one level deep needs 2 KiB more for its stack.
func MemoryOfJob(p *platform.Platform, perRank sim.Bytes) sim.Bytes {
	return sim.Bytes(p.Job.Ranks()) * (bareRank + perRank)
}

// MemoryOfFlows estimates the memory of some long flows that are under way at once, under the platform's network model.
// Reach is their length, as a share of that between two nodes picked at random.
func MemoryOfFlows(p *platform.Platform, flows, reach float64) sim.Bytes {
	const usualSize = sim.MiB
	return cost.Transfers{Count: flows, Size: usualSize, Reach: reach}.Memory(p)
}
