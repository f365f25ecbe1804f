package mpi

import (
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A Config holds the constants of an MPI library. In the zero Config it costs nothing.
type Config struct {
	door[privateConfig]
	SendOverhead, ReceiveOverhead sim.Time
	// RendezvousFrom is the smallest message that needs a handshake. Zero means that none does.
	RendezvousFrom    sim.Bytes
	HandshakeOverhead sim.Time
	// RendezvousOverhead is the sender's own time for a handshake, and EagerCopyBandwidth its rate of
	// copying a message that needs none.
	RendezvousOverhead sim.Time
	EagerCopyBandwidth sim.Rate
	// LocalOverhead, unless it is zero, replaces both overheads for a message within a node.
	LocalOverhead   sim.Time
	ReduceBandwidth sim.Rate
	// ComputeSpeed divides the time of [Comm.Compute], unless it is zero.
	ComputeSpeed float64
	// Processor, if not nil, says how long a rank takes for some work that it begins now, and for how
	// long more it is interrupted.
	Processor func(rank, node int, now, work sim.Time) (busy, stolen sim.Time)
	// DirectAlltoall keeps short alltoalls from going by Bruck's algorithm.
	DirectAlltoall bool
	// NodeAwareBelow is the size under which the automatic choice is [NodeAware], where that applies.
	NodeAwareBelow sim.Bytes
	// Library has the rules by which collectives choose their algorithms.
	Library Library
	// MaxCallMessages, unless it is zero, is the most that the library's choice may send in one call.
	MaxCallMessages float64
	// DenseByNode approximates the collectives whose messages number about the square of the ranks by transfers between nodes.
	DenseByNode bool

	HardwareCollectives bool
	CombineLatency      sim.Time
	CollectiveBandwidth sim.Rate

	// These are set only by their keys.
	protocol         protocolCosts
	copies           copyCosts
	steps            stepCosts
	alltoallBlocking float64
}

// ReadConfig reads a Config from the [machine] table.
func ReadConfig(keys *settings.Table) Config {
	c := Config{
		SendOverhead:        settings.Duration("send_overhead", "processor time to send a message").Default(0).Read(keys),
		ReceiveOverhead:     settings.Duration("receive_overhead", "processor time to receive a message").Default(0).Read(keys),
		RendezvousFrom:      readLimit(keys, "eager_limit", "largest message sent without a handshake; by default any"),
		HandshakeOverhead:   settings.Duration("handshake_overhead", "time of a handshake beyond its round trip").Default(0).Read(keys),
		RendezvousOverhead:  settings.Duration("rendezvous_overhead", "more processor time to send a message with a handshake to another node").Default(0).Read(keys),
		EagerCopyBandwidth:  settings.Rate("eager_copy_bandwidth", "at which a sender copies a message that has no handshake").Read(keys),
		LocalOverhead:       settings.Duration("local_overhead", "processor time to send, and to receive, a message within a node; 0 for the usual overheads").Default(0).Read(keys),
		ReduceBandwidth:     settings.Rate("reduce_bandwidth", "how fast a rank combines received data in a reduction").Read(keys),
		ComputeSpeed:        settings.Number("compute_speed", "2 halves the time that a workload computes for").Default(1).AtLeast(1e-6).AtMost(1e6).Read(keys),
		Library:             readLibrary(keys),
		DirectAlltoall:      settings.Bool("direct_alltoall", "whether even a short alltoall sends each block straight to its rank").Default(false).Read(keys),
		NodeAwareBelow:      readLimit(keys, "node_aware_limit", "largest barrier, broadcast or reduction that goes through one rank of each node; by default none"),
		HardwareCollectives: settings.Bool("hardware_collectives", "whether the network runs collectives on rectangular blocks of nodes").Default(false).Read(keys),
		CombineLatency:      settings.Duration("combine_latency", "added to each hop of a hardware collective").Default(0).Read(keys),
		CollectiveBandwidth: settings.Rate("collective_bandwidth", "of a hardware collective").Read(keys),
	}
	c.protocol, c.copies, c.steps = readProtocolCosts(keys), readCopyCosts(keys), readStepCosts(keys)
	c.alltoallBlocking = readAlltoallBlocking(keys)
	c.noteIdleCosts(keys)
	if !c.HardwareCollectives {
		keys.Unused("without `hardware_collectives`", "combine_latency", "collective_bandwidth")
	}
	return c
}
