package together

import (
	"math/rand/v2"

	"hpcsim/machine"
	"hpcsim/sim"
)

// A load is a background job in one run. What matters to other jobs is which of its transfers are under way when
// theirs are, and that looks alike at any time. So after its first transfers it fast-forwards, in two ways.
//
// It rests while nothing else is sent, and takes up its transfers again shortly before the next event of another job.
//
// It stretches its transfers, so that they change less often. That does not matter to a burst of traffic that is
// over before any would have changed, or to a transfer that still sees many changes. Any other traffic recalls them.
type load struct {
	background
	engine    *sim.Engine
	network   *machine.Network
	bystander bystander
	nodes     []int
	senders   []sender
	random    *rand.Rand
	others    otherTraffic

	exactLeft      int // cycles before it may fast-forward
	cycles, cycled float64
	scales         bool
	// steadySince, which leaves out rests, bounds the stretch. Longest is the most that any transfer under way has.
	steadySince sim.Time
	longest     float64
	stretched   bool

	resting                    bool
	restingSince, restingUntil sim.Time
	nextLook                   sim.Time
	rested                     sim.Time

	// It is quiet while the job is awake and nothing else is sent.
	quiet, quietSince   sim.Time
	quietAtLastTransfer sim.Time
	moved, movedInQuiet float64
	end                 sim.Time
	ended               bool // the other jobs have
}

const (
	// changesSeen is how often each sender changes its destination, at least, within a steady time.
	changesSeen = 128
	// tolerableStretch is how far a transfer may be longer than it should, without being recalled.
	tolerableStretch = 2
	// cyclesInVain is how long a job that cannot stretch keeps waking for events that send nothing.
	cyclesInVain = 32
)

// A backgroundEvent is one that no other job can be waiting for.
type backgroundEvent interface{ inBackground() }

type backgroundFunc func()

func (f backgroundFunc) Fire()       { f() }
func (backgroundFunc) inBackground() {}

func isInBackground(event sim.Event) bool {
	_, is := event.(backgroundEvent)
	return is
}

// noteCycle takes the time from one transfer of a sender to its next, before stretching.
func (l *load) noteCycle(picoseconds float64) {
	l.cycles, l.cycled = l.cycles+1, l.cycled+picoseconds
	if l.exactLeft--; l.exactLeft == 0 {
		l.steadyAtMost(scale(l.cycle(), changesSeen))
	}
}

func (l *load) cycle() sim.Time { return sim.Time(l.cycled / l.cycles) }

func (l *load) isExact() bool { return !l.fastForward || l.exactLeft > 0 }

func (l *load) awakeTime() sim.Time {
	if l.resting {
		return l.restingSince - l.rested
	}
	return l.engine.Now() - l.rested
}

func (l *load) allowedStretch() float64 {
	if l.isExact() || !l.scales {
		return 1
	}
	return max(1, float64(l.awakeTime()-l.steadySince)/(changesSeen*float64(l.cycle())))
}

func (l *load) nextStretch() float64 {
	stretch := l.allowedStretch()
	l.longest, l.stretched = max(l.longest, stretch), l.stretched || stretch > 1
	return stretch
}

// steadyAtMost notes that the job must change often within some time.
func (l *load) steadyAtMost(d sim.Time) {
	l.steadySince = max(l.steadySince, l.awakeTime()-d)
	if allowed := l.allowedStretch(); l.longest > tolerableStretch*allowed {
		l.longest = allowed
		l.engine.After(0, backgroundFunc(l.recall)) // not within the start of another transfer
	}
}

// recall shortens the transfers and the pauses that are under way.
func (l *load) recall() {
	if l.stretched && !l.ended {
		l.ended = l.engine.Running() == 0
		l.bystander.Recall()
		now, allowed := l.engine.Now(), l.allowedStretch()
		for i := range l.senders {
			if s := &l.senders[i]; s.wake != sim.Never && s.stretch > allowed {
				s.pauseUntil(now + scale(s.wake-now, allowed/s.stretch))
				s.stretch = allowed
			}
		}
	}
}

func (l *load) isQuiet() bool { return l.others.underWay == 0 && !l.resting }

func (l *load) quietTime() sim.Time {
	if l.isQuiet() {
		return l.quiet + l.engine.Now() - l.quietSince
	}
	return l.quiet
}

// settleQuiet comes before anything that may change isQuiet.
func (l *load) settleQuiet() { l.quiet, l.quietSince = l.quietTime(), l.engine.Now() }

// lookAhead begins a rest if nothing else happens for some cycles.
func (l *load) lookAhead() {
	now := l.engine.Now()
	if l.isExact() || !l.isQuiet() || now < l.nextLook {
		return
	}
	cycle := scale(l.cycle(), l.allowedStretch())
	if !l.scales && l.quietTime()-l.quietAtLastTransfer > scale(cycle, cyclesInVain) {
		l.restUntil(sim.Never)
		return
	}
	// The warm-up varies, so that senders in lockstep are not always found at the same point.
	next, warmUp := l.bystander.NextOtherEvent(isInBackground), scale(cycle, 1.5+l.random.Float64())
	switch {
	case next == sim.Never:
		l.restUntil(next)
	case next-now > warmUp.Add(cycle):
		l.restUntil(next - warmUp)
	default:
		l.nextLook = max(next, now.Add(cycle/2))
	}
}

func (l *load) restUntil(end sim.Time) {
	l.settleQuiet()
	if l.resting, l.restingSince, l.restingUntil = true, l.engine.Now(), sim.Never; end != sim.Never {
		l.wakeAt(end)
	}
}

func (l *load) wakeAt(at sim.Time) {
	if at >= l.restingUntil {
		return
	}
	l.restingUntil = at
	l.engine.At(at, backgroundFunc(func() {
		if l.resting && l.restingUntil == at {
			l.endRest()
			for i := range l.senders {
				if s := &l.senders[i]; s.parked {
					s.unpark()
				}
			}
		}
	}))
}

func (l *load) endRest() {
	l.settleQuiet()
	l.resting, l.rested, l.end = false, l.rested+l.engine.Now()-l.restingSince, l.engine.Now()
}

// total returns the job's bytes, with those of its rests at the rate that it had when it was quiet.
func (l *load) total() float64 {
	if l.rested == 0 || l.quiet == 0 {
		return l.moved
	}
	return l.moved + l.movedInQuiet*float64(l.rested)/float64(l.quietTime())
}

// A bystander is the network's side of a load.
type bystander interface {
	Start(t machine.Transfer, done sim.Event)
	Recall()
	Scales(size sim.Bytes) bool
	NextOtherEvent(isOwn func(sim.Event) bool) sim.Time
}
