package gpu

import (
	"fmt"
	"slices"

	"hpcsim/machine"
	"hpcsim/sim"
)

// A Job is the GPUs of a job's ranks during one run. The ranks of a node take its GPUs in rising order.
type Job struct {
	inside
	engine   *sim.Engine
	devices  []unit
	slowdown Slowdown
	// rings are those of each set of a node's GPUs that a communicator has used.
	rings map[string]*nodeRings

	transfers int64
	batched   bool
	// missedSwitch is true once a call has run that the real switch would have reduced.
	missedSwitch bool
}

// A unit is one GPU.
type unit struct {
	seat
	// computesUntil is when its kernels will have run, and sendsUntil when it can begin another send to another node.
	computesUntil, sendsUntil sim.Time
}

// A Slowdown returns how long some work takes that a rank begins now.
type Slowdown func(rank int, now, work sim.Time) sim.Time

// NewJob gives each rank a GPU, and adds the links in their nodes to the network. It panics if a node has too few. Slowdown may be nil.
func NewJob(c *Config, network *machine.Network, ranks *machine.Job, slowdown Slowdown) *Job {
	return &Job{inside: newInside(&c.node, network, ranks.Nodes()), engine: network.Engine(), devices: c.seat(ranks), slowdown: slowdown, rings: map[string]*nodeRings{}}
}

func (c *node) seat(ranks *machine.Job) []unit {
	devices, taken := make([]unit, ranks.Ranks()), make([]int32, len(ranks.Nodes()))
	for rank := range devices {
		node := ranks.NodeOf(rank)
		index, _ := slices.BinarySearch(ranks.Nodes(), node)
		devices[rank].seat = seat{int32(node), int32(index), taken[index]}
		if taken[index]++; int(taken[index]) > c.perNode {
			panic(fmt.Sprintf("node %d has more ranks than its %d GPUs", node, c.perNode))
		}
	}
	return devices
}

// Transfers returns how many have been simulated.
func (j *Job) Transfers() int64 { return j.transfers }

// Check says how the answers of the calls so far were verified.
func (j *Job) Check() string {
	if j.batched {
		return "a sample of chunks, taken through the whole schedule, gives the serial answer"
	}
	return "a token in every chunk gives the serial answer"
}

// Notes say what the run has approximated or left out.
func (j *Job) Notes() (notes []string) {
	if j.batched {
		notes = append(notes, "the GPUs' chunks moved in batches, which changes a time by a few percent at most; model.gpu_transfers = 0 moves each alone")
	}
	if j.missedSwitch {
		notes = append(notes, "the real switch can reduce (NVLS), which is left out: NCCL's large allreduces within a node are up to 1.3 times as fast as this")
	}
	return notes
}
