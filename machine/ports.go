package machine

import (
	"fmt"

	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
)

// A Multihomed topology may attach the interfaces of a node to different routers. Its own
// RouterOf, Route and Hops are then those of the first interfaces, and its Summary is over all.
type Multihomed interface {
	// Ports returns the same routers and links with a node for each interface, or nil if a node's
	// interfaces share a router. With k interfaces, number i of node n is n × k + i, from 0.
	Ports() Topology
}

// Ports returns the [Multihomed.Ports] of a topology and how many a node has. Without any, it returns the topology and 1.
func Ports(t Topology) (ports Topology, perNode int) {
	if multihomed, ok := t.(Multihomed); ok {
		if ports = multihomed.Ports(); ports != nil {
			return ports, ports.Nodes() / t.Nodes()
		}
	}
	return t, 1
}

// namedInterfaces counts from 0. An end that names none has that of the other.
func namedInterfaces(sender, receiver Interface) (out, in int, named bool) {
	from, to := int(sender.ordinal), int(receiver.ordinal)
	switch {
	case from == 0 && to == 0:
		return 0, 0, false
	case from == 0:
		from = to
	case to == 0:
		to = from
	}
	return from - 1, to - 1, true
}

// A portMap shows the models a multihomed machine as one in which every interface is a node. So they route each by itself, and need not know.
type portMap struct {
	perNode int
	// sent and received count, by port, the transfers that named no interface.
	sent, received []uint32
}

// newFabric returns the fabric of a topology without its resources, and a map that is nil unless the topology is multihomed.
func newFabric(engine *sim.Engine, model transport.Model, topology Topology, spec *Spec, seed int64) (*transport.Fabric, *portMap) {
	f := &transport.Fabric{Engine: engine, Model: model, Constants: spec.constants()}
	ports, perNode := Ports(topology)
	if perNode > maxInterfaces || perNode > 1 && perNode != spec.Interfaces {
		engine.Fail(fmt.Errorf("the %v is wired for %d interfaces a node, and the Spec has %d; they must agree, and the limit is %d", topology, perNode, spec.Interfaces, maxInterfaces))
		ports, perNode = topology, 1
	}
	if f.Routes = routesOf(engine, ports, seed); perNode == 1 {
		f.Ports = transport.NewPorts(topology.Nodes(), spec.Interfaces)
		return f, nil
	}
	f.Ports = transport.NewPorts(ports.Nodes(), 1)
	f.Name = func(port int) string { return fmt.Sprintf("node %d (interface %d)", port/perNode, port%perNode) }
	return f, &portMap{perNode, make([]uint32, ports.Nodes()), make([]uint32, ports.Nodes())}
}

// ends returns the ports of a transfer. Call it once for each, since it may take a turn.
func (m *portMap) ends(t *Transfer) (from, to transport.End) {
	out, in, named := namedInterfaces(t.FromInterface, t.ToInterface)
	if isLocal := t.From == t.To && !t.FromRouter && !t.ToRouter; !named && !isLocal {
		out = m.takeTurn(t)
	}
	if !named || t.From == t.To {
		in = out
	}
	return transport.End{Node: t.From*m.perNode + out, AtRouter: t.FromRouter}, transport.End{Node: t.To*m.perNode + in, AtRouter: t.ToRouter}
}

// takeTurn picks one interface for both ends, so that the transfer keeps to a rail: that which has had the
// fewest turns at the two together. An end at a router takes no turn from the node's own traffic.
func (m *portMap) takeTurn(t *Transfer) (best int) {
	if t.FromRouter && t.ToRouter {
		return (t.From + t.To) % m.perNode
	}
	var unused [maxInterfaces]uint32
	sent, received := m.sent[t.From*m.perNode:], m.received[t.To*m.perNode:]
	if t.FromRouter {
		sent = unused[:]
	} else if t.ToRouter {
		received = unused[:]
	}
	for i := 1; i < m.perNode; i++ {
		if sent[i]+received[i] < sent[best]+received[best] {
			best = i
		}
	}
	sent[best]++
	received[best]++
	return best
}

// firstPort returns what the fabric calls a node, or its first interface.
func (n *Network) firstPort(node int) int {
	if n.ports == nil {
		return node
	}
	return node * n.ports.perNode
}

// HopsVia returns the length of the fixed route between two interfaces, or of the way round if a link of it is down now.
// If there is no way, the run fails.
func (of privateNetwork) HopsVia(from, to int, out, in Interface) int {
	n, i, j := of.Owner, 0, 0
	if n.ports != nil && from != to {
		i, j, _ = namedInterfaces(out, in)
	}
	return n.fabric.Length(n.firstPort(from)+i, n.firstPort(to)+j)
}

// LatencyVia is [Network.Latency] between two interfaces.
func (of privateNetwork) LatencyVia(from, to int, out, in Interface) sim.Time {
	n := of.Owner
	if from == to {
		return n.spec.MemoryLatency
	}
	return n.spec.HopLatency.Times(of.HopsVia(from, to, out, in)).Add(n.latencyBeyondHops(from, to))
}
