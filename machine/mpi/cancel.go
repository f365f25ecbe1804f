package mpi

import (
	"slices"

	"hpcsim/machine/internal/schedule"
)

// serial tells the world's latest message from others with its envelope. Only a collective has another use for the span.
func (w *World) serial() schedule.Span { return schedule.Span{First: int32(w.messages)} }

// Cancel withdraws a send, and reports whether it could. It cannot once a receive has matched the message or a probe
// has claimed it, and the send then goes on as usual. A withdrawn one is complete. This takes no time, and bytes that
// have left still cross the network.
func (r *Request) Cancel() bool {
	req := r.state()
	if req.kind != sending && req.kind != void {
		req.rank.abort("only the send or the receive of a message can be cancelled")
	} else if req.kind == void || req.envelope.source == ProcNull {
		return false
	}
	req.rank.process.Sleep(0) // the message must have left, and what comes before the rank's own time must match first
	m := req.rank.world.ranks[req.group().worldRank(int(req.envelope.source))].withdraw(func(m *message) bool {
		return m != nil && m.from == req.rank && !m.envelope.isStep() && m.content.span == req.content.span
	})
	if m == nil {
		return false
	}
	m.standing, m.send, m.holdsSender, m.needsReceipt = unmatched, nil, false, false
	if req.kind = void; !req.done {
		req.complete()
	}
	return true
}

// withdraw takes a message out of those that wait for a receive of the rank. It returns nil if none is the one sought.
func (r *rank) withdraw(sought func(*message) bool) *message {
	waiting := &r.ownMailbox().unexpected
	if place := slices.IndexFunc(waiting.entries, func(e matchEntry[message]) bool { return sought(e.item) }); place >= 0 {
		return waiting.take(place)
	}
	a := r.arrivals()
	if a == nil {
		return nil
	}
	for sender, queue := range a.unheard {
		if place := slices.IndexFunc(queue, sought); place >= 0 {
			m := queue[place]
			if a.unheard[sender] = slices.Delete(queue, place, place+1); a.invited == m {
				a.invited = nil
			}
			return m
		}
	}
	return nil
}
