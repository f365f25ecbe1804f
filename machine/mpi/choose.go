package mpi

import (
	"fmt"
	"slices"
	"strings"

	"hpcsim/machine/internal/library"
	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
)

// A need is what the automatic choice goes by.
type need struct {
	size       sim.Bytes // a rank's value, or a pair's in an alltoall
	uneven     bool      // a v form
	inHardware bool      // the operator, if any, is one that the network has
	ordered    bool      // the operator is not commutative
	elements   int       // into which a value can be cut
}

// decide fixes the algorithm of a call, unless a rank already has.
func (c *Comm) decide(joined *call, n need) {
	if joined.algorithm == "" {
		c.choose(joined, n)
	}
}

func (c *Comm) choose(joined *call, n need) {
	w, collective := c.self.world, joined.signature.collective
	// The others, such as the allgather of a split, are the simulator's own housekeeping.
	isUsers := strings.Contains(joined.signature.name, string(collective))
	if c.preferred != "" {
		c.checkPreferred(joined, n)
	}
	if c.preferred == Hardware || c.preferred == "" && collective.carriesOneValue() && n.inHardware && c.group.hardwareTree().exists {
		joined.algorithm, joined.inHardware = Hardware, true
	} else {
		chooser := w.config.chooser()
		if !isUsers {
			chooser.Library = library.Textbook()
		}
		choice := chooser.Choose(n.of(collective, c.Size(), c.group.nodeLayout), schedule.Algorithm(c.preferred))
		joined.algorithm, joined.plan = Algorithm(choice.Algorithm), choice.Plan
		if density := choice.Density; density != nil && w.config.DenseByNode {
			joined.dense = &denseCall{Density: density, call: joined, blockSize: n.size}
			if n.uneven {
				joined.dense.blockSize = sizeUnknown
			}
		}
		if n.uneven {
			joined.empty = emptyBlocksOf(collective, choice.Method)
		}
		if spared := choice.Spared; spared != nil {
			w.network.Omit(fmt.Sprintf("%v would run %s by %s, with more messages than model.max_call_messages; it ran by %s instead, so its time is not that library's",
				w.config.Library, collective, spared.Algorithm, choice.Algorithm))
		}
	}
	joined.size, joined.loss = n.size, joined.blockingLoss(w)
	if isUsers {
		w.algorithms[collective] = joined.algorithm
	}
	for _, early := range joined.waiting {
		w.engine.After(0, early)
	}
	joined.waiting = nil
}

func (c *Comm) checkPreferred(joined *call, n need) {
	collective, algorithm := joined.signature.collective, c.preferred
	offered := slices.Contains(schedule.Algorithms(schedule.Collective(collective)), schedule.Algorithm(algorithm))
	switch {
	case !offered && (algorithm != Hardware || !collective.carriesOneValue()):
		c.self.abort("%s has no algorithm %q; it has %v", collective, algorithm, collective.Algorithms())
	case algorithm == Hardware && !c.group.hardwareTree().exists:
		c.self.abort("there are no hardware collectives on %v: the machine must have them, and the ranks must fill a rectangular block of nodes", c.group)
	case algorithm == Hardware && !n.inHardware:
		c.self.abort("the hardware cannot run the operator %s", joined.signature.op)
	case n.ordered && !schedule.Algorithm(algorithm).KeepsOrder():
		c.self.abort("the %s algorithm cannot keep the order of the ranks, which the operator %s needs", algorithm, joined.signature.op)
	}
}

func (n need) of(collective Collective, ranks int, layout func() *schedule.NodeLayout) library.Call {
	return library.Call{
		Call:   schedule.Call{Collective: schedule.Collective(collective), Ranks: ranks, Size: int64(n.size), Elements: n.elements, Ordered: n.ordered},
		Uneven: n.uneven, BuiltIn: n.inHardware, Layout: layout,
	}
}

func (c *Config) chooser() library.Chooser {
	return library.Chooser{Library: c.Library.orTextbook(), NodeAwareBelow: int64(c.NodeAwareBelow), DirectAlltoall: c.DirectAlltoall, MaxMessages: c.MaxCallMessages, ByNode: c.DenseByNode}
}
