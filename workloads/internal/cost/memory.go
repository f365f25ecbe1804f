// Package cost estimates what traffic asks of the simulator before it runs: memory under each network model, and the
// packet model's work. A workload gives the latter in its method PacketHops, and a scenario with too many is refused.
package cost

import (
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

// Stack is what a rank saves by having no coroutine, not even one with the smallest stack. It was measured on amd64.
const Stack = 2750

// Transfers are some that are under way at once.
type Transfers struct {
	Count float64
	Size  sim.Bytes
	// Reach is their length, as a share of that between two nodes picked at random.
	Reach float64
}

// Memory estimates what the network's model takes for the transfers. Its constants were measured on amd64.
func (t Transfers) Memory(p *platform.Platform) sim.Bytes {
	const most = 1e18
	hops := t.hops(p)
	if spreader, ok := p.Topology.(machine.Spreader); ok && spreader.Spreading() != (machine.Spreading{}) {
		hops *= 3
	}
	if p.Spec.InjectionBandwidth != sim.Unlimited {
		hops += 2
	}
	links := min(t.Count*hops, float64(p.Topology.Links()+2*p.Topology.Nodes()))
	switch p.Spec.Model {
	case machine.AutoModel:
		return sim.Bytes(min(t.underAuto(&p.Spec, hops, links), most))
	case machine.PacketModel:
		return sim.Bytes(min(t.underPacket(&p.Spec, hops, links), most))
	}
	const bareFlow, perHop, perLink = 300, 100, 200
	return sim.Bytes(min(t.Count*(bareFlow+perHop*hops)+perLink*links, most))
}

// MemoryOfMessages is Memory for messages of MPI, of which the flow model keeps nothing if they fit a packet.
func (t Transfers) MemoryOfMessages(p *platform.Platform) sim.Bytes {
	if t.Size <= p.Spec.PacketSize && p.Spec.Model != machine.AutoModel && p.Spec.Model != machine.PacketModel {
		return 0
	}
	return t.Memory(p)
}

func (t Transfers) underAuto(spec *machine.Spec, hops, links float64) float64 {
	const short, long, perHop, perLink, perSharedLink = 150, 300, 60, 64, 224
	if t.Size <= max(spec.PacketSize, spec.RouterBuffer) {
		return t.Count*short + perLink*links
	}
	return t.Count*(long+perHop*hops) + perSharedLink*links
}

func (t Transfers) underPacket(spec *machine.Spec, hops, links float64) float64 {
	const perTransfer, perPacket, perQueue, perLink = 400, 200, 100, 200
	const usualOutputs = 16 // of a router
	channels := float64(spec.VirtualChannels)
	if channels == 0 {
		channels = usualOutputs
	}
	queues, held := min(t.Count*hops, links*channels), t.Count*Packets(spec, t.Size)
	if spec.RouterBuffer > 0 {
		held = min(held, queues*Packets(spec, spec.RouterBuffer))
	}
	return t.Count*perTransfer + held*perPacket + queues*perQueue + links*perLink
}

// A hopEstimator is a topology whose exact mean of hops is costly to find.
type hopEstimator interface {
	RoughMeanHops() float64
}

func (t Transfers) hops(p *platform.Platform) float64 {
	// A few flows take little at any length, and the mean of a large dragonfly takes longer to find than they do to run.
	const few, usualHops = 1000, 4.0
	if t.Count <= few {
		return usualHops
	} else if estimator, ok := p.Topology.(hopEstimator); ok {
		return max(1, t.Reach*estimator.RoughMeanHops())
	}
	return max(1, t.Reach*p.Topology.Summary().MeanHops)
}
