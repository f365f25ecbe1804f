package mpi

import (
	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
)

// decide fixes the algorithm of a call, unless a rank already has.
func (c *Comm) decide(joined *call, n need) {
	if joined.algorithm != "" {
		return
	}
	collective, algorithm := joined.signature.collective, c.preferred
	if algorithm == "" {
		algorithm = c.group.choose(collective, n)
	}
	plan, offered := schedule.NewPlan(schedule.Collective(collective), schedule.Algorithm(algorithm), c.Size(), n.ordered)
	if algorithm == Hardware || algorithm == NodeAware {
		offered = collective.carriesOneValue()
	}
	switch {
	case !offered:
		c.self.abort("%s has no algorithm %q; it has %v", collective, algorithm, collective.Algorithms())
	case algorithm == Hardware && !c.group.hardwareTree().exists:
		c.self.abort("there are no hardware collectives on %v: the machine must have them, and the ranks must fill a rectangular block of nodes", c.group)
	case algorithm == Hardware && !n.inHardware:
		c.self.abort("the hardware cannot run the operator %s", joined.signature.op)
	case (algorithm == Ring || algorithm == NodeAware) && n.ordered:
		c.self.abort("the %s algorithm cannot keep the order of the ranks, which the operator %s needs", algorithm, joined.signature.op)
	case algorithm == NodeAware:
		layout := c.group.nodeLayout()
		amongLeaders := c.self.world.config.chooseFlat(collective, n, layout.Nodes())
		plan = layout.Plan(schedule.Collective(collective), schedule.Algorithm(amongLeaders))
	}
	joined.algorithm, joined.inHardware, joined.plan, joined.size = algorithm, algorithm == Hardware, plan, n.size
	if joined.signature.name == string(collective) || joined.signature.name == string(collective)+"v" {
		c.self.world.algorithms[collective] = algorithm
	}
	for _, early := range joined.waiting {
		c.self.world.engine.After(0, early)
	}
	joined.waiting = nil
}

// A need is what the automatic choice goes by.
type need struct {
	size       sim.Bytes // a rank's value, or a pair's in an alltoall
	uneven     bool      // a v form, whose sizes no rank knows
	inHardware bool      // the operator, if any, is one that the network has
	ordered    bool      // the operator is not commutative
	elements   int       // into which a value can be cut
}

// The thresholds follow MPICH's, except that a ring needs a large block for
// each rank, since its messages grow with the square of their number.
const (
	longBcast     = 12 * sim.KiB
	longReduction = 2 * sim.KiB
	shortAlltoall = 256
	ringBlock     = 64 * sim.KiB
	fewRanks      = 8
)

func (g *communicator) choose(collective Collective, n need) Algorithm {
	if collective.carriesOneValue() && n.inHardware && g.hardwareTree().exists {
		return Hardware
	}
	if collective.carriesOneValue() && n.size < g.world.config.NodeAwareBelow && !n.ordered && g.nodeLayout().HasTwoLevels() {
		return NodeAware
	}
	return g.world.config.chooseFlat(collective, n, g.size)
}

// chooseFlat picks among the algorithms that treat all ranks alike.
func (c *Config) chooseFlat(collective Collective, n need, ranks int) Algorithm {
	corners := schedule.Corners(ranks)
	largeShares := ranks > 2 && n.size/sim.Bytes(ranks) >= ringBlock
	worthHalving := n.size > longReduction && n.elements >= corners && n.size >= 8*sim.Bytes(corners)
	switch collective {
	case OpBarrier:
		return Dissemination
	case OpBcast:
		if ranks >= fewRanks && largeShares {
			return Ring
		} else if ranks >= fewRanks && n.size >= longBcast {
			return ScatterAllgather
		}
	case OpReduce:
		if worthHalving {
			return Rabenseifner
		}
	case OpAllreduce:
		if worthHalving && largeShares && !n.ordered {
			return Ring
		} else if worthHalving {
			return Rabenseifner
		}
		return RecursiveDoubling
	case OpGather, OpScatter:
		if n.uneven {
			return Linear
		}
	case OpAllgather:
		if !n.uneven && n.size >= ringBlock {
			return Ring
		} else if corners == ranks {
			return RecursiveDoubling
		}
		return Bruck
	case OpAlltoall:
		if !n.uneven && n.size <= shortAlltoall && ranks >= fewRanks && !c.DirectAlltoall {
			return Bruck
		}
		return Pairwise
	case OpScan:
		return RecursiveDoubling
	}
	return Binomial
}
