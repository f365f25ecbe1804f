package mpi

import (
	"math/bits"
	"slices"

	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/sim"
)

// A hardwareTree is the network's own collective, as on the Blue Gene/Q. The
// ranks of a node combine through memory, the routers combine on the way up a
// tree that spans a rectangular block, and the result flows back down.
type hardwareTree struct {
	exists       bool
	depth        int // hops
	memoryLevels int
	busyUntil    sim.Time // the data of collectives in flight together passes one after the other
}

func (g *communicator) hardwareTree() *hardwareTree {
	if g.hardware == nil {
		tree := spanningTree(g.world.config, g.world.network.Topology(), g.size, g.nodeOf)
		g.hardware = &tree
	}
	return g.hardware
}

func spanningTree(config Config, topology machine.Topology, ranks int, nodeOf func(int) int) hardwareTree {
	grid, ok := topology.(machine.Grid)
	if !config.HardwareCollectives || !ok {
		return hardwareTree{}
	}
	nodes := make([]int, ranks)
	for index := range nodes {
		nodes[index] = nodeOf(index)
	}
	slices.Sort(nodes)
	nodes = slices.Compact(nodes)
	depth, rectangular := grid.BlockDiameter(nodes)
	return hardwareTree{exists: rectangular, depth: depth, memoryLevels: bits.Len(uint((ranks - 1) / len(nodes)))}
}

// OffersHardware reports whether the world of a job can run hardware collectives.
//
// Deprecated: only hpcsim's own checks of a scenario need it. A rank asks [Comm.TreeAlgorithm].
func (c *Config) OffersHardware(topology machine.Topology, job *machine.Job) bool {
	return spanningTree(*c, topology, job.Ranks(), job.NodeOf).exists
}

// enterHardware holds the runner until all have entered and the result is back.
func (c *call) enterHardware(u *runner) {
	w := c.group.world
	if c.waiting == nil {
		c.waiting = make([]*runner, 0, c.group.size)
	}
	c.waiting = append(c.waiting, u)
	if w.config.Processor != nil && c.algorithm == Hardware {
		u.spend(record.Latency, 0) // a rank that is interrupted enters late
	}
	recorder := w.engine.Recorder()
	if now := u.now(); now >= c.lastReady {
		c.lastReady = now
		if recorder != nil {
			u.act()
			c.lastPath = recorder.For(int64(now), record.Latency)
		}
	}
	if len(c.waiting) < c.group.size {
		return
	}
	streamed, end := c.lastReady, c.lastReady
	if tree, spec := c.group.hardware, w.network.Spec(); c.group.size > 1 && c.algorithm == Hardware {
		w.network.RequireConnected(c.group.size, c.group.nodeOf)
		streamed = max(c.lastReady, tree.busyUntil).Add(w.config.CollectiveBandwidth.TimeFor(c.size))
		tree.busyUntil = streamed
		oneWay := spec.MemoryLatency.Times(tree.memoryLevels).Add(spec.HopLatency.Add(w.config.CombineLatency).Times(tree.depth))
		end = streamed.Add(w.config.SendOverhead).Add(oneWay.Times(2)).Add(w.config.ReceiveOverhead)
	}
	if recorder != nil {
		recorder.Follow(recorder.Limited(c.lastPath, int64(streamed), record.Bandwidth, "collective hardware"))
	}
	w.engine.At(end, sim.EventFunc(func() {
		defer u.rank.process.Catch()
		c.leaveHardware()
	}))
}

func (c *call) leaveHardware() {
	c.payload.finishInHardware()
	for i, u := range c.waiting {
		if later, soon := i+12, i+6; later < len(c.waiting) {
			prefetch.Object(c.waiting[later])
			prefetch.Line(&c.waiting[soon].rank.joining)
		}
		u.finish()
	}
}

// TreeAlgorithm returns Hardware where the communicator has it, and otherwise
// Binomial. Either needs at most two messages a rank, where the automatic choice may need log P.
func (c *Comm) TreeAlgorithm() Algorithm {
	if c.group.hardwareTree().exists {
		return Hardware
	}
	return Binomial
}
