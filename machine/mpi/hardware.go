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
	return hardwareTree{rectangular, depth, bits.Len(uint((ranks - 1) / len(nodes)))}
}

// OffersHardware reports whether the world of a job can run hardware collectives.
func (c *Config) OffersHardware(topology machine.Topology, job *machine.Job) bool {
	return spanningTree(*c, topology, job.Ranks(), job.NodeOf).exists
}

func (c *call) enterHardware(u *runner) {
	w := c.group.world
	if c.parked == nil {
		c.parked = make([]*runner, 0, c.group.size)
	}
	c.parked = append(c.parked, u)
	if w.config.Processor != nil && c.algorithm == Hardware {
		(*rank)(u).spend(record.Latency, 0) // a rank that is interrupted enters late
	}
	recorder := w.engine.Recorder()
	if now := u.process.Now(); now >= c.lastReady {
		c.lastReady = now
		if recorder != nil {
			u.process.Thread().Act()
			c.lastPath = recorder.For(int64(now), record.Latency)
		}
	}
	if len(c.parked) < c.group.size {
		return
	}
	end := c.lastReady
	if tree, spec := c.group.hardware, w.network.Spec(); c.group.size > 1 && c.algorithm == Hardware {
		w.network.RequireConnected(c.group.size, c.group.nodeOf)
		oneWay := spec.MemoryLatency.Times(tree.memoryLevels).Add(spec.HopLatency.Add(w.config.CombineLatency).Times(tree.depth))
		end = end.Add(w.config.SendOverhead).Add(oneWay.Times(2)).Add(w.config.CollectiveBandwidth.TimeFor(c.size)).Add(w.config.ReceiveOverhead)
	}
	if recorder != nil {
		recorder.Follow(recorder.Limited(c.lastPath, int64(min(c.lastReady.Add(w.config.CollectiveBandwidth.TimeFor(c.size)), end)), record.Bandwidth, "collective hardware"))
	}
	w.engine.At(end, sim.EventFunc(func() {
		defer u.process.Catch()
		c.payload.finishInHardware()
		for i, waiting := range c.parked {
			if soon := i + 8; soon < len(c.parked) {
				prefetch.Object(c.parked[soon])
				prefetch.Line(&c.parked[soon].joining)
			}
			waiting.finish()
		}
	}))
}

// TreeAlgorithm returns Hardware where the communicator has it, and otherwise
// Binomial. Either needs at most two messages a rank, where the automatic choice may need log P.
func (c *Comm) TreeAlgorithm() Algorithm {
	if c.group.hardwareTree().exists {
		return Hardware
	}
	return Binomial
}
