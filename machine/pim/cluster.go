package pim

import (
	"context"
	"errors"

	"hpcsim/sim"
)

// A Cluster is the DPUs of a network's nodes during one run. Each node is a server of its own, on the network's clock.
type Cluster struct {
	door[privateCluster]
	ctx     context.Context
	engine  *sim.Engine
	config  *Config
	servers map[int]*server // by node
}

// NewCluster gives each node the DPUs of config, all idle. Ctx is the one that the engine will run under.
func NewCluster(ctx context.Context, engine *sim.Engine, config *Config) *Cluster {
	return &Cluster{ctx: ctx, engine: engine, config: config, servers: map[int]*server{}}
}

// Host makes the calling process a host of a node's DPUs. The hosts of one node allocate from the
// same ranks, and their transfers share its channels. A failure of an asynchronous call is seen
// only by waiting for it, so end with [Set.Sync] or [Set.Free].
func (c *Cluster) Host(process *sim.Process, node int) *Host { return c.host(process, node, true) }

func (c *Cluster) host(process *sim.Process, node int, inNetwork bool) *Host {
	if c.config == nil {
		process.Abort(errors.New("the nodes have no DPUs: give them some under [machine.pim], as in dpu_ranks = 4"))
	}
	s := c.servers[node]
	if s == nil {
		s = newServer(c.ctx, c.engine, c.config)
		s.inCluster, c.servers[node] = inNetwork, s
		s.observer() // so that the first host's node is the one that is drawn
	}
	return &Host{server: s, process: process, ledger: new(ledger)}
}
