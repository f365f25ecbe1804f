package mpi

import (
	"hpcsim/internal/base/private"
	"hpcsim/machine"
	"hpcsim/sim"
)

// A Via names the interfaces of a message. Each counts from the one that its rank has, and goes round those of the node.
type Via struct{ Sender, Receiver uint8 }

// IsendVia is [Isend] through other interfaces than those of the two ranks.
func IsendVia[T any](c *Comm, to, tag int, value T, via Via) *Request {
	r, w := new(Request), c.self.world
	if m := c.isend(&r.request, to, tag, clone(value)); m != nil && via != (Via{}) && w.interfaces != nil && !m.isLocal() {
		if w.vias == nil {
			w.vias = map[*message]Via{}
		}
		w.vias[m] = via
	}
	return r
}

// takeInterfaces is asked once, as a message leaves its node.
func (m *message) takeInterfaces() (from, to machine.Interface) {
	w := m.world
	from, to = w.interfaceOf(m.from), w.interfaceOf(m.to)
	if len(w.vias) > 0 {
		via, spec := w.vias[m], w.network.Spec()
		delete(w.vias, m)
		return from.After(via.Sender, spec), to.After(via.Receiver, spec)
	}
	return from, to
}

// Hops returns the length of the route of a message between two ranks of the world, by the interfaces that its size takes.
func (of privateWorld) Hops(from, to int, size sim.Bytes) int {
	w := of.Owner
	var out, in machine.Interface
	if w.interfaces == nil { // as before the run
		w.interfaces = w.job.Interfaces(w.network.Spec())
	}
	if w.interfaces != nil && !w.config.protocol.keepsToOneInterface(size) {
		out, in = w.interfaces[from], w.interfaces[to]
	}
	return private.Of(w.network).HopsVia(w.job.NodeOf(from), w.job.NodeOf(to), out, in)
}

// signalTime is the latency between two ranks on some nodes. Where all of a node's interfaces are equally far, it spares a look at the ranks.
func (w *World) signalTime(from, to *rank, fromNode, toNode int32) sim.Time {
	if !w.multihomed || w.config.protocol.keepsToOneInterface(0) {
		return w.network.Latency(int(fromNode), int(toNode))
	}
	return private.Of(w.network).LatencyVia(int(fromNode), int(toNode), w.interfaceOf(from), w.interfaceOf(to))
}

func isMultihomed(t machine.Topology) bool {
	_, perNode := machine.Ports(t)
	return perNode > 1
}

// interfaceOf reads the rank only if it must, since that may miss the cache.
func (w *World) interfaceOf(r *rank) machine.Interface {
	if w.interfaces == nil {
		return machine.Interface{}
	}
	return w.interfaces[r.id]
}
