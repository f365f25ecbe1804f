package pim

import (
	"fmt"
	"iter"
	"sort"

	"hpcsim/sim"
)

// A Set is DPUs that calls act on together: an allocation, one of its ranks, or one DPU.
type Set struct {
	owner *allocation
	// host makes the calls. It is the one that allocated, or another of its threads.
	host *Host
	dpus []*dpu
}

type allocation struct {
	size  int
	freed bool
}

// A part is the DPUs of a set on one rank.
type part struct {
	rank *rank
	dpus []*dpu
	// first is where in the set they begin.
	first int
}

// Len returns the number of DPUs.
func (s Set) Len() int { return len(s.dpus) }

// DPU returns the set of the i-th DPU alone.
func (s Set) DPU(i int) Set {
	if i < 0 || i >= len(s.dpus) {
		panic(fmt.Sprintf("pim: there is no DPU %d in a set of %d", i, len(s.dpus)))
	}
	return Set{s.owner, s.host, s.dpus[i : i+1]}
}

// DPUs yields each DPU with its index in the set.
func (s Set) DPUs() iter.Seq2[int, Set] {
	return func(yield func(int, Set) bool) {
		for i := range s.dpus {
			if !yield(i, s.DPU(i)) {
				return
			}
		}
	}
}

// Ranks returns a set for each rank.
func (s Set) Ranks() (ranks []Set) {
	for _, p := range s.parts() {
		ranks = append(ranks, Set{s.owner, s.host, p.dpus})
	}
	return ranks
}

func (s Set) parts() (parts []part) {
	for rest := s.dpus; len(rest) > 0; {
		n := sort.Search(len(rest), func(i int) bool { return rest[i].rank != rest[0].rank })
		parts, rest = append(parts, part{rest[0].rank, rest[:n], len(s.dpus) - len(rest)}), rest[n:]
	}
	return parts
}

// enter begins each call that takes time.
func (s Set) enter() error {
	if s.owner == nil || s.owner.freed {
		return ErrInvalidSet.because("the set was never allocated, or has been freed")
	}
	s.host.catchUp()
	return nil
}

func (s Set) launching(r *rank) bool { return s.host.laneOf(r).launches > 0 }

// idle refuses a call that does not wait its turn while a DPU of the same rank runs.
func (s Set) idle() error {
	for _, p := range s.parts() {
		if s.launching(p.rank) {
			return ErrAlreadyRunning.because("rank %d, which holds DPU %d, is running: call Sync first, or pass pim.Async", p.rank.number, p.dpus[0].index)
		}
	}
	return nil
}

// program returns the one program that all the DPUs hold.
func (s Set) program() (*image, error) {
	first := s.dpus[0]
	for _, d := range s.dpus {
		if d.image == nil {
			return nil, ErrNoProgram.because("DPU %d has no program: call Load first", d.index)
		} else if d.image.program != first.image.program {
			return nil, ErrDifferentPrograms.because("DPUs %d and %d hold different programs", first.index, d.index)
		}
	}
	return first.image, nil
}

// A Flag changes how a call behaves.
type Flag int

const (
	// Async makes a call return at once. Each rank does its calls one at a time, in order, and [Set.Sync] waits for them.
	// A transfer's buffers are in use until then.
	Async Flag = iota + 1
	// KeepBuffers makes [Set.Push] leave the prepared buffers attached.
	KeepBuffers
)

// A call is work for some ranks. Each waits out the overhead in its turn, and then does the work.
type call struct {
	parts []part
	// perRank is the host's own time to hand the work to each rank.
	overhead, perRank sim.Time
	work              func(p part, done func(error))
	// over, if not nil, is told when a rank has done or skipped its work.
	over    func(part)
	async   bool
	account *sim.Time
}

func (h *Host) submit(c call) error {
	h.spend(c.perRank.Times(len(c.parts)), c.account)
	for _, p := range c.parts {
		l := h.laneOf(p.rank)
		l.queue.add(func(next func()) {
			began := h.server.engine.Now()
			done := func(err error) {
				l.failure = err
				if c.over != nil {
					c.over(p)
				}
				h.noteCall(p.rank, c.account, began)
				if l.waiters > 0 {
					h.book(c.account)
				}
				next()
			}
			h.server.engine.After(c.overhead, sim.EventFunc(func() {
				if l.failure != nil {
					done(l.failure)
				} else {
					c.work(p, done)
				}
			}))
		})
	}
	if c.async {
		return nil
	}
	return h.drain(c.parts)
}

// Log returns what the tasklets of each DPU printed in its latest launch, DPU after DPU. A running rank has no log yet.
func (s Set) Log() string {
	var log []byte
	for _, d := range s.dpus {
		if !s.launching(d.rank) {
			log = append(log, d.log...)
		}
	}
	return string(log)
}

// Counters returns the counters of the DPU that was slowest in its latest launch. A running rank has none yet.
func (s Set) Counters() (slowest Counters) {
	for _, d := range s.dpus {
		if !s.launching(d.rank) && d.counters.Cycles > slowest.Cycles {
			slowest = d.counters
		}
	}
	return slowest
}
