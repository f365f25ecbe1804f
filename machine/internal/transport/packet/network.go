package packet

import (
	"hpcsim/internal/base/pool"
	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A network is the routers of one topology. Their parts are made when traffic first needs them.
type network struct {
	*transport.Fabric
	model  *model
	beside transport.Transport
	// A router numbers its outputs as they are first used. Those to its nodes come first, so
	// that they, which take most of what an input brings, do not share a virtual channel.
	nodePorts, otherPorts []int32
	// entries and exits are where storage traffic joins and leaves a router, by node.
	entries, exits map[int]*output

	outputs      pool.Pool[output]
	queues       pool.Pool[queue]
	transfers    pool.Pool[transfer]
	packets      pool.Pool[packet]
	localCredits pool.Pool[localCredit]
	credits      creditLine
	// reporting is true once any transfer has had a report.
	reporting bool
}

func (m *model) Connect(f *transport.Fabric) transport.Transport {
	n := &network{
		Fabric: f, model: m, beside: m.Model.Connect(f), nodePorts: make([]int32, f.Routers()), otherPorts: make([]int32, f.Routers()),
		credits: creditLine{engine: f.Engine},
		entries: map[int]*output{}, exits: map[int]*output{},
	}
	for node := range f.Nodes() {
		n.otherPorts[f.RouterOf(node)] += int32(f.PerNode)
	}
	return n
}

func (n *network) Rescaled(flow.Link, sim.Rate, sim.Rate) {}

// link returns the output that feeds a link of the topology.
func (n *network) link(id flow.Link) *output {
	if o := n.model.outputs[n.Base+id]; o != nil {
		return o
	}
	from, to, _ := n.Ends(id)
	o := n.newOutput(n.Base + id)
	o.router, o.port, o.climbs, o.descends = int32(from), nextPort(n.otherPorts, from), to > from, to < from
	o.latency, o.buffer = n.HopLatency, n.RouterBuffer
	return o
}

func (n *network) newOutput(id flow.Link) *output {
	o := n.outputs.Get()
	o.network, o.id = n, id
	o.setCapacity(n.Model.Capacity(id))
	n.model.outputs[id] = o
	return o
}

func (n *network) newQueue(feeder *output) *queue {
	q := n.queues.Get()
	q.feeder, q.room = feeder, feeder.buffer
	return q
}

func nextPort(counts []int32, router int) int32 {
	counts[router]++
	return counts[router] - 1
}

// entry returns the output by which a transfer enters its first router.
func (n *network) entry(e transport.End) *output {
	o, _ := n.endpoint(e, n.entries, n.Injection, n.Out(e))
	// Even where buffers have no limit, what is more than a train waits at the sender just as well, and takes no memory there.
	o.buffer = n.TrainSize()
	return o
}

// exit returns the output by which a transfer leaves its last router.
func (n *network) exit(e transport.End) *output {
	o, isNew := n.endpoint(e, n.exits, n.Ejection, n.In(e))
	if isNew && e.AtRouter {
		o.port = nextPort(n.otherPorts, n.RouterOf(e.Node))
	} else if isNew {
		o.port = nextPort(n.nodePorts, n.RouterOf(e.Node))
	}
	return o
}

func (n *network) endpoint(e transport.End, atRouters map[int]*output, first flow.Link, port int) (o *output, isNew bool) {
	if e.AtRouter {
		if isNew = atRouters[e.Node] == nil; isNew {
			atRouters[e.Node] = &output{network: n, id: transport.NoLink, nodeInterface: new(nodeInterface)}
		}
		return atRouters[e.Node], isNew
	} else if o = n.model.outputs[first+flow.Link(port)]; o != nil {
		return o, false
	}
	o = n.newOutput(first + flow.Link(port))
	if o.nodeInterface = (&nodeInterface{hasGap: true}); n.DuplexBandwidth != sim.Unlimited {
		if o.duplex = n.model.outputs[n.Duplex+flow.Link(port)]; o.duplex == nil {
			o.duplex = n.newOutput(n.Duplex + flow.Link(port))
		}
	}
	return o, true
}
