package mpi

import (
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A Config holds the constants of an MPI library. In the zero Config it costs nothing.
type Config struct {
	SendOverhead, ReceiveOverhead sim.Time
	// RendezvousFrom is the smallest message that needs a handshake. Zero means that none does.
	RendezvousFrom    sim.Bytes
	HandshakeOverhead sim.Time
	ReduceBandwidth   sim.Rate

	HardwareCollectives bool
	CombineLatency      sim.Time
	CollectiveBandwidth sim.Rate
}

// ReadConfig reads a Config from the [machine] table.
func ReadConfig(keys *settings.Table) Config {
	eagerLimit := settings.Size("eager_limit", "largest message sent without a handshake; by default any").Default(-1)
	eagerLimit.Declaration.Default = ""
	return Config{
		SendOverhead:        settings.Duration("send_overhead", "processor time to send a message").Default(0).Read(keys),
		ReceiveOverhead:     settings.Duration("receive_overhead", "processor time to receive a message").Default(0).Read(keys),
		RendezvousFrom:      eagerLimit.Read(keys) + 1,
		HandshakeOverhead:   settings.Duration("handshake_overhead", "time of a handshake beyond its round trip").Default(0).Read(keys),
		ReduceBandwidth:     settings.Rate("reduce_bandwidth", "how fast a rank combines received data in a reduction").Read(keys),
		HardwareCollectives: settings.Bool("hardware_collectives", "whether the network runs collectives on rectangular blocks of nodes").Default(false).Read(keys),
		CombineLatency:      settings.Duration("combine_latency", "added to each hop of a hardware collective").Default(0).Read(keys),
		CollectiveBandwidth: settings.Rate("collective_bandwidth", "of a hardware collective").Read(keys),
	}
}

// NeedsHandshake reports whether a message is above the eager limit.
func (c *Config) NeedsHandshake(size sim.Bytes) bool {
	return c.RendezvousFrom > 0 && size >= c.RendezvousFrom
}
