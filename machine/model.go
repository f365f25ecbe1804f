package machine

import (
	"fmt"
	"slices"

	"hpcsim/machine/internal/transport"
	"hpcsim/machine/internal/transport/maxmin"
	"hpcsim/machine/internal/transport/packet"
	"hpcsim/machine/internal/transport/perlink"
	"hpcsim/sim"
)

// A NetworkModel is a way to time the traffic that shares a network. On an idle machine they agree. The zero NetworkModel is [FlowModel].
type NetworkModel string

const (
	// FlowModel gives each transfer its exact max-min fair share. A message of one packet shares no links.
	FlowModel NetworkModel = "flow"
	// PacketModel follows every packet through the queues of the routers. It needs a packet size.
	PacketModel NetworkModel = "packet"
	// AutoModel lets each link serve its traffic by itself, which bounds the cost of simulating a message.
	AutoModel NetworkModel = "auto"
)

func newModel(engine *sim.Engine, spec *Spec, tolerance float64) transport.Model {
	switch {
	case spec.Model == AutoModel:
		return perlink.New(engine)
	case spec.Model == PacketModel && (spec.PacketSize <= 0 || spec.RouterBuffer != 0 && spec.RouterBuffer < spec.PacketSize):
		engine.Fail(fmt.Errorf("the packet model needs a PacketSize above 0 that fits the RouterBuffer, and they are %v and %v", spec.PacketSize, spec.RouterBuffer))
	case spec.Model == PacketModel:
		return packet.New(engine, spec.MaxPacketHops)
	case spec.Model != FlowModel && spec.Model != "":
		engine.Fail(fmt.Errorf("there is no network model %q", spec.Model))
	}
	return maxmin.New(engine, tolerance)
}

// PacketHops returns how often a packet has come to a router, which measures the work of the [PacketModel]. Under the others it is 0.
func (of privateNetwork) PacketHops() int64 {
	if counter, ok := of.Owner.model.(transport.PacketCounter); ok {
		return counter.PacketHops()
	}
	return 0
}

// Omit adds to the Omissions something that a user of the network left out, unless it is among them.
func (n *Network) Omit(note string) {
	if !slices.Contains(n.omitted, note) {
		n.omitted = append(n.omitted, note)
	}
}

// Omissions says what the model left out that is likely to matter to the run so far.
func (n *Network) Omissions() []string { return append(n.omissionsOfModel(), n.omitted...) }

func (n *Network) omissionsOfModel() []string {
	const remedy = `, which the auto model leaves out; the run may be too fast, and model.network = "packet" includes this`
	watcher, ok := n.model.(transport.OverflowWatcher)
	switch {
	case !ok || n.spec.RouterBuffer == 0:
	case n.shared && !n.partitioned:
		return []string{"other jobs can fill the routers' buffers and so block this job's traffic" + remedy}
	case watcher.Overflowed():
		return []string{"an incast would fill the routers' buffers and so block traffic that passes by" + remedy}
	}
	return nil
}
