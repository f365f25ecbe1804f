// Package storage models the way from a node to a disk. File traffic crosses
// the machine's network and contends with messages there.
//
// A [Config] describes the storage and never changes. A [System] is its state
// in one run, and holds the files.
package storage

import (
	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A Config describes the storage of a machine. In the zero Config, files cost nothing.
type Config struct {
	bridges *bridges
	discard bool

	clientBandwidth     sim.Rate
	filesystemBandwidth sim.Rate
	requestLatency      sim.Time
	blockSize           sim.Bytes
}

// Read reads the [machine.storage] table. With a nil topology it only checks each key on its own.
func Read(keys *settings.Table, topology machine.Topology) *Config {
	return &Config{
		discard:             settings.Choice("target", "where data goes; null discards it at no cost, to time aggregation alone", "filesystem", "null").Default("filesystem").Read(keys) == "null",
		clientBandwidth:     settings.Rate("client_bandwidth", "most that one rank can read or write").Read(keys),
		filesystemBandwidth: settings.Rate("filesystem_bandwidth", "of the whole file system").Read(keys),
		requestLatency:      settings.Duration("request_latency", "fixed time for each read or write").Default(0).Read(keys),
		blockSize:           settings.Size("block_size", "of the file system; 0 if it has none").Default(0).Read(keys),
		bridges:             readBridges(keys, topology),
	}
}

// Discards reports whether data is thrown away at no cost instead of being stored.
func (c *Config) Discards() bool { return c.discard }

// BlockSize returns the unit that writes should be aligned to, or 0.
func (c *Config) BlockSize() sim.Bytes { return c.blockSize }

// Distance returns the hops from a node to its I/O node, or false if it has no one I/O node.
func (c *Config) Distance(node int) (hops int, known bool) {
	if c.bridges == nil {
		return 0, false
	}
	return c.bridges.topology.Hops(node, c.bridges.nodes[c.bridges.of(node)]) + 1, true
}

// Pset returns the number of the I/O node that serves a node, or false on a machine without psets.
func (c *Config) Pset(node int) (int, bool) {
	if c.bridges == nil || c.bridges.psets == nil {
		return 0, false
	}
	return c.bridges.psets.of(node), true
}
