package transport

import (
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A Fabric is one network as a model sees it: its routes, its interfaces and their constants.
type Fabric struct {
	Engine *sim.Engine
	Model  Model
	*Routes
	Ports
	Constants
	// Base is the model's number for the first link of the topology. The others are those of the first interface.
	Base, Injection, Ejection, Duplex flow.Link

	queues []interfaceQueue // by port; nil until needed
}

// Constants are the keys of [machine] that a model needs.
type Constants struct {
	HopLatency, MessageGap                                 sim.Time
	InjectionBandwidth, DuplexBandwidth, TransferBandwidth sim.Rate
	PacketSize, RouterBuffer                               sim.Bytes
	VirtualChannels                                        int
	CongestionControl                                      bool
}

// Ports numbers the interfaces of all nodes. With one a node, that is the node's number.
type Ports struct {
	PerNode, Count int
	// sending and receiving hold the interface that each node used last.
	sending, receiving []uint8
}

// NewPorts numbers the interfaces of some nodes.
func NewPorts(nodes, interfaces int) Ports {
	if interfaces <= 1 {
		return Ports{PerNode: 1, Count: nodes}
	}
	return Ports{interfaces, nodes * interfaces, make([]uint8, nodes), make([]uint8, nodes)}
}

// Out returns the port by which a transfer leaves. Call it once for each, since it may take a turn.
func (p *Ports) Out(e End) int { return p.number(e, p.sending) }

// In is Out for the other end.
func (p *Ports) In(e End) int { return p.number(e, p.receiving) }

func (p *Ports) number(e End, last []uint8) int {
	if p.PerNode == 1 || e.AtRouter { // an end at a router takes no turn from the node's own traffic
		return e.Node * p.PerNode
	} else if e.Interface == 0 {
		last[e.Node] = last[e.Node]%uint8(p.PerNode) + 1
		e.Interface = last[e.Node]
	}
	return e.Node*p.PerNode + int(e.Interface) - 1
}

// InterfaceRate is the most that one transfer can get from the interfaces at its ends.
func (c *Constants) InterfaceRate() sim.Rate {
	return c.InjectionBandwidth.Min(c.TransferBandwidth).Min(c.DuplexBandwidth)
}

// TrainSize is the most that a sender puts on the wire in one piece, before another transfer gets a turn.
// It is what a router's buffer holds, since the network takes that much in whole.
func (c *Constants) TrainSize() sim.Bytes {
	const packetsWithoutLimit = 64
	if c.RouterBuffer == 0 {
		return packetsWithoutLimit * c.PacketSize
	}
	return max(c.RouterBuffer, c.PacketSize)
}
