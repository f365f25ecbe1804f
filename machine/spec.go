package machine

import (
	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A Spec holds the constants of a machine's nodes and of their way into the
// network. In the zero Spec everything is free and unlimited. Each field is the
// key of [machine] of the same name, which docs/reference/keys.md describes.
type Spec struct {
	HopLatency         sim.Time
	InterfaceLatency   sim.Time
	Interfaces         int // of a node; 0 stands for 1
	Rails              bool
	InjectionBandwidth sim.Rate
	DuplexBandwidth    sim.Rate
	TransferBandwidth  sim.Rate
	PacketSize         sim.Bytes
	MessageGap         sim.Time
	MemoryLatency      sim.Time
	MemoryBandwidth    sim.Rate
	HardwareThreads    int
	Tiers              []Tier
	CPU                CPU

	RouterBuffer      sim.Bytes
	VirtualChannels   int
	CongestionControl bool
	// Model and MaxPacketHops are model.network and model.max_packet_hops.
	Model         NetworkModel
	MaxPacketHops float64
}

const maxVirtualChannels = 1 << 16

// ReadSpec reads a Spec from the [machine] table.
func ReadSpec(keys *settings.Table) Spec {
	spec := Spec{
		HopLatency:         settings.Duration("hop_latency", "time to cross one link between routers").Default(0).Read(keys),
		InterfaceLatency:   settings.Duration("interface_latency", "added once between two nodes; unlike an overhead, it occupies no rank").Default(0).Read(keys),
		Interfaces:         settings.Int("interfaces", "network interfaces of a node, which its ranks take in turn").Default(1).AtLeast(1).AtMost(maxInterfaces).Read(keys),
		Rails:              settings.Bool("rails", "whether each interface has a network of its own, with an equal part of every link's bandwidth").Default(false).Read(keys),
		InjectionBandwidth: settings.Rate("injection_bandwidth", "what an interface of a node can send, and what it can receive").Read(keys),
		DuplexBandwidth:    settings.Rate("duplex_bandwidth", "what an interface can send and receive at once, in all").Read(keys),
		TransferBandwidth:  settings.Rate("transfer_bandwidth", "most that one transfer between nodes can reach").Read(keys),
		PacketSize:         settings.Size("packet_size", "most data in one packet; a message that fits one does not hold up its sender").Default(0).Read(keys),
		RouterBuffer:       settings.Size("router_buffer", "of each virtual channel at each input of a router; 0 for no limit").Default(0).Read(keys),
		VirtualChannels:    settings.Int("virtual_channels", "queues at each input of a router, in each layer that keeps it from deadlock; 0 for one for each output").Default(0).AtLeast(0).AtMost(maxVirtualChannels).Read(keys),
		CongestionControl:  settings.Bool("congestion_control", "whether the senders of an incast are held back to what the receiver takes").Default(false).Read(keys),
		MessageGap:         settings.Duration("message_gap", "least time that a message holds an interface").Default(0).Read(keys),
		MemoryLatency:      settings.Duration("memory_latency", "time for a message between ranks of one node").Default(0).Read(keys),
		MemoryBandwidth:    settings.Rate("memory_bandwidth", "shared by the transfers within one node").Read(keys),
		HardwareThreads:    settings.Int("hardware_threads", "most ranks on one node; 0 for no limit").Default(0).AtLeast(0).Read(keys),
		Tiers:              readTiers(keys.Table("memory")),
		CPU:                readCPU(keys.Table("cpu")),
	}
	// The interfaces then have routes of their own, or give GPUs more channels.
	isSpread := spec.Rails || keys.Given("wiring") || keys.Given("routers_per_node") || keys.Given("gpu.count")
	if spec.InjectionBandwidth.Min(spec.DuplexBandwidth) == sim.Unlimited && spec.MessageGap == 0 && spec.PacketSize == 0 && !isSpread {
		keys.Unused("while an interface has no limit, such as `injection_bandwidth`", "interfaces")
	}
	return spec
}

func (s *Spec) constants() transport.Constants {
	return transport.Constants{
		HopLatency: s.HopLatency, MessageGap: s.MessageGap, PacketSize: s.PacketSize,
		RouterBuffer: s.RouterBuffer, VirtualChannels: s.VirtualChannels, CongestionControl: s.CongestionControl,
		InjectionBandwidth: s.InjectionBandwidth, DuplexBandwidth: s.DuplexBandwidth, TransferBandwidth: s.TransferBandwidth,
	}
}
