package perlink

import (
	"hpcsim/internal/base/pool"
	"hpcsim/internal/base/prefetch"
	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

type network struct {
	*transport.Fabric
	model  *model
	dealer transport.Dealer
	// need is what is being routed, and deal counts those.
	need need
	deal int
	// grantedUntil is when congestion control next lets a train set out for each port.
	grantedUntil []sim.Time

	longestTrain sim.Bytes
	lastTrain    trainTimes

	transfers pool.Pool[transfer]
	trains    pool.Pool[train]
	cars      pool.Pool[car]
	path      []*resource
	legs      []leg
	kept      []flow.Link // links that must outlast the next draw of paths
	carried   []float64   // by each link of a transfer, before it
}

func (m *model) Connect(f *transport.Fabric) transport.Transport {
	n := &network{Fabric: f, model: m, dealer: transport.NewDealer(f), legs: make([]leg, 1), longestTrain: LongestTrain(f.PacketSize, f.RouterBuffer)}
	n.dealer.Measure = n.measure
	if f.CongestionControl {
		n.grantedUntil = make([]sim.Time, f.Ports.Count)
	}
	return n
}

// buffersInTrain is how long a transfer may be, in router buffers, and still go in one piece. The packet
// model interleaves transfers a buffer at a time, so those of two end nearly in turn, and longer ones nearly together.
const buffersInTrain = 2

// LongestTrain returns the most bytes that go in one piece, on a machine with some packet size and router buffer.
func LongestTrain(packet, buffer sim.Bytes) sim.Bytes {
	c := transport.Constants{PacketSize: packet, RouterBuffer: buffer}
	return buffersInTrain * c.TrainSize()
}

func (n *network) Start(request *transport.Transfer) {
	if request.Size <= n.longestTrain && len(request.Beside) == 0 {
		n.startTrain(request)
	} else {
		n.startTransfer(request)
	}
}

func (n *network) WarmWay(from, to, depth int) {
	switch {
	case from == to:
	case depth > 0:
		n.warm(n.Foresee(from, to))
	default:
		n.WarmRecent(from)
		n.warmInterface(n.Injection, flow.Link(from*n.PerNode))
	}
}

func (n *network) warmInterface(first, port flow.Link) {
	if prefetch.Line(n.model.inUse(first + port)); n.DuplexBandwidth != sim.Unlimited {
		prefetch.Line(n.model.inUse(n.Duplex + port))
	}
}

func (n *network) Rescaled(flow.Link, sim.Rate, sim.Rate) {}

// A kind says where on a transfer's way a resource lies.
type kind uint8

const (
	beside kind = iota
	injection
	ejection
	duplex
	link
)
