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

// inNetwork is the state of a call that the hardware runs.
type inNetwork struct {
	size     sim.Bytes
	entrants []entrant // in the order in which they came
	idleState
}

// An entrant is a runner that waits for the hardware.
type entrant struct {
	runner *runner
	index  int32 // in the communicator
	idle   int32 // the barriers after this call through which it will be carried
}

// enterHardware holds the runner until all have entered and the result is back.
func (c *call) enterHardware(u *runner) {
	w := c.group.world
	c.makeRoom()
	c.entrants = append(c.entrants, entrant{u, u.index, c.takeRepeats(u)})
	if w.config.Processor != nil && c.algorithm == Hardware {
		u.spend(record.Latency, 0) // a rank that is interrupted enters late
	}
	c.noteEntry(u)
	c.runOnceFull()
}

func (c *call) makeRoom() {
	if c.entrants != nil {
		return
	}
	w, size := c.group.world, c.group.size
	if spare := w.spareEntrants[size]; len(spare) > 0 {
		c.entrants, w.spareEntrants[size] = spare[len(spare)-1], spare[:len(spare)-1]
	} else {
		c.entrants = make([]entrant, 0, size)
	}
}

func (c *call) runOnceFull() {
	if len(c.entrants) < c.group.size {
		return
	}
	w := c.group.world
	streamed, end := c.lastReady, c.lastReady
	if tree, spec := c.group.hardware, w.network.Spec(); c.group.size > 1 && c.algorithm == Hardware {
		w.network.RequireConnected(c.group.size, c.group.nodeOf)
		streamed = max(c.lastReady, tree.busyUntil).Add(w.config.CollectiveBandwidth.TimeFor(c.size))
		tree.busyUntil = streamed
		oneWay := spec.MemoryLatency.Times(tree.memoryLevels).Add(spec.HopLatency.Add(w.config.CombineLatency).Times(tree.depth))
		end = streamed.Add(w.config.SendOverhead).Add(oneWay.Times(2)).Add(w.config.ReceiveOverhead)
	}
	if recorder := w.engine.Recorder(); recorder != nil {
		recorder.Follow(recorder.Limited(c.lastPath, int64(streamed), record.Bandwidth, "collective hardware"))
	}
	w.engine.At(end, (*hardwareEnd)(c))
}

// A hardwareEnd is the event at which the result of a call is back.
type hardwareEnd call

func (h *hardwareEnd) Fire() {
	c := (*call)(h)
	defer c.entrants[len(c.entrants)-1].runner.rank.process.Catch()
	c.payload.finishInHardware()
	if s, ok := c.payload.(series); ok && s.goOn(c) {
		return
	}
	c.readers++
	for rest := c.entrants; len(rest) > 0; {
		if rest[0].idle > 0 {
			rest = c.carryOn(rest)
			continue
		}
		if later := 10; later < len(rest) && rest[later].idle == 0 {
			prefetch.Object(rest[later].runner)
		}
		rest[0].runner.call = c
		rest[0].runner.finish()
		rest = rest[1:]
	}
	c.doneReading()
}

// doneReading lets another call use the list of entrants, once nothing needs it.
func (c *call) doneReading() {
	if c.readers--; c.readers == 0 {
		w, size := c.group.world, c.group.size
		w.spareEntrants[size], c.entrants = append(w.spareEntrants[size], c.entrants[:0]), nil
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
