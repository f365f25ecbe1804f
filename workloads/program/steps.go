package program

import (
	"cmp"

	"hpcsim/internal/base/private"
	"hpcsim/machine/mpi"
	"hpcsim/sim"
)

// A proxy borrows a stack while it handles calls. It hands that back for the commonest waits, in which nearly all ranks are at once.
type parking struct {
	park   func() // the next step, which may end with one of the calls that mpi's RunSteps lists
	unpark func() // runs on a stack once that is over, and the engine has reached the rank's time
}

// withoutStack must end its handler.
func (p *proxy) withoutStack(wait, then func()) { p.park, p.unpark = wait, then }

// whenCaughtUp must end its handler.
func (p *proxy) whenCaughtUp(then func()) {
	if p.isAhead() {
		p.withoutStack(func() {}, then)
	} else {
		then()
	}
}

func (p *proxy) isAhead() bool { return p.c.Now() > p.world.Network().Engine().Now() }

func (p *proxy) step(c *mpi.Comm) (more bool) {
	switch park := p.park; {
	case p.hasExited:
		return false
	case park != nil:
		p.park = nil
		park()
	case p.isAhead():
		private.Of(c.Process()).CatchUp()
	default:
		c.WithStack(p.serve)
	}
	return true
}

// serve handles calls until the rank has exited, or is to wait without a stack.
func (p *proxy) serve() {
	if then := p.unpark; then != nil {
		p.unpark = nil
		then()
	}
	for p.park == nil && !p.hasExited {
		if p.batch != nil {
			p.handle()
		} else if err := p.fetchCalls(); err != nil {
			p.endWith(p.lossOfLink(err))
		}
	}
}

// fetchCalls lets the rank run until it needs a reply.
func (p *proxy) fetchCalls() (err error) {
	var batch reader
	switch {
	case p.hasStarted && !p.replying:
		panic(errDamaged)
	case p.hasStarted:
		batch, err = p.host.exchange()
	case p.shares:
		p.reply()
		batch, err = p.host.exchange()
	default:
		batch, err = p.host.receive()
	}
	p.hasStarted, p.replying = true, false
	p.takeCalls(batch)
	return err
}

// takeCalls ends the run at once if a batch ends with a failure. No other rank may run first, since their process may not survive that.
func (p *proxy) takeCalls(batch reader) {
	if !batch.more() {
		return
	}
	p.batch, p.spareBatch = p.spareBatch, nil
	for work := 0; batch.more(); {
		p.batch = append(p.batch, batch.call())
		c := &p.batch[len(p.batch)-1]
		if work += max(c.work, 0); c.kind == failCall {
			p.c.Process().Charge(sim.Time(float64(p.workTime(work)) / cmp.Or(p.computeSpeed, 1)))
			p.c.Abort(p.failure(&c.in))
		}
	}
}
