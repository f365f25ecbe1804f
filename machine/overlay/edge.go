package overlay

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/base/private"
	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/sim"
)

// An edge is one direction of a connection. Its packets cross one after another, as over TCP. So they
// need not carry their values: a stream keeps those in the order of sending, and counts the arrivals.
type edge struct{ last *crossing }

// A crossing is a packet on an edge. It is its own event, and fills a cache line.
type crossing struct {
	network  *Network
	stream   receiver
	next     *crossing
	size     sim.Bytes // of its payload
	readyAt  sim.Time
	end      int32 // the lower one
	from, to int32 // nodes
	upwards  bool
	started  bool
}

// A receiver is a stream of any types.
type receiver interface {
	// warm prefetches for a packet that is about to arrive.
	warm(end int, upwards bool)
	cameUp(end int)
	cameDown(end int, size sim.Bytes)
}

func (c *crossing) edge() *edge {
	if c.upwards {
		return &c.network.up[c.end]
	}
	return &c.network.down[c.end]
}

// cross sends a packet over the edge above end, not before a given time.
func (n *Network) cross(stream receiver, end int, upwards bool, size sim.Bytes, at sim.Time) {
	parent, node := n.locate(end)
	c := n.crossings.Get()
	c.network, c.stream, c.next, c.size, c.readyAt = n, stream, nil, size, at
	c.end, c.from, c.to, c.upwards, c.started = int32(end), int32(node), int32(n.layout.nodes[parent]), upwards, false
	bytes := n.load.Up
	if !upwards {
		c.from, c.to, bytes = c.to, c.from, n.load.Down
	}
	bytes[n.layout.depths[parent]] += size
	n.load.Packets++
	e := c.edge()
	if e.last == nil {
		n.machine.Engine().At(at, c)
	} else {
		e.last.next = c
	}
	e.last = c
}

func (c *crossing) Warm() {
	if !c.started {
		private.Of(c.network.machine).WarmWay(int(c.from), int(c.to), 0)
		return
	}
	prefetch.Line(c.edge())
	c.stream.warm(int(c.end), c.upwards)
}

func (c *crossing) Fire() {
	n := c.network
	if !c.started {
		c.started = true
		n.machine.Send(machine.Transfer{From: int(c.from), To: int(c.to), Size: c.size + n.costs.Header}, c)
		return
	}
	if engine := n.machine.Engine(); c.next != nil {
		engine.AtFor(record.Waiting, max(c.next.readyAt, engine.Now()), c.next)
	} else {
		c.edge().last = nil
	}
	stream, end, size := c.stream, int(c.end), c.size
	if n.crossings.Put(c); c.upwards {
		stream.cameUp(end)
	} else {
		stream.cameDown(end, size)
	}
}
