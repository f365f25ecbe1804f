package machine

import (
	"fmt"

	"hpcsim/sim"
	"hpcsim/sim/flow"
)

const maxInterfaces = 16

// An Interface is one of a node's ways into the network. The zero Interface is whichever has its turn.
type Interface struct{ ordinal uint8 }

// Interfaces deals the ranks of each node, in rising order, to its interfaces. It returns nil if a node has only one.
func (j *Job) Interfaces(spec *Spec) []Interface {
	if spec.Interfaces <= 1 {
		return nil
	}
	byRank, next := make([]Interface, len(j.nodeOf)), make(turns, j.nodes[len(j.nodes)-1]+1)
	for rank, node := range j.nodeOf {
		byRank[rank] = next.take(int(node), spec.Interfaces)
	}
	return byRank
}

// turns holds the interface that each node used last.
type turns []Interface

func (t turns) take(node, interfaces int) Interface {
	t[node].ordinal = t[node].ordinal%uint8(interfaces) + 1
	return t[node]
}

// ports numbers the interfaces of all nodes. With one a node, that is the node's number.
type ports struct {
	perNode, count     int
	sending, receiving turns
}

func newPorts(nodes, interfaces int) ports {
	if interfaces <= 1 {
		return ports{perNode: 1, count: nodes}
	}
	return ports{interfaces, nodes * interfaces, make(turns, nodes), make(turns, nodes)}
}

func (p *ports) out(node int, i Interface) int { return p.number(node, i, p.sending) }
func (p *ports) in(node int, i Interface) int  { return p.number(node, i, p.receiving) }

func (p *ports) number(node int, i Interface, next turns) int {
	if p.perNode == 1 {
		return node
	} else if i.ordinal == 0 {
		i = next.take(node, p.perNode)
	}
	return node*p.perNode + int(i.ordinal) - 1
}

// addInterfaces adds a resource for each interface. The format of their names takes the node.
func (n *Network) addInterfaces(class, format string, capacity sim.Rate) flow.Link {
	resources := Alike(class, format, n.ports.count, capacity)
	if perNode := n.ports.perNode; perNode > 1 {
		resources.Name = func(port int) string { return fmt.Sprintf(format+" (interface %d)", port/perNode, port%perNode) }
	}
	return n.AddResources(resources)
}

// useInterfaces adds the interfaces at both ends of a transfer to n.uses, and returns their ports.
func (n *Network) useInterfaces(t *Transfer) (out, in int) {
	use := func(first flow.Link, rate sim.Rate, port int, bypassed bool) {
		if rate != sim.Unlimited && !bypassed {
			// A short transfer holds the interface for a whole gap, as a packet does.
			share := max(1, n.spec.MessageGap.Seconds()*float64(rate)/float64(max(t.Size, 1)))
			n.uses = append(n.uses, flow.Use{Link: first + flow.Link(port), Share: share})
		}
	}
	// An end at a router takes no turn from the node's own traffic.
	out, in = t.From*n.ports.perNode, t.To*n.ports.perNode
	if !t.FromRouter {
		out = n.ports.out(t.From, t.FromInterface)
	}
	if !t.ToRouter {
		in = n.ports.in(t.To, t.ToInterface)
	}
	use(n.injection, n.spec.InjectionBandwidth, out, t.FromRouter)
	use(n.ejection, n.spec.InjectionBandwidth, in, t.ToRouter)
	use(n.duplex, n.spec.DuplexBandwidth, out, t.FromRouter)
	use(n.duplex, n.spec.DuplexBandwidth, in, t.ToRouter)
	return out, in
}
