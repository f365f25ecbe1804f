package machine

import (
	"fmt"

	"hpcsim/sim"
	"hpcsim/sim/flow"
)

const maxInterfaces = 16

// An Interface is one of a node's ways into the network. The zero Interface is whichever has its turn.
type Interface struct{ ordinal uint8 }

// FirstInterface returns the first of a node's interfaces.
func FirstInterface() Interface { return Interface{1} }

// After returns the interface that comes so many steps after i on its node, going round.
func (i Interface) After(steps uint8, spec *Spec) Interface {
	if i.ordinal == 0 {
		return i
	}
	return Interface{uint8((int(i.ordinal)-1+int(steps))%spec.Interfaces + 1)}
}

// Interfaces deals the ranks of each node, in rising order, to its interfaces. It returns nil if a node has only one.
func (j *Job) Interfaces(spec *Spec) []Interface {
	if spec.Interfaces <= 1 {
		return nil
	}
	byRank, last := make([]Interface, len(j.nodeOf)), make([]uint8, j.nodes[len(j.nodes)-1]+1)
	for rank, node := range j.nodeOf {
		last[node] = last[node]%uint8(spec.Interfaces) + 1
		byRank[rank] = Interface{last[node]}
	}
	return byRank
}

// addInterfaces adds a resource for each interface. The format of their names takes the node.
func (n *Network) addInterfaces(class, format string, capacity sim.Rate) flow.Link {
	resources := Alike(class, format, n.fabric.Ports.Count, capacity)
	if perNode := n.fabric.Ports.Count / n.nodes; perNode > 1 {
		resources.Name = func(port int) string { return fmt.Sprintf(format+" (interface %d)", port/perNode, port%perNode) }
	}
	return n.AddResources(resources)
}

func (n *Network) intakeOf(node int) flow.Link {
	if n.intakes == 0 {
		capacity := n.spec.InjectionBandwidth.Min(n.spec.DuplexBandwidth/2) * sim.Rate(n.fabric.Ports.Count/n.nodes)
		n.intakes = n.AddResources(Alike("blocked queues", "blocked queues before node %d", n.nodes, capacity))
	}
	return n.intakes + flow.Link(node)
}
