package together

import (
	"math/rand/v2"

	"hpcsim/machine"
	"hpcsim/sim"
)

// A sender keeps one transfer of a background job under way. As an event it is the end of its pause.
type sender struct {
	*load
	place  int // of its node in the job
	random *rand.Rand

	to int
	// owed is the bytes of its present transfer that have not been sent, before stretching.
	owed    float64
	stretch float64
	// began is when the part under way did, and quietBefore the job's quiet time by then.
	began, quietBefore sim.Time
	whole              bool     // that part is all of a transfer
	wake               sim.Time // the end of its pause, or Never
	parked             bool
	pauseLeft          sim.Time // while it is parked
}

func (*sender) inBackground() {}

func (s *sender) pauseUntil(end sim.Time) {
	s.wake = end
	s.engine.At(end, s)
}

func (s *sender) Fire() {
	now := s.engine.Now()
	if s.wake != now {
		return
	}
	switch s.wake = sim.Never; {
	case s.resting:
		s.parked, s.pauseLeft = true, now-s.restingSince
	case s.engine.Running() == 0:
		s.recall()
	default:
		s.to, s.owed = s.nodes[(s.place+1+s.random.IntN(len(s.nodes)-1))%len(s.nodes)], float64(s.size)
		s.send(true)
		s.lookAhead()
	}
}

func (s *sender) bytes() sim.Bytes { return max(sim.Bytes(s.owed*s.stretch), 1) }

func (s *sender) send(whole bool) {
	s.whole, s.began, s.quietBefore, s.stretch = whole, s.engine.Now(), s.quietTime(), s.nextStretch()
	t := machine.Transfer{From: s.nodes[s.place], To: s.to, Size: s.bytes()}
	if s.stretch > tolerableStretch {
		t.Restart = s.recalled
	}
	s.bystander.Start(t, (*arrival)(s))
}

// count enters the bytes that have crossed since the part began.
func (s *sender) count(bytes float64, until sim.Time) {
	if s.moved += bytes; until > s.began {
		s.movedInQuiet += bytes * float64(s.quietTime()-s.quietBefore) / float64(until-s.began)
	}
}

func (s *sender) recalled(left sim.Bytes) {
	if s.resting {
		(*arrival)(s).Fire()
		return
	}
	s.end = s.engine.Now()
	s.count(float64(s.bytes()-left), s.end)
	if s.owed = float64(left) / s.stretch; s.engine.Running() > 0 {
		s.send(false)
	}
}

// An arrival is a sender as the end of its transfer.
type arrival sender

func (*arrival) inBackground() {}

func (a *arrival) Fire() {
	s, now := (*sender)(a), a.engine.Now()
	if s.resting {
		// It will send again what it still had to when the job came to rest.
		left := float64(now-s.restingSince) / float64(max(now-s.began, 1))
		s.count(float64(s.bytes())*(1-left), s.restingSince)
		s.owed, s.parked, s.pauseLeft = s.owed*left, true, 0
		return
	}
	s.end = now
	s.count(float64(s.bytes()), now)
	pause := s.pause
	if s.owed = 0; s.stretch > 1 { // so that it is idle for the same share of its time
		latency := s.network.Latency(s.nodes[s.place], s.to)
		pause = scale(pause.Add(latency), s.stretch) - latency
	}
	// One that met no limit must still let the clock move.
	next := max(now.Add(pause), s.began.Add(scale(sim.Microsecond, s.stretch)))
	if s.whole {
		s.noteCycle(float64(next-s.began) / s.stretch)
	}
	s.pauseUntil(next)
}

func (s *sender) unpark() {
	if s.parked = false; s.owed > 0 {
		s.send(false)
	} else {
		s.pauseUntil(s.engine.Now().Add(s.pauseLeft))
	}
}

func scale(t sim.Time, factor float64) sim.Time { return sim.Time(min(float64(t)*factor, 1<<62)) }
