package mpi

import (
	"hpcsim/internal/base/splitmix"
	"hpcsim/sim"
)

// terms are all that follows from the size of a message, and from whether it stays within a node.
type terms struct {
	key uint64 // of those two; 0 in an empty slot
	// send, receive and combine are processor times.
	send, receive, combine sim.Time
	// passage is the time of a packet within a node.
	passage                 sim.Time
	fitsPacket, holdsSender bool
}

const termsBits = 5

// recentTerms spare working them out for each message, since a job sends few sizes at a time.
type recentTerms [1 << termsBits]terms

// termsFor returns terms that are good until the next call.
func (w *World) termsFor(size sim.Bytes, local bool) *terms {
	key := ^uint64(size)
	if local {
		key = uint64(size) + 1
	}
	t := &w.terms[key*splitmix.Gamma>>(64-termsBits)]
	if t.key != key {
		*t = w.workOutTerms(size, local)
		t.key = key
	}
	return t
}

func (w *World) workOutTerms(size sim.Bytes, local bool) terms {
	c := &w.config
	t := terms{
		send: c.sendTime(size, local), receive: c.receiveTime(size, local), combine: c.ReduceBandwidth.TimeFor(size),
		passage: w.network.LocalPacketTime(size), fitsPacket: size <= w.network.Spec().PacketSize,
	}
	// The interface, or the library, takes a buffered message off its sender's hands.
	buffered := t.fitsPacket
	if from := c.protocol.holdingFrom; from > 0 {
		buffered = size < from || local
	}
	t.holdsSender = c.needsHandshake(size, local) || !buffered
	return t
}
