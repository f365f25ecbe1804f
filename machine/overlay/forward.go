package overlay

import (
	"fmt"

	"hpcsim/internal/record"
	"hpcsim/sim"
)

// Communication processes are state machines. Each handles a packet when it
// arrives, and books the time on its core, so what it sends leaves when that is over.

type downward[Down, Up any] struct {
	crossing
	stream *Stream[Down, Up]
	end    int
	packet Packet[Down]
}

// copyDown sends a packet to each child in turn, and returns when the process is free again.
func (s *Stream[Down, Up]) copyDown(process int, at sim.Time, packet Packet[Down]) sim.Time {
	n := s.network
	for _, child := range s.comm.children[process] {
		at = n.work(process, at, n.costs.SendOverhead, record.Overhead)
		d := s.spareDown.Get()
		d.stream, d.end, d.packet = s, int(child), packet
		n.cross(&d.crossing, d.end, false, packet.Size, at, d)
	}
	return at
}

func (d *downward[Down, Up]) Fire() {
	s, n, end, packet := d.stream, d.stream.network, d.end, d.packet
	s.spareDown.Put(d)
	if rank := end - n.layout.Processes(); rank >= 0 {
		s.inboxes[rank].push(packet)
		s.wake(rank)
	} else {
		s.copyDown(end, n.work(end, n.machine.Engine().Now(), n.costs.ReceiveOverhead, record.Overhead), packet)
	}
}

type upward[Down, Up any] struct {
	crossing
	stream *Stream[Down, Up]
	end    int
	packet Packet[Up]
}

func (s *Stream[Down, Up]) sendUp(end int, at sim.Time, packet Packet[Up]) {
	u := s.spareUp.Get()
	u.stream, u.end, u.packet = s, end, packet
	s.network.cross(&u.crossing, end, true, packet.Size, at, u)
}

func (u *upward[Down, Up]) Fire() {
	s, n, end, packet := u.stream, u.stream.network, u.end, u.packet
	s.spareUp.Put(u)
	process, _ := n.locate(end)
	at := n.work(process, n.machine.Engine().Now(), n.costs.ReceiveOverhead, record.Overhead)
	if s.synchronisation.atOnce {
		s.transform(process, []Packet[Up]{packet})
		return
	}
	state := &s.waves[process]
	if s.queues[end].empty() {
		if state.heard++; state.heard == 1 {
			s.startTimer(process, at)
		}
	}
	s.queues[end].push(packet)
	if state.heard == len(s.comm.children[process]) {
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
	for _, child := range s.comm.children[process] {
		q := &s.queues[child]
		for more := !q.empty(); more; more = all && !q.empty() {
			wave = append(wave, q.pop())
		}
		if !q.empty() {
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
			s.wake(len(s.comm.member))
		} else {
			at = n.work(process, at, n.costs.SendOverhead, record.Overhead)
			s.sendUp(process, at, packet)
		}
	}
}
