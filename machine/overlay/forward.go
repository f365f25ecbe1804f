package overlay

import (
	"fmt"

	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/record"
	"hpcsim/sim"
)

// Communication processes are state machines. Each handles a packet when it
// arrives, and books the time on its core, so what it sends leaves when that is over.

// copyDown sends a packet to each child in turn, and returns when the process is free again.
func (s *Stream[Down, Up]) copyDown(process int, at sim.Time, size sim.Bytes) sim.Time {
	n := s.network
	for _, child := range s.comm.children[process] {
		at = n.work(process, at, n.costs.SendOverhead, record.Overhead)
		n.cross(s, int(child), false, size, at)
	}
	return at
}

func (s *Stream[Down, Up]) warm(end int, upwards bool) {
	n := s.network
	if rank := end - n.layout.Processes(); upwards {
		_, q := s.queueFrom(end)
		prefetch.Line(q)
	} else if rank >= 0 && s.inboxes != nil {
		if prefetch.Line(&s.inboxes[rank]); n.warmRank != nil {
			n.warmRank(rank)
		}
	}
}

func (s *Stream[Down, Up]) cameDown(end int, size sim.Bytes) {
	n := s.network
	if rank := end - n.layout.Processes(); rank >= 0 {
		in := s.inbox(rank)
		in.arrived++
		wake(&in.sleeper)
	} else {
		s.copyDown(end, n.work(end, n.machine.Engine().Now(), n.costs.ReceiveOverhead, record.Overhead), size)
	}
}

// queueFrom returns what an end has sent up and its parent has not filtered yet.
func (s *Stream[Down, Up]) queueFrom(end int) (parent int, q *childQueue[Up]) {
	parent = s.network.parentOf(end)
	state := &s.waves[parent]
	if state.children == nil {
		state.children = make([]childQueue[Up], len(s.comm.children[parent]))
	}
	return parent, &state.children[s.comm.places[end]]
}

func (s *Stream[Down, Up]) sendUp(end int, at sim.Time, packet Packet[Up]) {
	_, q := s.queueFrom(end)
	q.push(packet)
	s.network.cross(s, end, true, packet.Size, at)
}

func (s *Stream[Down, Up]) cameUp(end int) {
	n := s.network
	process, q := s.queueFrom(end)
	at := n.work(process, n.machine.Engine().Now(), n.costs.ReceiveOverhead, record.Overhead)
	if s.synchronisation.atOnce {
		s.transform(process, []Packet[Up]{q.pop()})
		return
	}
	state := &s.waves[process]
	if q.arrived++; q.arrived == 1 {
		if state.heard++; state.heard == 1 {
			s.startTimer(process, at)
		}
	}
	if state.heard == len(state.children) {
		s.release(process, false)
	}
}

func (s *Stream[Down, Up]) startTimer(process int, from sim.Time) {
	if s.synchronisation.timeout == 0 {
		return
	}
	timer := s.waves[process].timer
	s.network.machine.Engine().AtFor(record.Waiting, from.Add(s.synchronisation.timeout), sim.EventFunc(func() {
		if s.waves[process].timer == timer {
			s.release(process, true)
		}
	}))
}

// release makes a wave of each child's oldest packet, or of all their packets.
func (s *Stream[Down, Up]) release(process int, all bool) {
	state, wave := &s.waves[process], make([]Packet[Up], 0, len(s.comm.children[process]))
	state.heard, state.timer = 0, state.timer+1
	for i := range state.children {
		q := &state.children[i]
		for more := q.arrived > 0; more; more = all && q.arrived > 0 {
			wave, q.arrived = append(wave, q.pop()), q.arrived-1
		}
		if q.arrived > 0 {
			state.heard++
		}
	}
	if state.heard > 0 {
		s.startTimer(process, s.network.freeAt[process])
	}
	s.transform(process, wave)
}

func (s *Stream[Down, Up]) transform(process int, wave []Packet[Up]) {
	n, engine := s.network, s.network.machine.Engine()
	out, cost, err := s.filter.apply(wave, n.costs.CombineBandwidth)
	if err != nil {
		engine.Fail(fmt.Errorf("the filter of the stream %q failed on process %d of the tree at virtual time %v: %w", s.name, process, engine.Now(), err))
		return
	}
	at := n.work(process, engine.Now(), cost, record.Compute)
	for _, packet := range out {
		if process == 0 {
			s.results.push(timed[Up]{packet, at})
			wake(&s.frontEnd)
		} else {
			at = n.work(process, at, n.costs.SendOverhead, record.Overhead)
			s.sendUp(process, at, packet)
		}
	}
}
