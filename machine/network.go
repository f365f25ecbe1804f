package machine

import (
	"fmt"

	"hpcsim/internal/base/pool"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A Network times the transfers of one run.
type Network struct {
	engine   *sim.Engine
	topology Topology
	uniform  Uniform // nil if the topology is not
	spec     Spec
	nodes    int
	*solver
	base    flow.Link // the solver's number for the topology's first link
	detours *detours  // nil while no link is down

	injection, ejection, duplex, memory flow.Link
	tiers                               []flow.Link
	ports                               ports
	queues                              []packetQueue // by port
	sparePackets                        pool.Pool[packet]

	splitter     *splitter // nil if every transfer takes its fixed route
	spareTracked pool.Pool[tracked]
	nextCap      flow.Link
	capsLeft     int

	route []flow.Link
	uses  []flow.Use
}

// A solver is what networks that are beside each other have in common.
type solver struct {
	flows       *flow.Network
	resources   []resourceBlock
	restartable bool // something will go down during the run
	shared      bool // several jobs run
}

// NewNetwork returns an idle network. Tolerance is that of [flow.New]; the seed is for routing.
func NewNetwork(engine *sim.Engine, topology Topology, spec Spec, tolerance float64, seed int64) *Network {
	return newNetwork(engine, &solver{flows: flow.New(engine, tolerance)}, topology, spec, seed)
}

// Beside returns another network on the same clock, such as a second partition. Transfers of both
// can cross the resources of either.
func (n *Network) Beside(topology Topology, seed int64) *Network {
	return newNetwork(n.engine, n.solver, topology, n.spec, seed)
}

// Share notes that several jobs use the network, or those beside it.
func (n *Network) Share() { n.shared = true }

// Shared reports whether other jobs run on the network, or on one beside it.
func (n *Network) Shared() bool { return n.shared }

func newNetwork(engine *sim.Engine, s *solver, topology Topology, spec Spec, seed int64) *Network {
	n := &Network{engine: engine, topology: topology, spec: spec, nodes: topology.Nodes(), solver: s, ports: newPorts(topology.Nodes(), spec.Interfaces)}
	n.uniform, _ = topology.(Uniform)
	link := func(i int) Link {
		link, _ := topology.Link(flow.Link(i))
		return link
	}
	// The topology's links come first, so that in the first network both number them alike.
	n.base = n.AddResources(Resources{
		Class: "network link", Count: topology.Links(),
		Capacity: func(i int) sim.Rate { return link(i).Bandwidth },
		Name: func(i int) string {
			return fmt.Sprintf("link %s→%s (%s)", RouterName(topology, link(i).From), RouterName(topology, link(i).To), link(i).Class)
		},
	})
	n.injection = n.addInterfaces("injection", "injection at node %d", spec.InjectionBandwidth)
	n.ejection = n.addInterfaces("ejection", "ejection at node %d", spec.InjectionBandwidth)
	n.duplex = n.addInterfaces("interface", "interface of node %d", spec.DuplexBandwidth)
	n.memory = n.AddResources(Alike("node memory", "memory of node %d", topology.Nodes(), spec.MemoryBandwidth))
	n.addTiers()
	n.splitter = newSplitter(n, seed)
	return n
}

// Engine returns the engine that the network runs on.
func (n *Network) Engine() *sim.Engine { return n.engine }

// Topology returns the topology of the network.
func (n *Network) Topology() Topology { return n.topology }

// Spec returns the constants of the network. The caller must not change them.
func (n *Network) Spec() *Spec { return &n.spec }

// Latency returns the time for a signal without data to pass between two nodes.
func (n *Network) Latency(from, to int) sim.Time {
	if from == to {
		return n.spec.MemoryLatency
	} else if n.detours != nil {
		return n.spec.HopLatency.Times(len(n.routeOf(from, to))).Add(n.spec.InterfaceLatency)
	}
	return n.spec.HopLatency.Times(n.topology.Hops(from, to)).Add(n.spec.InterfaceLatency)
}

// A Transfer is bytes on their way between two nodes.
type Transfer struct {
	From, To int
	Size     sim.Bytes
	// Delay is added to the latency of the route.
	Delay sim.Time
	// Source and Destination are where the bytes lie on the two nodes.
	Source, Destination Buffer
	// FromInterface and ToInterface are where they leave the one node and enter the other.
	FromInterface, ToInterface Interface
	// Through lists resources that the bytes cross besides the route.
	Through []flow.Use
	// FromRouter and ToRouter say that the bytes enter or leave at that node's
	// router, as storage traffic does, and not through the node itself.
	FromRouter, ToRouter bool
	// Restart, if not nil, moves what is left when something that the transfer crosses goes down. It
	// takes over firing done.
	Restart func(left sim.Bytes)
}

// Start waits out the latency of a transfer, moves it as a flow with its fair
// share of all that it crosses, and then fires done. A node that the machine lacks,
// or a negative size, fails the run.
func (n *Network) Start(t Transfer, done sim.Event) {
	if !n.isPossible(&t) {
		n.refuse(&t)
		return
	}
	if n.restartable {
		done = &restartable{Transfer: t, network: n, done: done}
	}
	if n.engine.Recorder() != nil {
		done = n.observe(&t, done)
	}
	n.uses = append(n.uses[:0], t.Through...)
	n.uses = n.useBuffer(n.useBuffer(n.uses, t.Source, t.From, false), t.Destination, t.To, true)
	if t.From == t.To && !t.FromRouter && !t.ToRouter {
		n.uses = append(n.uses, flow.Use{Link: n.memory + flow.Link(t.From), Share: copyShare(t.Source, t.Destination)})
		n.startFlow(n.delay(&t).Add(n.spec.MemoryLatency), t.Size, done)
		return
	}
	out, in := n.useInterfaces(&t)
	if n.splitter != nil && n.topology.RouterOf(t.From) != n.topology.RouterOf(t.To) {
		n.splitter.start(n.track(&t, out, in, done))
		return
	}
	for _, link := range n.routeOf(t.From, t.To) {
		n.uses = append(n.uses, flow.Use{Link: n.base + link, Share: 1})
	}
	if n.spec.TransferBandwidth != sim.Unlimited && t.From != t.To {
		n.track(&t, out, in, done).launch(len(n.route))
		return
	}
	n.startFlow(n.delay(&t).Add(n.spec.HopLatency.Times(len(n.route))), t.Size, done)
}

func (n *Network) isPossible(t *Transfer) bool {
	return min(t.From, t.To) >= 0 && max(t.From, t.To) < n.nodes && t.Size >= 0
}

func (n *Network) refuse(t *Transfer) {
	n.engine.Fail(fmt.Errorf("at virtual time %v %d bytes cannot go from node %d to node %d: a size is 0 or more, and the machine has nodes 0 to %d",
		n.engine.Now(), t.Size, t.From, t.To, n.nodes-1))
}

// delay is the latency of a transfer beyond that of its route.
func (n *Network) delay(t *Transfer) sim.Time {
	delay := t.Delay.Add(n.bufferLatency(t.Source)).Add(n.bufferLatency(t.Destination))
	if t.From != t.To {
		return delay.Add(n.spec.InterfaceLatency)
	}
	return delay
}
