package storage

import (
	"sync/atomic"

	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A Config describes the storage of a machine. In the zero Config, files cost nothing.
type Config struct {
	door[privateConfig]
	bridges  *bridges
	lustre   *lustre
	metadata *metadata
	discard  bool
	absent   bool // nothing is said of the way to the disks, so reads and writes are free
	unplaced bool // file traffic crosses no link, though links have limits
	servers  *servers
	used     *atomic.Bool // nil unless watched

	clientBandwidth, clientReadBandwidth sim.Rate
	nodeBandwidth, nodeReadBandwidth     sim.Rate
	filesystemBandwidth                  sim.Rate
	requestLatency, requestCost          sim.Time
	partialCost, lockTime                sim.Time
	blockSize                            sim.Bytes
}

// ReadConfig reads the [machine.storage] table. With a nil topology it only checks each key on its own.
func ReadConfig(keys *settings.Table, topology machine.Topology) *Config {
	c := &Config{
		discard:             settings.Choice("target", "where data goes; null discards it at no cost, to time aggregation alone", "filesystem", "null").Default("filesystem").Read(keys) == "null",
		clientBandwidth:     settings.Rate("client_bandwidth", "most that one rank can read or write").Read(keys),
		clientReadBandwidth: settings.Rate("client_read_bandwidth", "if one rank reads at another rate; a preset's is dropped if you give only `client_bandwidth`").Read(keys),
		nodeBandwidth:       settings.Rate("node_bandwidth", "most that the ranks of one node can read or write").Read(keys),
		nodeReadBandwidth:   settings.Rate("node_read_bandwidth", "if reading is slower than `node_bandwidth`").Read(keys),
		filesystemBandwidth: settings.Rate("filesystem_bandwidth", "of the whole file system").Read(keys),
		requestLatency:      settings.Duration("request_latency", "time that a rank waits for each request, using no server").Default(0).Read(keys),
		requestCost:         settings.Duration("request_cost", "time that each request takes from its OST or I/O node").Default(0).Read(keys),
		partialCost:         settings.Duration("partial_write_cost", "more such time for writing only part of a block or stripe").Default(0).Read(keys),
		lockTime:            settings.Duration("lock_time", "to move a write lock from one client to another").Default(0).Read(keys),
		blockSize:           settings.Size("block_size", "the unit of locking without OSTs; 0 for no locks").Default(0).Read(keys),
		bridges:             readBridges(keys, topology),
		lustre:              readLustre(keys, topology),
		metadata:            readMetadata(keys),
	}
	if _, set := keys.Peek("client_read_bandwidth"); !set || isOwn(keys, "client_bandwidth") && !isOwn(keys, "client_read_bandwidth") {
		c.clientReadBandwidth = c.clientBandwidth
	}
	c.nodeReadBandwidth = c.nodeReadBandwidth.Min(c.nodeBandwidth)
	if nodes := c.readServerNodes(keys, topology); nodes != nil {
		c.servers = &servers{nodes}
	}
	placed := c.Gateways() != nil || c.servers != nil
	c.absent = !c.discard && !placed && c.lustre == nil && max(c.requestLatency, c.lockTime) == 0 &&
		c.clientBandwidth.Min(c.clientReadBandwidth).Min(c.nodeReadBandwidth).Min(c.filesystemBandwidth) == sim.Unlimited
	c.unplaced = !c.discard && !placed && topology != nil && hasLimitedLinks(topology)
	if c.lustre != nil {
		keys.Unused("with OSTs, where the stripe is the unit", "block_size")
		c.blockSize = c.lustre.stripeSize
		if c.bridges != nil && c.lustre.routerSets != nil {
			keys.Reject(keys.FirstGiven("bridges", "lnet_routers", "lnet_count"), "gives a machine both bridges and LNET routers", "keep one of the two")
		}
	}
	return c
}

// isOwn reports whether the scenario or a machine file sets a key, as opposed to a preset.
func isOwn(keys *settings.Table, name string) bool {
	value, set := keys.Peek(name)
	return set && value.Origin() == keys.Origin(name)
}

// Discards reports whether data is thrown away at no cost instead of being stored.
func (c *Config) Discards() bool { return c.discard }

// BlockSize returns the block or stripe that writes should be aligned to, or 0.
func (c *Config) BlockSize() sim.Bytes { return c.blockSize }

// StripeCount returns the number of OSTs that a file is spread over, or 0 without OSTs.
func (c *Config) StripeCount() int {
	if c.lustre == nil {
		return 0
	}
	return c.lustre.stripeCount
}

// Bridge returns the node through which a node reaches storage, or false if there is no one such node.
func (c *Config) Bridge(node int) (int, bool) {
	if c.bridges == nil {
		return 0, false
	}
	return c.bridges.nodes[c.bridges.of(node)], true
}

// Gateways returns the nodes through which data leaves the network: bridges or LNET routers. The
// caller must not change them.
func (c *Config) Gateways() []int {
	if c.bridges != nil {
		return c.bridges.nodes
	} else if c.lustre != nil {
		return c.lustre.routers
	}
	return nil
}

// Distance returns the hops from a node to its I/O node, or false if it has no one I/O node.
func (c *Config) Distance(node int) (hops int, known bool) {
	bridge, known := c.Bridge(node)
	if !known {
		return 0, false
	}
	return c.bridges.topology.Hops(node, bridge) + 1, true
}

// Pset returns the number of the I/O node that serves a node, or false on a machine without psets.
func (c *Config) Pset(node int) (int, bool) {
	if c.bridges == nil || c.bridges.psets == nil {
		return 0, false
	}
	return c.bridges.psets.of(node), true
}

func (c *Config) clientRate(direction Direction) sim.Rate {
	if direction == Reading {
		return c.clientReadBandwidth
	}
	return c.clientBandwidth
}

func (c *Config) nodeRate(direction Direction) sim.Rate {
	if direction == Reading {
		return c.nodeReadBandwidth
	}
	return c.nodeBandwidth
}
