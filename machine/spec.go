package machine

import (
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A Spec holds the constants of a machine's nodes and of their way into the
// network. In the zero Spec everything is free and unlimited.
type Spec struct {
	HopLatency         sim.Time
	InterfaceLatency   sim.Time
	InjectionBandwidth sim.Rate
	DuplexBandwidth    sim.Rate
	TransferBandwidth  sim.Rate
	PacketSize         sim.Bytes
	MessageGap         sim.Time
	MemoryLatency      sim.Time
	MemoryBandwidth    sim.Rate
	HardwareThreads    int
	Tiers              []Tier
}

// ReadSpec reads a Spec from the [machine] table.
func ReadSpec(keys *settings.Table) Spec {
	return Spec{
		HopLatency:         settings.Duration("hop_latency", "time to cross one link between routers").Default(0).Read(keys),
		InterfaceLatency:   settings.Duration("interface_latency", "added once between two nodes; unlike an overhead, it occupies no rank").Default(0).Read(keys),
		InjectionBandwidth: settings.Rate("injection_bandwidth", "what a node can send, and what it can receive").Read(keys),
		DuplexBandwidth:    settings.Rate("duplex_bandwidth", "what a node can send and receive at once, in all").Read(keys),
		TransferBandwidth:  settings.Rate("transfer_bandwidth", "most that one transfer between nodes can reach").Read(keys),
		PacketSize:         settings.Size("packet_size", "messages up to this size queue at the interfaces instead of sharing links").Default(0).Read(keys),
		MessageGap:         settings.Duration("message_gap", "least time that a message holds an interface").Default(0).Read(keys),
		MemoryLatency:      settings.Duration("memory_latency", "time for a message between ranks of one node").Default(0).Read(keys),
		MemoryBandwidth:    settings.Rate("memory_bandwidth", "shared by the transfers within one node").Read(keys),
		HardwareThreads:    settings.Int("hardware_threads", "most ranks on one node; 0 for no limit").Default(0).AtLeast(0).Read(keys),
		Tiers:              readTiers(keys.Table("memory")),
	}
}
