package program

import (
	"errors"
	"math"

	"hpcsim/internal/record"
	"hpcsim/sim"
)

// workTime takes nanoseconds if computing is measured, and otherwise basic blocks.
func (w *workload) workTime(work int) sim.Time {
	if w.computing == counted {
		return w.blockTime.Times(work)
	} else if sim.Nanosecond.Times(work) < w.measuredFrom {
		return 0
	}
	return sim.Nanosecond.Times(work)
}

// compute spends what the rank has done since its last call.
func (p *proxy) compute() {
	start := p.c.Now()
	p.c.Compute(p.lastComputed)
	p.computed += p.c.Now() - start
}

func (p *proxy) sleep(in *reader) {
	asleep := sim.Nanosecond.Times(in.int())
	p.c.Process().ChargeFor(record.Waiting, asleep)
	p.computed += asleep // it is no communication, and often stands in for work
	p.withoutStack(func() {}, func() { p.reply() })
}

func (p *proxy) idle(d sim.Time) {
	p.c.Process().ChargeFor(record.Waiting, d)
	p.c.Process().Sleep(0)
}

func (p *proxy) readClock(*reader) {
	p.spin()
	p.whenCaughtUp(func() { p.reply() })
}

// spinning is the state of a rank that does nothing but poll or read the clock.
type spinning struct {
	spins int // in a row
}

const (
	firstSpin = 100 * sim.Nanosecond
	// A loop with more computing than this in it moves the clock by itself.
	mostSpinWork = sim.Microsecond
	// The steps double every so many spins. They stay near a thousandth of the wait, and a long wait takes few.
	spinsToDouble = 1024
	// By this many, the rank has spun for about a week.
	mostSpins = 32 * spinsToDouble
)

// spin follows a call that found nothing new. From the second in a row on, it lets time pass.
func (p *proxy) spin() {
	if p.lastComputed >= mostSpinWork {
		return
	}
	switch p.spins++; p.spins {
	case 1:
		return
	case 4 * spinsToDouble:
		p.world.Network().Omit("a rank polled or read the clock thousands of times in a row, so its polls were given ever longer steps; a loop with a fixed number of them comes out too slow")
	case mostSpins:
		p.c.Abort(errors.New("it has polled in vain for days, so it is probably in a deadlock" + p.whereabouts()))
	}
	p.idle(max(sim.Time(float64(firstSpin)*math.Exp2(float64(p.spins/spinsToDouble)))-p.lastComputed, 0))
}
