package perlink

import (
	"math"

	"hpcsim/internal/base/heap"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A resource is a link, an interface, a memory or a server. It fills one cache line.
type resource struct {
	perByte float64 // picoseconds; 0 for no limit
	carried float64
	// idleAt is when it will have served all that it has been given, and trainsUntil the trains among that.
	idleAt, trainsUntil sim.Time
	sharing             *sharing // nil while it serves no long transfer
	// weight is the sum of those of its long transfers, as of when the sharing was last brought up to date.
	weight float64
	// period counts the times that it has run out of long transfers.
	period uint32
	id     flow.Link
	// expected is, for a link, the bytes of trains that queue on their way to it. For any other
	// resource it is the shares of the long transfers that have started and not ended.
	expected float64
}

func (r *resource) isLimited() bool { return r.perByte > 0 }

func (r *resource) timeFor(bytes float64) sim.Time { return roundUp(bytes * r.perByte) }

func (r *resource) backlog(now sim.Time) sim.Time { return max(r.idleAt-now, 0) }

// roundUp makes a time of picoseconds, as [sim.Rate.TimeFor] does.
func roundUp(picoseconds float64) sim.Time {
	const longest = float64(sim.Never - 1024)
	if whole := math.Ceil(picoseconds*(1-1e-15) - 1e-3); whole < longest {
		return sim.Time(whole)
	}
	return sim.Never
}

// A sharing is the long transfers that a resource has not finished. All get the same bytes for each unit of their
// weight, so one counter tells how far each has come. It is brought up to date only when someone looks.
type sharing struct {
	served float64
	// nextEnd is the top of ends. With it, what most visits read lies in one cache line.
	nextEnd   float64
	since     sim.Time // after the present while trains come first
	transfers int
	resource  *resource
	// waiters are the transfers that this resource is likely to finish last. Only for them does it fire events.
	waiters waiters

	ends  heap.Plain[end] // by the value of served at which they end
	wake  sim.Time        // when its one valid event fires
	model *model

	firstEnd [1]heap.Entry[end] // spares most an allocation
}

// An end is transfers that finish together.
type end struct {
	weight    float64
	transfers int
}

// add gives the resource some bytes of a long transfer, and returns the value of served at which they end.
func (m *model) add(r *resource, bytes float64, w float64) (mark float64) {
	now := m.engine.Now()
	s := m.catchUp(r)
	if s == nil {
		s = m.sharings.Get()
		if s.ends == nil {
			s.ends = s.firstEnd[:0]
		}
		s.served, s.since, s.nextEnd, s.wake, s.resource, s.model = 0, max(now, r.trainsUntil), math.Inf(1), sim.Never, r, m
		r.sharing = s
	}
	mark = s.served + bytes/w
	if last := len(s.ends) - 1; last >= 0 && s.ends[last].Key == mark {
		s.ends[last].Item = end{s.ends[last].Item.weight + w, s.ends[last].Item.transfers + 1} // traffic in lockstep
	} else {
		s.ends.Push(mark, end{w, 1})
	}
	r.weight, s.transfers, s.nextEnd = r.weight+w, s.transfers+1, min(s.nextEnd, mark)
	r.carried, r.idleAt = r.carried+bytes, max(r.idleAt, now).Add(sim.Time(min(bytes*r.perByte, 1<<62)))
	return mark
}

// untilNextEnd is in picoseconds from since.
func (s *sharing) untilNextEnd() float64 {
	return max(s.nextEnd-s.served, 0) * s.resource.weight * s.resource.perByte
}

// catchUp serves a resource's long transfers up to the present. It returns nil if none is left.
func (m *model) catchUp(r *resource) *sharing {
	s, now := r.sharing, m.engine.Now()
	if s == nil || now <= s.since {
		return s
	}
	elapsed := float64(now - s.since)
	slack := elapsed*2e-15 + 2e-3 // more than roundUp forgives
	anyEnded := false
	for s.since = now; s.transfers > 0; anyEnded = true {
		needed := s.untilNextEnd()
		if needed > elapsed+slack {
			s.served += max(elapsed, 0) / (r.weight * r.perByte)
			if s.served < s.nextEnd && !anyEnded {
				return s
			}
			break
		}
		elapsed, s.served = elapsed-needed, max(s.served, s.nextEnd)
		for len(s.ends) > 0 && s.ends[0].Key == s.nextEnd {
			ended := s.ends.Pop()
			r.weight, s.transfers = r.weight-ended.weight, s.transfers-ended.transfers
		}
		if len(s.ends) > 0 {
			s.nextEnd = s.ends[0].Key
		}
	}
	return s.settle()
}

// takeBack undoes add for the bytes that are left. The transfer's end stays in the heap, beside one that cancels it.
func (s *sharing) takeBack(mark float64, w float64, left float64) {
	s.ends.Push(mark, end{-w, -1})
	s.resource.weight, s.resource.idleAt = s.resource.weight-w, s.resource.idleAt-sim.Time(left*s.resource.perByte)
	if s.transfers--; s.settle() != nil {
		s.arm()
	}
}

// settle passes on the waiters that have been served, and returns nil if that leaves the resource without long transfers.
func (s *sharing) settle() *sharing {
	for w := &s.waiters; len(w.entries) > 0 && (s.transfers == 0 || w.entries[0].Key <= s.served); {
		t := w.pop()
		t.awaited = nil
		t.checkAt(s.model.engine.Now())
	}
	if s.transfers > 0 {
		return s
	}
	s.resource.sharing, s.resource.weight, s.wake, s.ends = nil, 0, sim.Never, s.ends[:0]
	s.resource.period++
	s.model.sharings.Put(s)
	return nil
}

// arm makes the sharing wake no later than its next end. New work only delays that, and an early event arms it again.
func (s *sharing) arm() {
	if at := s.since.Add(max(roundUp(s.untilNextEnd()), 1)); len(s.waiters.entries) > 0 && (at < s.wake || at == sim.Never) {
		s.wake = at
		s.model.engine.At(at, s)
	}
}

func (s *sharing) Fire() {
	if s.wake == s.model.engine.Now() {
		if s.wake = sim.Never; s.model.catchUp(s.resource) != nil {
			s.arm()
		}
	}
}
