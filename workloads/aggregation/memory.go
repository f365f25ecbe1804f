package aggregation

import (
	"hpcsim/machine/platform"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/cost"
)

// Memory leaves out the stacks that the ranks do without.
func (w *workload) Memory(p *platform.Platform) sim.Bytes {
	return w.memoryWithStacks(p) - sim.Bytes((cost.Stack+deeperStack)*(float64(p.Job.Ranks())-w.stacks(p)))
}

const deeperStack = 2048

// stacks estimates how many ranks have one at a time.
func (w *workload) stacks(p *platform.Platform) (count float64) {
	if w.method != tapioca || w.direction == storage.Reading || w.options.NoPipelining || w.options.SplitElections {
		return float64(p.Job.Ranks())
	}
	const shallower = 0.7 // the share of a whole rank's that a strategy needs
	_, bids := w.options.Strategy.(bidder)
	for _, file := range w.layout.files {
		ranks, cut := float64(len(file.ranks)), w.blocksOf(file)
		if count += min(ranks, float64(cut.partitions)); !bids && cut.partitions > 0 {
			count += shallower * min(ranks, w.memberships(file, cut)/float64(cut.partitions))
		}
	}
	return min(count, float64(p.Job.Ranks()))
}

// memberships estimates those of all the ranks of a file, from the chunks of its first.
func (w *workload) memberships(file fileLayout, cut cutting) float64 {
	ranks := float64(len(file.ranks))
	extents := ranks * float64(len(coalesce(w.layout.chunks(file.ranks[0]))))
	return min(extents+float64(cut.blocks), ranks*float64(cut.partitions))
}

// memoryWithStacks counts each rank with its chunks and pieces, and the transfers of one round or call.
func (w *workload) memoryWithStacks(p *platform.Platform) sim.Bytes {
	const library, perChunk, perBlock, nearby = 600, 50, 100, 0.25
	const perDeclaration, perMembership, perFetch, perPut = 1200, 300, 200, 250
	var chunks, blocks, flows, planned float64
	for _, file := range w.layout.files {
		cut, inFile := w.blocksOf(file), float64(max(file.chunks, file.calls*len(file.ranks)))
		chunks, blocks = chunks+inFile, blocks+float64(cut.blocks)
		if w.method == tapioca {
			inRound := (inFile + float64(cut.blocks)) / float64(max(cut.rounds, 1))
			if planned += perDeclaration*float64(len(file.ranks)) + perMembership*w.memberships(file, cut); w.direction == storage.Reading {
				planned += perFetch * inFile
			} else {
				planned += perPut * inRound
			}
			flows += inRound
		} else {
			flows += float64(len(file.ranks))
		}
		if w.method == mpiIO {
			planned += w.memoryOfACall(file, inFile, float64(cut.blocks))
		}
	}
	if w.method == independent {
		blocks = 0
	}
	return workloads.MemoryOfJob(p, deeperStack+library) + sim.Bytes(perChunk*chunks+perBlock*blocks+planned) + workloads.MemoryOfFlows(p, flows, nearby)
}

// memoryOfACall is what a collective call needs for the extents beyond each rank's first. Where stripes are dealt,
// nothing holds a rank back, so its messages for all windows may wait at once.
func (w *workload) memoryOfACall(file fileLayout, chunks, windows float64) float64 {
	const perExtent, perMessage = 60, 300
	calls, ranks := float64(max(file.calls, 1)), float64(len(file.ranks))
	extents := max(chunks/calls-ranks, 0)
	if !w.driver.dealsStripes() {
		return perExtent * extents
	}
	return perExtent*extents + perMessage*min(extents, ranks*windows/calls)
}
