package machine

import (
	"fmt"

	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A Transfer is bytes on their way between two nodes.
type Transfer struct {
	From, To int
	Size     sim.Bytes
	// Delay is added to the latency of the route.
	Delay sim.Time
	// Source and Destination are where the bytes lie on the two nodes.
	Source, Destination Buffer
	// FromInterface and ToInterface are where they leave the one node and enter the other. On a [Multihomed]
	// topology they choose the route, and an end that names none takes the same as the other end.
	FromInterface, ToInterface Interface
	// Cached is the share of the bytes, within a node, that spare its memory. Below 0 it is extra traffic.
	Cached float64
	// Intake, unless it is 0, is how many times its size it takes of all that the node To can receive
	// while it sends as much. It stands for queues that block each other.
	Intake float64
	// Through lists resources that the bytes cross besides the route.
	Through []flow.Use
	// OnDevices says that the bytes lie on accelerators at both ends, and so spare the memory of the nodes.
	OnDevices bool
	// FromRouter and ToRouter say that the bytes enter or leave at that node's
	// router, as storage traffic does, and not through the node itself.
	FromRouter, ToRouter bool
	// Restart, if not nil, moves what is left when something that the transfer crosses goes down. It
	// takes over firing done.
	Restart func(left sim.Bytes)
}

// Start moves a transfer as the network's model says, and then fires done. A node that
// the machine lacks, or a negative size, fails the run.
func (n *Network) Start(t Transfer, done sim.Event) {
	if !n.isPossible(&t) {
		n.refuse(&t)
		return
	}
	n.start(&t, done)
}

func (n *Network) start(t *Transfer, done sim.Event) {
	request := n.requestFor(t, done)
	if n.restartable || n.engine.Recorder() != nil {
		request.Report = &transport.Report{Bottleneck: transport.NoLink}
		if n.restartable {
			request.Done = &restartable{Transfer: *t, network: n, report: request.Report, done: done}
		}
		if n.engine.Recorder() != nil {
			request.Done = n.observe(t, request)
		}
	}
	if n.bystanders != nil {
		request.Done = n.watched(t, request.Done)
	}
	n.beside = append(n.beside[:0], t.Through...)
	n.beside = n.useBuffer(n.useBuffer(n.beside, t.Source, t.From, false), t.Destination, t.To, true)
	if request.IsLocal() && !t.OnDevices {
		const leastShare = 1e-6 // the models need one above 0
		n.beside = append(n.beside, flow.Use{Link: n.memory + flow.Link(t.From), Share: copyShare(t.Source, t.Destination) * max(1-t.Cached, leastShare)})
		request.Delay = request.Delay.Add(n.spec.MemoryLatency)
	} else if n.rails != transport.NoLink && !request.IsLocal() && t.Size > n.spec.PacketSize {
		n.beside = n.useRail(n.beside, t)
	}
	if t.Intake > 0 {
		n.beside = append(n.beside, flow.Use{Link: n.intakeOf(t.To), Share: t.Intake})
	}
	request.Beside = n.beside
	n.transport.Start(request)
}

// Send is Start for a message. One that fits a packet shares no memory within a node, and under the
// [FlowModel] no links either. On an idle machine both take the same time.
func (n *Network) Send(t Transfer, done sim.Event) {
	switch {
	case !n.isPossible(&t):
		n.refuse(&t)
	case t.From == t.To && t.Cached >= 1 && t.Source == (Buffer{}) && t.Destination == (Buffer{}) && len(t.Through) == 0:
		n.engine.After(t.Delay.Add(n.spec.MemoryLatency), done)
	case t.Size > n.spec.PacketSize || len(t.Through) > 0:
		n.start(&t, done)
	case t.From == t.To:
		n.engine.After(n.delay(&t).Add(n.LocalPacketTime(t.Size)), done)
	case n.messenger != nil:
		n.messenger.Send(n.requestFor(&t, n.watched(&t, done)))
	default:
		n.start(&t, done)
	}
}

// LocalPacketTime returns how long a message that fits a packet takes within a node, whatever else is going on.
//
// Deprecated: exported only for package mpi. Use [Network.Send].
func (n *Network) LocalPacketTime(size sim.Bytes) sim.Time {
	return n.spec.MemoryLatency.Add(n.spec.MemoryBandwidth.TimeFor(size))
}

// SendPacket is the first half of Send for a packet between two nodes, for a caller that is its own
// event. It returns when the packet reaches the other node, where the caller must call ReceivePacket.
//
// Deprecated: use [Network.Send]. This queues only at the interfaces, whatever the network model.
func (n *Network) SendPacket(t *Transfer) (arrival, occupancy sim.Time) {
	return n.fabric.Depart(n.requestFor(t, nil))
}

// ReceivePacket returns when a packet that reaches a node now is in, behind those that came before it.
//
// Deprecated: use [Network.Send].
func (n *Network) ReceivePacket(node int, through Interface, occupancy sim.Time) sim.Time {
	if n.ports != nil {
		return n.fabric.Arrive(transport.End{Node: n.firstPort(node) + max(int(through.ordinal)-1, 0)}, occupancy)
	}
	return n.fabric.Arrive(transport.End{Node: node, Interface: through.ordinal}, occupancy)
}

func (n *Network) requestFor(t *Transfer, done sim.Event) *transport.Transfer {
	r := &n.request
	r.From = transport.End{Node: t.From, Interface: t.FromInterface.ordinal, AtRouter: t.FromRouter}
	r.To = transport.End{Node: t.To, Interface: t.ToInterface.ordinal, AtRouter: t.ToRouter}
	if n.ports != nil {
		r.From, r.To = n.ports.ends(t)
	}
	r.Size, r.Delay, r.Done, r.Beside, r.Report = t.Size, n.delay(t), done, nil, nil
	return r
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
		return delay.Add(n.latencyBeyondHops(t.From, t.To))
	}
	return delay
}
