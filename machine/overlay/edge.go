package overlay

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/sim"
)

// An edge is one direction of a connection. Its packets cross one after another, as over TCP.
type edge struct{ first, last *crossing }

// A crossing is a packet on an edge. It is its own event.
type crossing struct {
	network  *Network
	edge     *edge
	next     *crossing
	from, to int32 // nodes
	size     sim.Bytes
	readyAt  sim.Time
	started  bool
	arrival  sim.Event
}

// cross sends a packet over the edge above end, not before a given time.
func (n *Network) cross(c *crossing, end int, upwards bool, size sim.Bytes, at sim.Time, arrival sim.Event) {
	parent, node := n.locate(end)
	*c = crossing{network: n, edge: &n.up[end], from: int32(node), to: int32(n.layout.nodes[parent]), size: size + n.costs.Header, readyAt: at, arrival: arrival}
	bytes := n.load.Up
	if !upwards {
		c.edge, c.from, c.to, bytes = &n.down[end], c.to, c.from, n.load.Down
	}
	bytes[n.layout.depths[parent]] += size
	n.load.Packets++
	if c.edge.first == nil {
		c.edge.first = c
		n.machine.Engine().At(at, c)
	} else {
		c.edge.last.next = c
	}
	c.edge.last = c
}

func (c *crossing) Warm() {
	prefetch.Object(c.edge)
	prefetch.Behind(&c.arrival)
}

func (c *crossing) Fire() {
	on := c.network.machine
	if !c.started {
		c.started = true
		on.Send(machine.Transfer{From: int(c.from), To: int(c.to), Size: c.size}, c)
		return
	}
	c.edge.first = c.next
	if c.next != nil {
		on.Engine().AtFor(record.Waiting, max(c.next.readyAt, on.Engine().Now()), c.next)
	} else {
		c.edge.last = nil
	}
	c.arrival.Fire()
}
