package mpi

import (
	"encoding/binary"

	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
)

// A denseCall is the part of a call that runs by node: all the messages from one node to another move as one transfer.
type denseCall struct {
	*schedule.Density
	*call
	blockSize sim.Bytes // or sizeUnknown in an alltoallv
	runners   []*runner // by rank
	arrived   int
}

// A densePayload gives every rank its result without messages. An alltoall's gets its blocks as they arrive instead.
type densePayload interface{ finishByNode(c *call) }

// A pairPayload has a value for each pair of ranks.
type pairPayload interface {
	// between counts the blocks that some ranks have for some others, without the empty ones.
	between(from, to []int32) (messages int, bytes sim.Bytes)
	deliver(from, to []int32)
}

// enter holds a runner until its node has done the dense phases, which begin once all ranks have reached them.
func (d *denseCall) enter(u *runner) {
	w := d.group.world
	if d.runners == nil {
		d.runners = make([]*runner, d.group.size)
	}
	d.runners[u.index] = u
	d.noteEntry(u)
	if d.arrived++; d.arrived == d.group.size {
		if recorder := w.engine.Recorder(); recorder != nil {
			recorder.Follow(d.lastPath)
		}
		w.engine.At(max(d.lastReady, w.engine.Now()), sim.EventFunc(d.joinCohort))
	}
}

// A cohort is like calls on the same nodes, such as those of the columns of a grid. They share their transfers.
type cohort struct {
	world *World
	calls []*denseCall
	nodes []int // of the machine
	ranks []int // on each of those
	total int
	begun bool
	costs [2]messageCost // the last that were worked out, between nodes and within one
}

type cohortKey struct {
	collective Collective
	algorithm  Algorithm
	ranks      int
	size       sim.Bytes
	nodes      string // with the ranks on each
}

func (d *denseCall) joinCohort() {
	defer d.runners[0].rank.process.Catch()
	w, layout := d.group.world, d.group.nodeLayout()
	if whole, ok := d.payload.(densePayload); ok {
		whole.finishByNode(d.call)
	}
	nodes, names := make([]int, layout.Nodes()), []byte(nil)
	for i := range nodes {
		nodes[i] = d.group.nodeOf(int(layout.RanksOn(i)[0]))
		names = binary.AppendUvarint(binary.AppendUvarint(names, uint64(nodes[i])), uint64(len(layout.RanksOn(i))))
	}
	key := cohortKey{d.signature.collective, d.algorithm, d.group.size, d.blockSize, string(names)}
	k := w.cohorts[key]
	if k == nil {
		k = &cohort{world: w, nodes: nodes, ranks: make([]int, len(nodes))}
	}
	k.calls, k.total = append(k.calls, d), k.total+d.group.size
	for i := range nodes {
		k.ranks[i] += len(layout.RanksOn(i))
	}
	begin := func() {
		if !k.begun {
			delete(w.cohorts, key)
			k.begin()
		}
	}
	if k.total >= min(len(w.ranks), len(nodes)*w.job.RanksPerNode()) {
		begin()
	} else if len(k.calls) == 1 {
		if w.cohorts == nil {
			w.cohorts = map[cohortKey]*cohort{}
		}
		w.cohorts[key] = k
		w.engine.After(k.patience(), sim.EventFunc(begin))
	}
}

// patience is how long the first call waits for others: a small share of its ranks' overheads, and so a smaller one of its time.
func (k *cohort) patience() sim.Time {
	const share = 32
	d := k.calls[0]
	return k.costOf(max(d.blockSize, 0), len(k.nodes) == 1, schedule.PassBlocks).busy.Times(d.group.size) / share
}

func (k *cohort) begin() {
	w, d := k.world, k.calls[0]
	k.begun = true
	w.network.Omit("dense collectives ran by node, which is an approximation: each began when its last rank had entered, and moved the messages between two nodes as one transfer")
	if w.config.Processor != nil {
		w.network.Omit("a collective that runs by node feels the faults and the noise of only one rank of each node, so it may be too fast")
	}
	if d.Window > 0 {
		newNodeExchange(k).begin()
	} else {
		k.runLap(d.Laps)
	}
}

// release lets the ranks of one node go on.
func (k *cohort) release(node int) {
	for _, d := range k.calls {
		for _, rank := range d.group.nodeLayout().RanksOn(node) {
			d.runners[rank].finish()
		}
	}
}

func (s *shares[T]) finishByNode(c *call)    { s.giveAll(c.group.size) }
func (b *broadcast[T]) finishByNode(c *call) { b.giveAll(c.group.size) }

func (b *namedBlocks) giveAll(ranks int) {
	for rank := range ranks {
		b.Give(rank, b.All())
	}
}

func (r *reduction[T]) finishByNode(c *call) {
	if r.finishInHardware(); c.signature.collective == OpAllreduce {
		r.parts = nil
	}
}

func (e *exchange[T]) between(from, to []int32) (messages int, bytes sim.Bytes) {
	for _, sender := range from {
		for _, receiver := range to {
			if size := sizeOf(e.outgoing[sender][receiver]); size > 0 && sender != receiver {
				messages, bytes = messages+1, bytes+size
			}
		}
	}
	return messages, bytes
}

func (e *exchange[T]) deliver(from, to []int32) {
	for _, receiver := range to {
		for _, sender := range from {
			e.incoming[receiver][sender] = e.outgoing[sender][receiver]
		}
	}
}
