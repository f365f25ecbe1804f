package machine

import (
	"fmt"

	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A Network times the transfers of one run.
type Network struct {
	door[privateNetwork]
	engine   *sim.Engine
	topology Topology
	spec     Spec
	nodes    int
	*hardware
	fabric    *transport.Fabric
	ports     *portMap // nil unless the topology is multihomed, and the fabric's nodes are its interfaces
	transport transport.Transport
	messenger transport.Messenger // nil if a short message is a transfer like any other
	warmer    transport.Warmer    // nil unless the machine is too large for the cache

	memory  flow.Link
	rails   flow.Link // or transport.NoLink
	intakes flow.Link // 0 until one is used
	tiers   []flow.Link
	// request is the transfer that is being handed to the transport. It lies here so that it is not allocated.
	request transport.Transfer
	beside  []flow.Use
	omitted []string
	cables  cableTimer // nil unless the topology is one
}

// hardware is what networks that are beside each other have in common.
type hardware struct {
	model       transport.Model
	resources   []resourceBlock
	restartable bool // something will go down during the run
	partitioned bool // there are several networks
	shared      bool // several jobs run
	bystanders  []*bystander
	changes     int // of a capacity, so far
}

// NewNetwork returns an idle network. Tolerance is that of [flow.New], for the [FlowModel]; the seed is for routing.
func NewNetwork(engine *sim.Engine, topology Topology, spec Spec, tolerance float64, seed int64) *Network {
	return newNetwork(engine, &hardware{model: newModel(engine, &spec, tolerance)}, topology, spec, seed)
}

// Beside returns another network on the same clock, such as a second partition. Transfers of both
// can cross the resources of either.
func (n *Network) Beside(topology Topology, seed int64) *Network {
	n.partitioned = true
	return newNetwork(n.engine, n.hardware, topology, n.spec, seed)
}

// Share notes that several jobs use the network, or those beside it.
//
// Deprecated: exported only for package platform, which places jobs side by side.
func (n *Network) Share() { n.shared = true }

// Shared reports whether other jobs run on the network, or on one beside it.
func (n *Network) Shared() bool { return n.shared }

func newNetwork(engine *sim.Engine, h *hardware, topology Topology, spec Spec, seed int64) *Network {
	f, ports := newFabric(engine, h.model, topology, &spec, seed)
	n := &Network{engine: engine, topology: topology, spec: spec, nodes: topology.Nodes(), hardware: h, fabric: f, ports: ports}
	n.cables, _ = topology.(cableTimer)
	link := func(i int) Link {
		link, _ := topology.Link(flow.Link(i))
		return link
	}
	// The topology's links come first, so that in the first network both number them alike.
	f.Base = n.AddResources(Resources{
		Class: "network link", Count: topology.Links(),
		Capacity: func(i int) sim.Rate { return link(i).Bandwidth },
		Name: func(i int) string {
			return fmt.Sprintf("link %s→%s (%s)", RouterName(topology, link(i).From), RouterName(topology, link(i).To), link(i).Class)
		},
	})
	f.Injection = n.addInterfaces("injection", "injection at node %d", spec.InjectionBandwidth)
	f.Ejection = n.addInterfaces("ejection", "ejection at node %d", spec.InjectionBandwidth)
	f.Duplex = n.addInterfaces("interface", "interface of node %d", spec.DuplexBandwidth)
	n.memory = n.AddResources(Alike("node memory", "memory of node %d", topology.Nodes(), spec.MemoryBandwidth))
	n.addTiers()
	n.addRails(link)
	n.transport = h.model.Connect(f)
	n.messenger, _ = n.transport.(transport.Messenger)
	const cachedNodes = 256
	if n.nodes > cachedNodes && ports == nil {
		n.warmer, _ = n.transport.(transport.Warmer)
	}
	return n
}

// WarmWay prefetches for a transfer that is about to start, first at depth 0 and a little later at depth 1. It changes nothing.
func (of privateNetwork) WarmWay(from, to, depth int) {
	n := of.Owner
	if n.warmer != nil && from != to {
		n.warmer.WarmWay(from, to, depth)
	}
}

// Engine returns the engine that the network runs on.
func (n *Network) Engine() *sim.Engine { return n.engine }

// Topology returns the topology of the network.
func (n *Network) Topology() Topology { return n.topology }

// Spec returns the constants of the network. The caller must not change them.
func (n *Network) Spec() *Spec { return &n.spec }

// Latency returns the time for a signal without data to pass between two nodes, by their first interfaces.
func (n *Network) Latency(from, to int) sim.Time {
	return privateNetwork{n}.LatencyVia(from, to, Interface{}, Interface{})
}

// A cableTimer is a topology whose cables have latencies of their own.
type cableTimer interface{ CableLatency(from, to int) sim.Time }

func (n *Network) latencyBeyondHops(from, to int) sim.Time {
	if n.cables == nil {
		return n.spec.InterfaceLatency
	}
	return n.spec.InterfaceLatency.Add(n.cables.CableLatency(from, to))
}

// RequireConnected fails the run unless some nodes can all reach each other.
//
// Deprecated: exported only for the hardware collectives of package mpi.
func (n *Network) RequireConnected(count int, node func(i int) int) {
	n.fabric.RequireConnected(count, func(i int) int { return n.firstPort(node(i)) })
}
