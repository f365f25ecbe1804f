package mpi

import "hpcsim/internal/record"

// Activity names what the rank has just been blocked in, for a timeline.
func (r *rank) Activity() (name, kind string) {
	switch {
	case r.call != nil:
		return r.call.signature.name, record.InCollective
	case r.awaiting == nil || r.awaiting.next != nil && r.awaiting.kind != accessingFile:
		return "wait", record.InMessages
	case r.awaiting.kind == accessingFile:
		return "file", record.InStorage
	case r.awaiting.kind == receiving:
		return "receive", record.InMessages
	}
	return "send", record.InMessages
}

func (m *message) noteDelivery() {
	arrived := max(m.world.engine.Now(), m.noticeAt)
	if arrived > m.world.engine.Now() {
		m.to.process.Thread().CatchUp(m.path.Until(int64(arrived), record.Latency))
	}
	if m.world.guestName == "" {
		m.world.engine.Recorder().AddArrow(record.Arrow{From: m.from.id, To: m.to.id, Sent: m.path.End(), Arrived: int64(arrived)})
	}
}
